"""Train a user's network, or take its trained weights, and probe it as the students are probed."""

from dataclasses import dataclass, field
from typing import Any

import jax
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from optscape.arrays import Array, Result, Tree
from optscape.data.npz import SCALING, named_leaves
from optscape.errors import InputError
from optscape.geometry.line_probe import probe_line
from optscape.geometry.nearest_minimiser import size_objection
from optscape.measurements.aiming import measure
from optscape.measurements.surfaces import survey
from optscape.measurements.training import retrain
from optscape.methods.momentum import Method, Nesterov
from optscape.methods.optimisers import Optimiser
from optscape.objectives.flat import flatten
from optscape.objectives.networks import Regression
from optscape.objectives.objective import Function
from optscape.objectives.snapshots import compiled
from optscape.runtime.precision import double_precision
from optscape.runtime.threads import one_blas_thread
from optscape.settings.validation import validate
from optscape.studies.network.buffers import split_buffers
from optscape.studies.network.scaling import Scaling
from optscape.studies.network.settings import STEP_SIZE, Probing
from optscape.studies.network.training import train, training_notes


@dataclass(frozen=True)
class NetworkProbe:
    """`line` is the loss along the gradient, `survey` has the spectrum and slices, and `geometry` the projections.

    `buffers` names the arrays of `weights` that are not parameters. Where `scaling` is not None, the data were
    standardised by it. `step_size` is the one at which Theorem 11 was judged, and NaN if it was not.
    """

    final_loss: float
    notes: list[str]
    weights: Tree = field(repr=False)
    curve: pd.DataFrame = field(repr=False)
    line: pd.DataFrame = field(repr=False)
    survey: Result = field(repr=False)
    geometry: Result = field(repr=False)
    step_size: float
    buffers: list[str] = field(repr=False)
    scaling: Scaling | None = field(repr=False)
    fit: pd.DataFrame = field(repr=False)

    def tables(self) -> Result:
        summary = {"kind": "network", "epochs": len(self.curve) - 1, "final_loss": self.final_loss, "notes": self.notes}
        summary |= self.survey["spectrum"].to_dict("records")[0]
        summary |= {
            "geometry": self.geometry["summary"].to_dict("records")[0] if self.geometry else None,
            "step_size": self.step_size,
            "prescribed_momentum": self.curve.prescribed_momentum.iloc[0],
            "prescribed_final_loss": self.curve.prescribed_loss.iloc[-1],
            "rounding_loss": 1e-26 * (self.fit.target**2).mean(),
            "buffers": self.buffers,
            "standardised": self.scaling.changed if self.scaling else [],
        }
        scaling = {SCALING + name: array for name, array in self.scaling._asdict().items()} if self.scaling else {}
        parts = {"survey": self.survey, "geometry": self.geometry, "weights": named_leaves(self.weights) | scaling}
        nested = {f"{part}.{name}": item for part, items in parts.items() for name, item in items.items()}
        return {"summary": summary, "curve": self.curve, "line": self.line, "fit": self.fit, **nested}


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
    **options: Any,
) -> NetworkProbe:
    """The loss is half the mean over rows of ‖apply(parameters, inputs) − targets‖². `epochs=0` skips training.

    `options` are the keys of a `network` study, such as `epochs`, `step_size` and `momentum`. To probe the weights of
    an earlier probe again, pass its `scaling` too.
    """
    settings = validate(Probing, options, "probe_network")
    start, buffers = split_buffers(parameters, settings.buffers)
    given = Regression(buffers.held_in(apply), _examples("inputs", inputs), _examples("targets", targets).astype(float))
    if len(given.inputs) != len(given.targets):
        raise InputError(f"there are {len(given.inputs)} rows of inputs, but {len(given.targets)} of targets")
    method = optimiser or Nesterov.from_momentum(settings.step_size or STEP_SIZE, settings.momentum)
    training = train(given, method, start, settings.epochs, scaling, settings.standardise)
    regression, path, step_size = training.regression, training.path, _judged_step_size(settings, method)
    curve = pd.DataFrame(
        {"epoch": path.steps, "loss": path.values, "momentum": np.nan if optimiser else settings.momentum}
    )

    notes, geometry, mu = [], {}, np.nan
    if objection := size_objection(regression, len(flatten(start))) or _mixes_rows(regression, path.final):
        notes.append(f"The nearest minimiser was not computed: {objection}.")
    else:
        geometry = measure(settings.aiming, regression, path.kept, step_size)
        mu, failure = geometry["training"].mu.iloc[-1], geometry["training"].failure.iloc[-1]
        notes += [f"The projection of the final weights failed: {failure}."] if failure else []
    curve = retrain(regression, start, step_size, curve, mu if settings.epochs else np.nan)["curve"]
    line = probe_line(regression.objective, path.final, settings.probe.reach, settings.probe.spacing)
    notes += training_notes(training)
    if not line.at_minimiser.all():
        line["aiming"] = np.nan
        notes.append("The final weights are not at a minimiser, so the line through them gives no estimate of μ.")
    if held := list(buffers.arrays):
        listed = ", ".join(held[:6]) + f" and {len(held) - 6} more" * (len(held) > 6)
        notes.append(f"These arrays are buffers, which were held fixed and not counted as parameters: {listed}.")
    if optimiser and settings.step_size:
        notes.append("step_size served Theorem 11 and the prescribed momentum only; the optimiser has its own.")
    return NetworkProbe(
        final_loss=float(path.values[-1]),
        notes=notes,
        weights=buffers.restore(path.final),
        curve=curve,
        line=line,
        survey=survey(settings.surfaces, regression.objective, path.final, settings.filter_axis),
        geometry=geometry,
        step_size=step_size,
        buffers=held,
        scaling=training.scaling,
        fit=_fit(regression, path.final),
    )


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
