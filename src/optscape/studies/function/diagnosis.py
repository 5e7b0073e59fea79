"""Diagnose a function: its minimisers, its constants over a region, and what the theorems then prescribe."""

from dataclasses import replace
from functools import partial

import numpy as np

from optscape.arrays import Floats, Tree
from optscape.errors import InputError, require_positive
from optscape.geometry.constants import Survey
from optscape.geometry.descent import Descent, descend
from optscape.geometry.evidence import Evidence
from optscape.geometry.field import Field, length
from optscape.geometry.flaws import examine, undefined
from optscape.geometry.minimisers import Minimisers, find_minimisers
from optscape.geometry.region import Region
from optscape.methods.optimisers import Optimiser
from optscape.notation import point_text, sentence
from optscape.objectives.flat import Layout, flat_function, flatten
from optscape.objectives.objective import Function, Objective, as_objective
from optscape.runtime.precision import double_precision
from optscape.runtime.threads import one_blas_thread
from optscape.settings.validation import validate
from optscape.studies.calls import recorded
from optscape.studies.function.conclusion import Judge
from optscape.studies.function.defaults import MULTIPLICATIVE, SEED
from optscape.studies.function.result import Diagnosis
from optscape.studies.function.search import descent_table, line_table
from optscape.studies.function.settings import Trial
from optscape.theory.magnitudes import require_squarable

MOST_DIMENSIONS = 2000


@recorded
@double_precision()
@one_blas_thread()
def diagnose(
    objective: Objective | Function,
    start: Tree,
    radius: float | None = None,
    level: float | None = None,
    *,
    optimiser: Optimiser | None = None,
    steps: int | None = None,
    runs: int | None = None,
    additive: float | None = None,
    multiplicative: float = MULTIPLICATIVE,
    seed: int = SEED,
) -> Diagnosis:
    """Estimate a function's constants around a minimiser, prescribe step sizes, and check them by running.

    It descends from `start`, and searches a region around the minimiser for the worst point of each condition. The
    points that the runs visit count too. A search can miss a bad point, so the result is no proof.

    Args:
        objective: A scalar JAX function of one vector or pytree, or an `Objective`.
        start: The point from which descent and the runs begin.
        radius: The region is the ball of this radius around the minimiser. By default it reaches the start.
        level: The region is instead the connected part of {f − min f < level}.
        optimiser: Your own optax optimiser, to run beside the prescribed methods.
        steps: The length of each run. By default it follows from the constants.
        runs: The number of runs under each noise. The default is smaller in many dimensions.
        additive: The additive noise σₐ. By default it follows from the gradient at the start.
        multiplicative: The multiplicative noise σₘ, for which AGNES is tuned.
        seed: The seed of the searches and the noise.

    Returns:
        A `Diagnosis`. Its `status` names the worst thing found. It has the constants `smoothness`, `convexity`,
        `aiming`, `pl`, `growth` and `quasar`, the settings in `prescription`, and the runs in `trials`.

    >>> valley = diagnose(lambda x: (0.01 * x[0] ** 2 + x[1] ** 2) / 2, [1.0, 1.0], radius=2.0)
    >>> valley.status, round(valley.aiming, 6), round(valley.prescription["nesterov"]["momentum"], 4)
    ('benign', 0.01, 0.8182)
    """
    trial = {"steps": steps, "runs": runs, "additive": additive, "multiplicative": multiplicative, "seed": seed}
    settings = validate(Trial, trial, "diagnose")
    if radius is not None and level is not None:
        raise InputError("give a radius or a level, not both")
    require_positive(**{name: value for name, value in (("radius", radius), ("level", level)) if value is not None})
    landscape, point, layout = _landscape(objective, start)
    with np.errstate(all="ignore"):  # The search visits points where ratios are 0/0, and discards them.
        with landscape.recording() as visited:
            end = descend(landscape, point)
        seen = partial(_with_search, landscape, point, end, visited)
        if end.escape:
            return seen(_cut_short("no minimiser", f"the search found no minimiser: {end.escape}", optimiser))
        with landscape.recording() as probed:
            region, scale = _region(landscape, point, end.point, radius, level)
        if region.minimisers.ill_conditioned:
            finding = "the condition number is past 1e12, too large to estimate constants; rescale the variables"
            known = seen(_cut_short("ill-conditioned", finding, optimiser))
            minimiser = layout.unflatten(end.point)
            return replace(known, minimum=end.value, minimiser=minimiser, minimisers="point", region=region.extent)
        survey = _survey(region, point, visited + probed, settings.seed)
        flaw = examine(survey)
        if not end.settled and (flaw is None or flaw.status != "kink"):
            finding = f"descent did not settle; f was {end.value:.6g} at {point_text(end.point)}"
            return seen(_cut_short("unsettled", finding, optimiser))
        if (radius or level) and (hole := undefined(survey)):
            raise InputError(f"{hole.description} at {point_text(hole.point)}; choose a smaller region")
        diagnosis = seen(Judge(settings, optimiser, layout, scale).conclude(survey, flaw))
    stated, found = as_objective(objective).minimum, diagnosis.minimum
    fall = abs(landscape.at(point)[0] - found)
    if stated is not None and abs(stated - found) > 10 * region.minimisers.noise + 1e-12 * fall:
        diagnosis.notes.append(f"The objective states the minimum {stated:.9g}, but descent ends at {found:.9g}.")
    return diagnosis


def _cut_short(status: str, finding: str, optimiser: Optimiser | None) -> Diagnosis:
    skipped = [] if optimiser is None else ["Your optimiser was not run, since there is no region to run it in."]
    return Diagnosis(status, finding, [sentence(finding), *skipped])


def _with_search(landscape: Field, start: Floats, end: Descent, visited: list[Floats], found: Diagnosis) -> Diagnosis:
    """Without constants or runs, the figures show the descent, and the line to the flaw or to the descent's end."""
    if np.isfinite(found.smoothness) and len(found.trials.curves):
        return found
    flaw = found.witnesses.get(found.status)
    line = line_table(landscape, start, end.point if flaw is None else flatten(flaw))
    return replace(found, search={"descent": descent_table(landscape, visited), "line": line})


def _survey(region: Region, start: Floats, visited: list[Floats], seed: int) -> Survey:
    survey = Survey(Evidence(region, seed), start)
    survey.evidence.admit(*visited)
    require_squarable("the steepest slope of f in the region", survey.evidence.steepest)
    if np.isnan(survey.scores).any():
        if hole := undefined(survey):
            raise InputError(f"{hole.description} at {point_text(hole.point)}, and nearly all over the region; rescale")
        raise InputError("f is constant, or lost in rounding, all over the region; choose a larger one")
    return survey


def _landscape(objective: Objective | Function, start: Tree) -> tuple[Field, Floats, Layout]:
    function, point, layout = flat_function(objective, start)
    if len(point) > MOST_DIMENSIONS:
        raise InputError(
            f"diagnose takes at most {MOST_DIMENSIONS} dimensions, not {len(point)}; probe it as a network"
        )
    landscape = Field(function, len(point))
    value, gradient = landscape.at(point)
    if not np.isfinite(value + gradient.sum()):
        part = "the function" if not np.isfinite(value) else "the function's gradient"
        raise InputError(f"{part} is NaN or infinite at the start")
    require_squarable("the steepest slope of f at the start", max(float(length(gradient)), 1.0))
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
