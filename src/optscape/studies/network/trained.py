"""Train a user's network on the squared loss, probe it, and project it onto its minimisers as the students are."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

import jax
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from optscape.arrays import Array, Result, Tree
from optscape.data.npz import SCALING, named_leaves
from optscape.errors import InputError
from optscape.geometry.nearest_minimiser import size_objection
from optscape.measurements.aiming import measure as measure_aiming
from optscape.measurements.training import retrain
from optscape.methods.momentum import FixedMomentum, GradientDescent, Method, Nesterov
from optscape.methods.optimisers import Optimiser
from optscape.objectives.batched.checkpoints import shortened
from optscape.objectives.batched.criteria import Squared
from optscape.objectives.batched.network_loss import NetworkLoss
from optscape.objectives.flat import flatten
from optscape.objectives.landscape import landscape_of
from optscape.objectives.networks import Regression
from optscape.objectives.objective import Function
from optscape.objectives.snapshots import compiled
from optscape.runtime.precision import double_precision
from optscape.runtime.threads import one_blas_thread
from optscape.settings.validation import validate
from optscape.studies.calls import recorded
from optscape.studies.network.buffers import split_buffers
from optscape.studies.network.outputs import kept_checkpoints, omitted_outputs
from optscape.studies.network.parts import Stop, measure
from optscape.studies.network.result import NetworkProbe
from optscape.studies.network.scaling import Scaling
from optscape.studies.network.settings import MOMENTUM, STEP_SIZE, TRAINED_PARTS, Probing
from optscape.studies.network.training import Training, train, training_notes


@recorded
@double_precision()
@one_blas_thread()
def probe_network(
    apply: Function,
    parameters: Tree,
    inputs: ArrayLike,
    targets: ArrayLike,
    *,
    optimiser: Optimiser | None = None,
    scaling: Scaling | None = None,
    epochs: int = 10_000,
    step_size: float | None = None,
    momentum: float | None = None,
    nesterov: bool | None = None,
    standardise: bool = True,
    buffers: str | Sequence[str] = (),
    parts: str | Sequence[str] | None = None,
    batch_size: int = 32,
    layers: str | Sequence[str] = (),
    filter_axis: int | None = None,
    probe: Mapping[str, float] | None = None,
    aiming: Mapping[str, Any] | None = None,
    surfaces: Mapping[str, float] | None = None,
) -> NetworkProbe:
    """Train a JAX network in float64 on all rows at once, then `probe` it and find its nearest minimisers.

    The loss is half the mean over rows of ‖apply(parameters, inputs) − targets‖².

    Args:
        apply: The network, as a function of its parameters and all rows.
        parameters: The pytree from which training starts.
        inputs: One row for each example.
        targets: One row for each example.
        optimiser: Your own, in place of Nesterov's method.
        scaling: That of an earlier probe, to probe its weights again.
        epochs: The steps of training. 0 takes the parameters as they are.
        step_size: Of Nesterov's method, by default 0.005. Theorem 11 is judged at it.
        momentum: Of Nesterov's method, by default 0.99.
        nesterov: As for `probe`, where there is no training.
        standardise: Whether data on which training fails may be standardised.
        buffers: Names or patterns of further arrays that are no parameters.
        parts: As for `probe`, or ``geometry`` for the nearest minimisers. By default it measures that, ``spectrum``,
            ``surfaces`` and ``landscape``.
        batch_size: As for `probe`, as are `layers`, `filter_axis`, `probe` and `surfaces`.
        aiming: The `distances` from the minimisers at which μ is measured, their random `directions`, and the `seed`.

    >>> found = probe_network(lambda w, x: x @ w, np.zeros(2), np.eye(2), [1.0, 2.0], step_size=1, parts="spectrum")
    >>> found.weights.round(9).tolist()
    [1.0, 2.0]
    """
    options = {key: value for key, value in locals().items() if key in Probing.model_fields and value is not None}
    settings = validate(Probing, options, "probe_network")
    start, held = split_buffers(parameters, settings.buffers)
    given = Regression(held.held_in(apply), _examples("inputs", inputs), _examples("targets", targets).astype(float))
    if len(given.inputs) != len(given.targets):
        raise InputError(f"there are {len(given.inputs)} rows of inputs, but {len(given.targets)} of targets")
    momentum = MOMENTUM if settings.momentum is None else settings.momentum
    method = optimiser or Nesterov.from_momentum(settings.step_size or STEP_SIZE, momentum)
    training = train(given, method, start, settings.epochs, scaling, settings.standardise)
    path, judged, chosen = training.path, _judged_step_size(settings, method), settings.parts or TRAINED_PARTS
    curve = pd.DataFrame({"epoch": path.steps, "loss": path.values, "momentum": np.nan if optimiser else momentum})

    geometry, mu, notes = _projections(settings, training, judged) if "geometry" in chosen else ({}, np.nan, [])
    curve = retrain(training.regression, start, judged, curve, mu if settings.epochs else np.nan)["curve"]
    # Where the minimisers are out of reach, the checkpoints themselves say what can be said.
    instead = ["checkpoints"] if "geometry" in chosen and np.isnan(mu) and settings.epochs else []
    stops = _stops(training, method if settings.epochs else None, chosen)
    unset = dict.fromkeys(("step_size", "momentum", "nesterov")) if settings.epochs else {}  # The stops know what ran.
    found = measure(settings.model_copy(update=unset), [*chosen, *instead], stops)
    notes += training_notes(training) + found.pop("notes")
    if held.arrays:
        listed = shortened(list(held.arrays))
        notes.append(f"These arrays are buffers, which were held fixed and not counted as parameters: {listed}.")
    if optimiser and settings.step_size:
        notes.append("step_size served Theorem 11 and the prescribed momentum only; the optimiser has its own.")
    weights, scales = held.restore(path.final), training.scaling._asdict() if training.scaling else {}
    return NetworkProbe(
        **found,
        loss=Squared.name,
        final_loss=float(path.values[-1]),
        notes=notes,
        rows=len(given.inputs),
        step_size=judged,
        omitted=omitted_outputs(chosen, trained=True, count=kept_checkpoints(settings.epochs)),
        weights=weights,
        buffers=list(held.arrays),
        curve=curve,
        fit=_fit(training.regression, path.final),
        geometry=geometry,
        scaling=training.scaling,
        saved=named_leaves(weights) | {SCALING + name: array for name, array in scales.items()},
    )


def _projections(settings: Probing, training: Training, step_size: float) -> tuple[Result, float, list[str]]:
    """The tables, the μ at the final weights, and notes."""
    regression, path = training.regression, training.path
    if objection := size_objection(regression, len(flatten(path.final))) or _mixes_rows(regression, path.final):
        return {}, np.nan, [f"The nearest minimiser was not computed: {objection}."]
    geometry = measure_aiming(settings.aiming, regression, path.kept, step_size)
    mu, failure = geometry["training"][["mu", "failure"]].iloc[-1]
    return geometry, mu, [f"The projection of the final weights failed: {failure}."] if failure else []


def _stops(training: Training, method: Method | Optimiser | None, parts: Collection[str]) -> list[Stop]:
    """Only the noise needs single rows. All else reuses the code that training has compiled."""
    regression, saved = training.regression, {}
    loss: Any = regression.objective
    if "noise" in parts:
        loss = NetworkLoss(
            regression.apply, "squared", (regression.inputs, regression.targets), weights=training.path.final
        )
    if isinstance(method, FixedMomentum | GradientDescent):
        step_size, momentum = method.step_size, getattr(method, "momentum", 0.0)
        if not (callable(step_size) or callable(momentum)):
            saved = {"lr": step_size, "momentum": momentum, "nesterov": True, "dampening": 0}
    kept = sorted(training.path.kept.items(), key=lambda item: item[0])
    return [Stop(f"epoch {epoch}", epoch, partial(landscape_of, loss, weights), saved) for epoch, weights in kept]


def _fit(regression: Regression, weights: Tree) -> pd.DataFrame:
    """At most a few thousand outputs, with their targets."""
    outputs = compiled(regression.apply, weights, regression.inputs)(weights, regression.inputs)
    table = pd.DataFrame({"target": np.ravel(regression.targets), "output": np.ravel(outputs)})
    return table[:: 1 + len(table) // 2000]


def _judged_step_size(settings: Probing, method: Method | Optimiser) -> float:
    """The step size that the user gave, or else the one that training took, if it took one that is known."""
    if settings.step_size:
        return settings.step_size
    if settings.epochs and isinstance(method, Method) and not callable(method.step_size):
        return float(method.step_size)
    return np.nan


def _examples(name: str, values: ArrayLike) -> Array:
    """Whole numbers stay so, as an embedding needs them."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf" or not array.ndim or not array.size or not np.isfinite(array).all():
        raise InputError(f"the {name} must be an array of finite numbers with one row for each example")
    return array.astype(float) if array.dtype.kind == "f" else array


def _mixes_rows(regression: Regression, weights: Tree) -> str | None:
    def outputs(apply: Function, inputs: Array) -> Array:
        return compiled(apply, weights, inputs)(weights, inputs)

    together = outputs(regression.apply, regression.inputs)
    try:
        apart = outputs(jax.vmap(regression.apply, (None, 0)), regression.inputs[:, None])
        same = np.allclose(np.ravel(together), np.ravel(apart), rtol=1e-5, atol=1e-5 * np.abs(together).max())
    except (TypeError, ValueError, NotImplementedError):
        return "jax.vmap cannot apply the network to one row at a time"
    return None if same else "the network's output on a row depends on the other rows"
