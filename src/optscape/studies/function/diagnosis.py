"""Diagnose a function: its minimisers, its constants over a region, and what the theorems then prescribe."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from jax.tree_util import Partial
from scipy.optimize import minimize

from optscape.arrays import Array, Floats, Result, Tree
from optscape.errors import InputError, require_positive
from optscape.geometry import flaws
from optscape.geometry.constants import Survey, survey_region
from optscape.geometry.descent import descend
from optscape.geometry.field import Field, length
from optscape.geometry.minimisers import Minimisers, find_minimisers
from optscape.geometry.region import Region
from optscape.methods.optimisers import Optimiser
from optscape.notation import point_text
from optscape.objectives.flat import Layout, flat_function, flatten, frozen
from optscape.objectives.objective import Function, Objective, as_objective
from optscape.runtime.precision import double_precision
from optscape.runtime.threads import one_blas_thread
from optscape.settings.validation import validate
from optscape.studies.function.settings import Trial
from optscape.studies.function.trials import Prescriber, Trials
from optscape.theory.magnitudes import require_squarable
from optscape.theory.problem import Problem

MOST_DIMENSIONS = 2000
SIDES = {
    "smoothness": "can only be too small",
    **dict.fromkeys(("convexity", "aiming", "pl", "growth", "quasar"), "can only be too large"),
}
"""A search can miss the worst point, but never invents a worse one."""


@dataclass(frozen=True)
class Diagnosis:
    """The constants hold over the region. Each has a point in `witnesses` that attains it, and errs as `sides` says.

    Only the statuses `benign` (strongly aiming) and `PL only` get a `prescription`; `notes` explain the others.
    """

    status: str
    notes: list[str]
    minimum: float = np.nan
    minimiser: Tree = None
    minimisers: str = "none"
    dimension: int = 0
    region: dict[str, float] = field(default_factory=dict)
    smoothness: float = np.nan
    convexity: float = np.nan
    aiming: float = np.nan
    pl: float = np.nan
    growth: float = np.nan
    quasar: float = np.nan
    witnesses: dict[str, Tree] = field(default_factory=dict, repr=False)
    samples: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    prescriber: Prescriber | None = field(default=None, repr=False)

    @property
    def sides(self) -> dict[str, str]:
        return SIDES

    @property
    def theorems(self) -> dict[str, str]:
        """For each theorem, `applies` with any condition, or why it does not."""
        return self.prescriber.theorems() if self.prescriber else {}

    @property
    def prescription(self) -> dict[str, dict[str, Any]]:
        """η, ρ and α by method, and whether they are a `heuristic` and not a guarantee."""
        return self.prescriber.parameters() if self.prescriber else {}

    @cached_property
    @double_precision()
    def trials(self) -> Trials:
        """The prescribed methods, run with and without noise against their bounds. They run on first use."""
        return self.prescriber.run() if self.prescriber else Trials(pd.DataFrame(), pd.DataFrame())

    def tables(self) -> Result:
        names = ["status", "notes", "minimum", "minimisers", "dimension", "region", *SIDES]
        names += ["sides", "theorems", "prescription"]
        summary = {"kind": "function", **{name: getattr(self, name) for name in names}}
        summary["minimiser"] = None if self.minimiser is None else flatten(self.minimiser).tolist()
        summary["witnesses"] = {name: flatten(point).tolist() for name, point in self.witnesses.items()}
        summary["checks"] = self.trials.checks.to_dict("records")
        return {"summary": summary, "samples": self.samples, "curves": self.trials.curves, "checks": self.trials.checks}


@double_precision()
@one_blas_thread()
def diagnose(
    objective: Objective | Function,
    start: Tree,
    radius: float | None = None,
    level: float | None = None,
    *,
    optimiser: Optimiser | None = None,
    **trial: Any,
) -> Diagnosis:
    """Look at a ball around the minimiser reached from `start` (by default out to it), or at {f − min f < level}.

    `trial` takes `steps`, `runs`, `additive`, `multiplicative` and `seed` for the checked runs.

    >>> valley = diagnose(lambda x: (0.01 * x[0] ** 2 + x[1] ** 2) / 2, [1.0, 1.0], radius=2.0)
    >>> valley.status, round(valley.aiming, 6), round(valley.prescription["nesterov"]["momentum"], 4)
    ('benign', 0.01, 0.8182)
    """
    settings = validate(Trial, trial, "diagnose")
    if radius is not None and level is not None:
        raise InputError("give a radius or a level, not both")
    require_positive(**{name: value for name, value in (("radius", radius), ("level", level)) if value is not None})
    landscape, point, layout = _landscape(objective, start)
    with np.errstate(all="ignore"):  # The search visits points where ratios are 0/0, and discards them.
        end = descend(landscape, point)
        if end.escape:
            return Diagnosis("no minimiser", [f"There is no minimiser: {end.escape}."])
        region, scale = _region(landscape, point, end.point, radius, level)
        if region.minimisers.ill_conditioned:
            note = "The condition number is past 1e12, too large to estimate constants; rescale the variables."
            return Diagnosis(
                "ill-conditioned", [note], end.value, layout.unflatten(end.point), "point", 0, region.extent
            )
        survey = survey_region(region, point, settings.seed)
        diagnosis = _interpret(region, survey, scale, layout)
    if not end.settled and diagnosis.status != "kink":
        return Diagnosis("unsettled", [f"Descent did not settle; f was {end.value:.6g} at {point_text(end.point)}."])
    stated, found = as_objective(objective).minimum, diagnosis.minimum
    fall = abs(landscape.at(point)[0] - found)
    if stated is not None and abs(stated - found) > 10 * region.minimisers.noise + 1e-12 * fall:
        diagnosis.notes.append(f"The objective states the minimum {stated:.9g}, but descent ends at {found:.9g}.")
    if diagnosis.status not in ("benign", "PL only"):
        return diagnosis
    problem, inside = _problem(diagnosis, region, point)
    return replace(diagnosis, prescriber=Prescriber(problem, diagnosis.pl, region, inside, settings, optimiser, layout))


def _landscape(objective: Objective | Function, start: Tree) -> tuple[Field, Floats, Layout]:
    function, point, layout = flat_function(objective, start)
    if len(point) > MOST_DIMENSIONS:
        raise InputError(
            f"diagnose takes at most {MOST_DIMENSIONS} dimensions, not {len(point)}; probe it as a network"
        )
    landscape = Field(frozen(function, point), len(point))
    value, gradient = landscape.at(point)
    if not np.isfinite(value + gradient.sum()):
        part = "the function" if not np.isfinite(value) else "the function's gradient"
        raise InputError(f"{part} is NaN or infinite at the start")
    return landscape, point, layout


def _region(
    landscape: Field, start: Floats, end: Floats, radius: float | None, level: float | None
) -> tuple[Region, float]:
    """The region, and the distance over which it is fair to judge the minimisers' shape."""
    travelled = float(length(start - end))
    if radius is None and level is None and travelled <= 1e-12 * length(start):
        raise InputError("the start is a minimiser already, so it marks out no region; give a radius or a level")
    reach = 10 * max(1.0, float(length(end)), travelled)
    scale = radius or travelled
    if level is not None:
        point = Minimisers(landscape, end, landscape.at(end)[0], 0.0, 1.0, np.zeros((0, len(end))))
        ways = np.random.default_rng(0).standard_normal((32, len(end)))
        edges = Region(point, reach, level).confine(np.tile(end, (32, 1)), end + reach * ways)
        scale = float(np.median(length(edges - end)))
    require_squarable("the size of the region", scale)
    minimisers = find_minimisers(landscape, end, scale)
    nearest = minimisers.nearest(start[None])[0]
    if len(minimisers.tangents) and np.isfinite(nearest).all():
        # Descent drifts along a manifold. The projection finds the nearest point, and descent polishes it.
        minimisers = find_minimisers(landscape, descend(landscape, nearest, 1e-6 * scale).point, scale)
    if level is not None:
        return Region(minimisers, reach, level), scale
    return Region(minimisers, radius or float(length(start - minimisers.centre))), scale


