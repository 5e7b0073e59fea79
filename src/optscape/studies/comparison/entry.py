"""A whole comparison: in one process, or from the results of a workflow's jobs."""

from collections.abc import Mapping
from functools import partial
from itertools import product
from typing import Any

import jax
import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.objectives.snapshots import compiled
from optscape.runtime.progress import track
from optscape.settings.validation import validate
from optscape.studies.calls import recorded
from optscape.studies.comparison import ranking
from optscape.studies.comparison.jobs import Entrants, prepare
from optscape.studies.comparison.problems import Loaded, load_problem
from optscape.studies.comparison.ranking import Runs
from optscape.studies.comparison.result import Comparison, by_problem, gather
from optscape.studies.comparison.settings import ComparisonStudy, is_plane

CONTOUR_POINTS = 81


@recorded
def tune_and_compare(
    problems: Mapping[str, Mapping[str, Any]],
    methods: Mapping[str, Any],
    *,
    budget: int = 1000,
    batch_size: int | str = "full",
    sampling: str = "independent",
    precision: str = "float64",
    seeds: int = 10,
    tuning_seeds: int = 3,
    trials: int = 20,
    records: int = 100,
    tolerance: float = 0.01,
    seconds: bool = False,
) -> Comparison:
    """Tune each method on each problem, and rank them by the loss that they reach within a budget of calls.

    Args:
        problems: By name, the keys of each problem, as in a file. A function, a `Dataset` or a pair of inputs and
            targets may stand where a file would be named.
        methods: By name, each method's `use`, its settings and what to `tune`; or just an optimiser.
        budget: The calls of each run. One call gives the value, the gradient or both at one point.
        batch_size: The rows in a batch of a problem with data, or "full".
        sampling: How batches are drawn: "independent", "shuffled" or "file".
        precision: "float64" or "float32".
        seeds: How many runs are reported. Their seeds count from 0.
        tuning_seeds: On how many other seeds each candidate is tried.
        trials: How many candidates a method with an "auto" setting tries.
        records: About how many points a curve has.
        tolerance: In the performance profile, a run has solved its problem once only this share of the descent is left.
        seconds: Whether to time the chosen settings too.

    Returns:
        The ranking and the curves. `save_study` writes its figures, tables and report.

    >>> found = tune_and_compare(
    ...     {"bowl": {"function": lambda x: 5 * x @ x, "start": [1.0, 2.0, 3.0]}},
    ...     {"tuned": {"use": "sgd", "tune": {"learning_rate": "auto"}}, "wild": {"use": "sgd", "learning_rate": 1}},
    ...     budget=20,
    ... )
    >>> found.ranking[["method", "settings", "outcome"]].to_numpy().tolist()
    [['tuned', {'learning_rate': 0.1}, 'best'], ['wild', {'learning_rate': 1}, 'diverged']]
    """
    return _compare(validate(ComparisonStudy, dict(locals()), "tune_and_compare"))


def run_study(settings: ComparisonStudy) -> Result:
    return _compare(settings).tables()


def _compare(settings: ComparisonStudy) -> Comparison:
    problems, entrants = prepare(settings)
    runs = _nested(settings, [entrant.run() for entrant in track(list(entrants.values()), "Comparing")])
    more = {"contours": _contours(problems, runs), "seconds": _timed(entrants if settings.seconds else {}, runs)}
    return gather(settings, {name: problem.described() for name, problem in problems.items()}, runs, more)


def time_runs(settings: ComparisonStudy, runs: list[Result]) -> pd.DataFrame:
    return _timed(prepare(settings)[1], _nested(settings, runs))


def gather_jobs(
    settings: ComparisonStudy, problems: list[Result], runs: list[Result], seconds: list[pd.DataFrame]
) -> Result:
    """The results are in the order of the problems, and within each in that of the methods."""
    nested = _nested(settings, runs)
    planes = [name for name, problem in settings.problems.items() if is_plane(getattr(problem, "start", None))]
    contours = _contours({name: load_problem(settings.problem(name)) for name in planes}, nested)
    described = {name: problem["facts"] for name, problem in zip(settings.problems, problems, strict=True)}
    return gather(
        settings, described, nested, {"contours": contours, "seconds": [*seconds, by_problem([])][0]}
    ).tables()


def _nested(settings: ComparisonStudy, results: list[Result]) -> dict[str, dict[str, Result]]:
    runs: dict[str, dict[str, Result]] = {}
    for (problem, method), result in zip(product(settings.problems, settings.methods), results, strict=True):
        runs.setdefault(problem, {})[method] = result
    return runs


def _timed(entrants: Entrants, runs: Mapping[str, Runs]) -> pd.DataFrame:
    tables = []
    for problem, method in track(list(entrants), "Timing"):
        table = entrants[problem, method].timed(runs[problem][method])
        tables.append((problem, table.assign(method=method)[["method", *table.columns]]))
    return by_problem(tables)


def _contours(problems: Mapping[str, Loaded], runs: Mapping[str, Runs]) -> pd.DataFrame:
    return by_problem((name, _grid(problem, runs[name])) for name, problem in problems.items() if problem.is_plane)


def _grid(problem: Loaded, runs: Runs) -> pd.DataFrame:
    """f on a box around the start and the paths that end below it."""
    task, ran = problem.task, ranking.were_run(runs).values()
    tame = [run["path"][:, 1:] for run in ran if run["values"][0, -1] <= run["values"][0, 0]]
    points = np.vstack([task.start(0), *tame])
    points = points[np.isfinite(points).all(axis=1)]
    low, high = points.min(axis=0), points.max(axis=0)
    margin = np.maximum(0.15 * (high - low), 0.05 * ((high - low).max() or max(np.abs(low).max(), 1.0)))
    x, y = (axis.ravel() for axis in np.meshgrid(*np.linspace(low - margin, high + margin, CONTOUR_POINTS).T))
    with task.computing():
        grid = np.column_stack([x, y]).astype(task.precision)
        values = compiled(lambda points: jax.lax.map(partial(task.function, None), points), grid)(grid)
    return pd.DataFrame({"x": x, "y": y, "value": np.asarray(values, float)})
