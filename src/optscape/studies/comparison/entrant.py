"""One method on one problem: checked, tuned on seeds of its own, run on the reported ones, and timed."""

import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Floats, Integers, Result
from optscape.errors import InputError
from optscape.methods.budgeted import Runner
from optscape.methods.path import first_divergence
from optscape.methods.tuning import AUTO, first_candidates, tune
from optscape.runtime.progress import track
from optscape.studies.comparison.catalogue import OURS, Maker
from optscape.studies.comparison.constants import Constants
from optscape.studies.comparison.problems import Loaded, named
from optscape.studies.comparison.settings import Effort, Method

FIRST_TUNING_SEED = 10**6
"""The reported seeds count from 0."""
PATH_STEPS = 500
"""A path in the plane has a point for each of so many first calls."""
TIMED_SEEDS, TIMED_STOPS = 3, 20
SHARES = ("momentum", "b1", "b2", "decay", "warmup")
"""Settings below 1, whose good values lie closer together than a search by powers of ten looks."""
_ANY_CONSTANTS = Constants("", smoothness=1.0, mu=1e-9, row_smoothness=1.0)


class Entrant:
    """Making one finds the mistakes in a method's entry, and runs nothing."""

    def __init__(self, problem: Loaded, method: Method, effort: Effort) -> None:
        self.problem, self.method, self.effort = problem, method, effort
        self._make = Maker(method.use, problem.budget)
        self._ours = next((name for name, make in OURS.items() if make is self._make.function), None)
        if method.prescribed and self._ours is None:
            raise InputError(f"prescribed: the theory prescribes settings only for {', '.join(OURS)}")
        for name in (name for name in SHARES if method.tune.get(name) == AUTO):
            raise InputError(f"tune.{name}: auto searches by powers of ten; give a list, such as [0, 0.9, 0.99]")
        if method.prescribed:  # The constants can wait until everything is checked.
            self._usable(self._fixed(_ANY_CONSTANTS) or {})
        else:
            for candidate in self._usable(self._given or {}):
                self._runner.program(candidate)

    def run(self) -> Result:
        """`values` and `held_out` have a row for each seed, and a column for each of the `calls`."""
        basis = self.problem.constants.basis if self.method.prescribed else None
        facts: dict[str, Any] = {"use": named(self.method.use), "basis": basis, "tuned": list(self.method.tune)}
        facts["searched"] = [name for name, grid in self.method.tune.items() if grid == AUTO]
        if self._given is None:
            return {"facts": facts | {"settings": None}}
        settings, tuning = self.tuned() if self.method.tune else (self._given, {"trials": [], "edges": []})
        calls = _marks(self.problem.budget, self.effort.records)
        blocks = self._runner.blocks([settings], len(self._seeds(0, self.effort.seeds)))
        runs = [self._curves(settings, seeds, calls) for seeds, _ in track(blocks, "Seeds")]
        values, held_out, steps = (np.concatenate(column) for column in zip(*runs, strict=True))
        facts |= tuning | {"settings": _plain(settings), "steps": float(steps.mean()), "is_random": self._is_random}
        return {
            "facts": facts,
            "calls": calls,
            "values": values,
            "held_out": held_out,
            "path": self._path(settings, calls),
        }

    def timed(self, result: Result) -> pd.DataFrame:
        """Seconds of one run alone with the chosen settings, without compiling and without the records."""
        if result["facts"]["settings"] is None:
            return pd.DataFrame()
        settings = self._chosen(result["facts"])
        calls = np.unique(np.linspace(0, self.problem.budget, TIMED_STOPS + 1).round().astype(int))
        list(self._runner.stops([settings], [0], [1], alone=True))
        seconds, values = np.empty((2, TIMED_SEEDS, len(calls)))
        for seed in range(TIMED_SEEDS):
            started = time.perf_counter()
            for place, stop in enumerate(self._runner.stops([settings], [seed], calls, alone=True)):
                seconds[seed, place] = time.perf_counter() - started
                values[seed, place] = self.problem.task.value(stop.points[0][0])
                started = time.perf_counter()
        medians, means = np.median(seconds.cumsum(axis=1), axis=0), np.mean([_marked(own) for own in values], axis=0)
        return pd.DataFrame({"gradient_calls": calls, "seconds": medians, "mean": means})

    @cached_property
    def _given(self) -> dict[str, Any] | None:
        """The settings that are not tuned, or None where the theory has none."""
        return self._fixed(self.problem.constants if self.method.prescribed else None)

    def _fixed(self, constants: Constants | None) -> dict[str, Any] | None:
        if (prescribed := {} if constants is None else constants.prescribe(str(self._ours))) is None:
            return None
        given = {name: value for name, value in prescribed.items() if name not in self.method.tune}
        for name, value in self.method.settings.items():
            if isinstance(value, str) and value == "minimum" and (value := self.problem.minimum) is None:
                raise InputError(f"{name}: this problem's minimum is not known; give the problem a `minimum`")
            given[name] = value
        return given

    @cached_property
    def _runner(self) -> Runner:
        example, tuned = self._usable(self._given or {})[0], list(self.method.tune)
        seeds = self._seeds(0, self.effort.tuning_seeds if tuned else self.effort.seeds)
        return Runner(self.problem.task, self._make, example, tuned, len(seeds))

    def _usable(self, given: dict[str, Any]) -> list[dict[str, Any]]:
        """A method may refuse some combinations of its grids. A value that it refuses in all of them is a mistake."""
        tried = [(candidate, self._refusal(given | candidate)) for candidate in first_candidates(self.method.tune)]
        usable = [candidate for candidate, refusal in tried if refusal is None]
        for candidate, refusal in tried:
            if refusal and not (usable and all(any(each[n] == v for each in usable) for n, v in candidate.items())):
                raise refusal
        return [given | candidate for candidate in usable]

    def _refusal(self, settings: dict[str, Any]) -> InputError | None:
        try:
            with self.problem.task.computing():
                self._make(settings)
        except InputError as error:
            return error
        return None

    @property
    def _is_random(self) -> bool:
        return self.problem.is_random or self._make.is_random({**self.method.settings, **self.method.tune})

    def _seeds(self, first: int, count: int) -> range:
        """Where nothing is random, one run stands for all."""
        return range(first, first + (count if self._is_random else 1))

    def tuned(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The chosen settings, and the facts of their choice."""
        task, given = self.problem.task, self._given or {}
        seeds = self._seeds(FIRST_TUNING_SEED, self.effort.tuning_seeds)
        starts = [task.value(task.first_point(seed)) for seed in seeds]

        def score(candidates: list[dict[str, Any]]) -> Floats:
            """The mean at the end of the budget: infinite if a seed diverges, and NaN if the method refuses."""
            scores = np.full(len(candidates), np.nan)
            taken = [place for place, each in enumerate(candidates) if self._refusal(given | each) is None]
            ends = self._runner.values([given | candidates[place] for place in taken], seeds, self.problem.budget)
            for place, own in zip(taken, ends.T, strict=True):
                scores[place] = np.mean([_marked(np.array(pair))[-1] for pair in zip(starts, own, strict=True)])
            return scores

        found = tune(score, self.method.tune, self.effort.trials, 8 * float(np.finfo(task.precision).eps))
        trials = [{"settings": _plain(each), "mean": s} for each, s in zip(found.candidates, found.scores, strict=True)]
        best = found.candidates[found.best]
        places = {name: grid.index(best[name]) for name, grid in self.method.tune.items() if grid != AUTO}
        return given | best, {"trials": trials, "edges": found.edges, "places": places}

    def _chosen(self, facts: dict[str, Any]) -> dict[str, Any]:
        """A result holds only the names of settings that are objects, so those are found again in their grids."""
        grids = self.method.tune.items()
        tuned = {name: facts["settings"][name] if grid == AUTO else grid[facts["places"][name]] for name, grid in grids}
        return (self._given or {}) | tuned

    def _curves(
        self, settings: dict[str, Any], seeds: Sequence[int], calls: Integers
    ) -> tuple[Floats, Floats, Integers]:
        values, held_out = np.empty((len(seeds), len(calls))), np.full((len(seeds), len(calls), 2), np.nan)
        for place, stop in enumerate(self._runner.stops([settings], seeds, calls)):
            for row, (point,) in enumerate(stop.points):
                values[row, place] = self.problem.task.value(point)
                held_out[row, place] = self.problem.held_out(point) if self.problem.held_out else np.nan
        values = np.array([_marked(own) for own in values])
        return values, np.where(np.isfinite(values)[..., None], held_out, np.nan), np.full(len(seeds), stop.steps)

    def _path(self, settings: dict[str, Any], calls: Integers) -> Floats:
        if not self.problem.is_plane:
            return np.zeros((0, 3))
        marks = np.union1d(calls, np.arange(min(PATH_STEPS, self.problem.budget)))
        return np.column_stack([marks, [stop.points[0][0] for stop in self._runner.stops([settings], [0], marks)]])


def _marks(budget: int, records: int) -> Integers:
    """Half are evenly spaced, and half crowd towards the start, where a fast method does all its work."""
    if budget <= records:
        return np.arange(budget + 1)
    spaced = np.concatenate([np.linspace(0, budget, records // 2 + 1), np.geomspace(1, budget, records // 2)])
    return np.unique(spaced.round().astype(np.int64))


def _marked(values: Floats) -> Floats:
    """A run that has diverged is infinite from there on, whether or not it has overflowed yet."""
    blown = first_divergence(values, abs(values[0]))
    return values if blown is None else np.where(np.arange(len(values)) < blown, values, np.inf)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(name): _plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple) and not hasattr(value, "update"):
        return [_plain(each) for each in value]
    return value if isinstance(value, str | int | float | None) else named(value)