def _interpret(region: Region, survey: Survey, scale: float, layout: Layout) -> Diagnosis:
    minimisers = region.minimisers
    witnesses = survey.witnesses | {"smoothness": survey.steepest_bend}
    constants: dict[str, Any] = {name: float(witnesses[name].score) for name in SIDES}
    constants["smoothness"] = survey.smoothness
    points = {name: witnesses[name].point for name in SIDES}
    flaw = flaws.classify(region, survey)
    found = Diagnosis(
        flaw.status if flaw else "benign",
        [f"{flaw.description}."] if flaw else [],
        minimisers.value,
        layout.unflatten(minimisers.centre),
        minimisers.shape,
        len(minimisers.tangents),
        region.extent,
        **constants,
        witnesses={name: layout.unflatten(point) for name, point in points.items()},
        samples=survey.samples.assign(largest_eigenvalue=-survey.samples.sharpness).drop(columns="sharpness"),
    )
    if flaw:
        found.witnesses[flaw.status] = layout.unflatten(flaw.point)
    if found.status == "kink":
        return _across_a_kink(found, minimisers, layout)
    if survey.lost:
        found.notes.append(f"Aiming leaves out {survey.lost} of {len(survey.points)} points, whose projection failed.")
    if not flaw and (outside := flaws.trouble_outside(region, scale)) is not None:
        found.notes.append(f"This holds in the region only: outside it, aiming fails at {point_text(outside)}.")
    if found.status == "degenerate":
        limits: dict[str, Any] = {name: min(constants[name], 0.0) for name in ("convexity", "aiming", "pl", "growth")}
        return replace(found, **limits)
    if found.status == "plateau":  # These need each point's nearest minimiser.
        return replace(found, aiming=np.nan, growth=np.nan, minimisers="unknown")
    return found


