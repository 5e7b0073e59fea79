"""Train a user's network, or take its trained weights, and probe it as the students are probed."""

from dataclasses import dataclass, field
from typing import Any

import jax
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from optscape.arrays import Array, Result, Tree
from optscape.data.npz import named_leaves
from optscape.errors import InputError
from optscape.geometry.line_probe import probe_line
from optscape.geometry.nearest_minimiser import size_objection
from optscape.measurements.aiming import measure
from optscape.measurements.surfaces import survey
from optscape.measurements.training import fit, retrain
from optscape.methods.momentum import Nesterov
from optscape.methods.optimisers import Optimiser
from optscape.objectives.flat import flatten
from optscape.objectives.networks import Regression
from optscape.objectives.objective import Function, as_point
from optscape.runtime.precision import double_precision
from optscape.runtime.threads import one_blas_thread
from optscape.settings.validation import validate
from optscape.studies.network.settings import Probing


@dataclass(frozen=True)
class NetworkProbe:
    """`line` is the loss along the gradient, `survey` has the spectrum and slices, and `geometry` the projections."""

    final_loss: float
    notes: list[str]
    weights: Tree = field(repr=False)
    curve: pd.DataFrame = field(repr=False)
    line: pd.DataFrame = field(repr=False)
    survey: Result = field(repr=False)
    geometry: Result = field(repr=False)

    def tables(self) -> Result:
        summary = {"kind": "network", "epochs": len(self.curve) - 1, "final_loss": self.final_loss, "notes": self.notes}
        summary |= self.survey["spectrum"].to_dict("records")[0]
        summary["geometry"] = self.geometry["summary"].to_dict("records")[0] if self.geometry else None
        summary["prescribed_momentum"] = self.curve.prescribed_momentum.iloc[0]
        parts = {"survey": self.survey, "geometry": self.geometry, "weights": named_leaves(self.weights)}
        nested = {f"{part}.{name}": item for part, items in parts.items() for name, item in items.items()}
        return {"summary": summary, "curve": self.curve, "line": self.line, **nested}


@double_precision()
@one_blas_thread()
def probe_network(
    apply: Function,
    parameters: Tree,
    inputs: ArrayLike,
    targets: ArrayLike,
    *,
    optimiser: Optimiser | None = None,
    **options: Any,
) -> NetworkProbe:
    """The loss is half the mean over rows of ‖apply(parameters, inputs) − targets‖². `epochs=0` skips training.

    `options` are the keys of a `network` study, such as `epochs`, `step_size` and `momentum`.
    """
    settings, start = validate(Probing, options, "probe_network"), as_point(parameters)
    regression = Regression(apply, _examples("inputs", inputs), _examples("targets", targets).astype(float))
    if len(regression.inputs) != len(regression.targets):
        raise InputError(f"there are {len(regression.inputs)} rows of inputs, but {len(regression.targets)} of targets")
    method = optimiser or Nesterov.from_momentum(settings.step_size, settings.momentum)
    (path,) = fit(regression, method, [start], settings.epochs)
    if path.diverged:
        raise InputError(f"training diverged at epoch {path.diverged_at}; lower the step size, or scale the data")
    curve = pd.DataFrame(
        {"epoch": path.steps, "loss": path.values, "momentum": np.nan if optimiser else settings.momentum}
    )

    notes, geometry, mu = [], {}, np.nan
    if objection := size_objection(regression, len(flatten(start))) or _mixes_rows(regression, path.final):
        notes.append(f"The nearest minimiser was not computed: {objection}.")
    else:
        geometry = measure(settings.aiming, regression, path.kept, settings.step_size)
        mu, failure = geometry["training"].mu.iloc[-1], geometry["training"].failure.iloc[-1]
        notes += [f"The projection of the final weights failed: {failure}."] if failure else []
    curve = retrain(regression, start, settings.step_size, curve, mu if settings.epochs else np.nan)["curve"]
    line = probe_line(regression.objective, path.final, settings.probe.reach, settings.probe.spacing)
    surveyed = survey(settings.surfaces, regression.objective, path.final, settings.filter_axis)
    return NetworkProbe(float(path.values[-1]), notes, path.final, curve, line, surveyed, geometry)


def _examples(name: str, values: ArrayLike) -> Array:
    """Whole numbers stay so, as an embedding needs them."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf" or not array.ndim or not array.size or not np.isfinite(array).all():
        raise InputError(f"the {name} must be an array of finite numbers with one row for each example")
    return array.astype(float) if array.dtype.kind == "f" else array


def _mixes_rows(regression: Regression, weights: Tree) -> str | None:
    together, apart = jax.jit(
        lambda w, x: (regression.apply(w, x), jax.vmap(regression.apply, (None, 0))(w, x[:, None]))
    )(weights, regression.inputs)
    same = np.allclose(np.ravel(together), np.ravel(apart), rtol=1e-5, atol=1e-5 * np.abs(together).max())
    return None if same else "the network's output on a row depends on the other rows"