def _across_a_kink(found: Diagnosis, minimisers: Minimisers, layout: Layout) -> Diagnosis:
    """No constant means anything, and a search without derivatives may still lower the minimum."""
    options = {"xtol": 1e-10, "maxfev": 5000}
    polished = minimize(lambda x: minimisers.field.at(x)[0], minimisers.centre, method="Powell", options=options)
    if polished.fun < found.minimum:
        found = replace(found, minimum=float(polished.fun), minimiser=layout.unflatten(polished.x))
    found.notes.append("Descent can stall on a kink, so the minimum may be too high, and no constant is estimated.")
    unknown: dict[str, Any] = dict.fromkeys(SIDES, np.nan) | {"smoothness": np.inf}
    return replace(found, minimisers="unknown", dimension=0, **unknown)


def _problem(diagnosis: Diagnosis, region: Region, start: Floats) -> tuple[Problem, Floats]:
    """The problem as the theorems see it, and the runs' start: the user's, or the region's edge on the way there."""
    minimisers = region.minimisers
    with np.errstate(all="ignore"):
        if length(start - minimisers.centre) <= 1e-9 * region.radius:
            start = flatten(diagnosis.witnesses["aiming"])
        inside = region.confine(minimisers.centre[None], start[None])
        anchor = np.nan_to_num(minimisers.nearest(inside)[0] - minimisers.centre) + minimisers.centre
    # On a curved manifold the theorems need the projection only at the start.
    projection = Partial(_affine_projection, anchor, minimisers.tangents[: 0 if minimisers.curved else None])
    objective = Objective(minimisers.field.function, minimisers.value, projection)
    rounding = minimisers.noise + diagnosis.smoothness * (1e-14 * float(length(minimisers.centre))) ** 2
    problem = Problem(
        objective,
        diagnosis.smoothness,
        diagnosis.aiming if diagnosis.status == "benign" else 0.0,
        diagnosis.convexity,
        not minimisers.curved,
        resolution=rounding,
    )
    return problem, inside[0]


def _affine_projection(anchor: Array, tangents: Array, point: Array) -> Array:
    return anchor + tangents @ (point - anchor) @ tangents
