"""What a comparison returns, gathered from each problem's description and each method's runs."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.notation import listed
from optscape.studies.comparison import ranking
from optscape.studies.comparison.ranking import Runs
from optscape.studies.comparison.settings import ComparisonStudy, Effort
from optscape.studies.comparison.wording import settings_text


@dataclass(frozen=True)
class Comparison:
    """The result of `tune_and_compare`. Each `mean` is that of the training objective on all rows, over the seeds.

    Attributes:
        ranking: A row for each problem and method, best first: the chosen `settings`, the `mean` at the end of the
            budget with its 95% interval from `low` to `high`, the `steps` that the budget paid for, and the `outcome`.
        curves: `mean`, `low`, `high` and the `least` of any seed, by `gradient_calls`.
        trials: Each candidate of the tuning, with its `mean` on the tuning seeds.
        held_out: The curves of `held_out_loss` and `accuracy`.
        profile: The `share` of runs that a method solves within a `ratio` of the fewest calls.
        seconds: Measured times, if they were asked for.
        problems: What each problem is, with its `minimum` where that is known.
        notes: What limits the comparison, in sentences.
    """

    ranking: pd.DataFrame
    problems: dict[str, dict[str, Any]] = field(repr=False)
    notes: list[str]
    curves: pd.DataFrame = field(repr=False)
    trials: pd.DataFrame = field(repr=False)
    held_out: pd.DataFrame = field(repr=False)
    profile: pd.DataFrame = field(repr=False)
    seconds: pd.DataFrame = field(repr=False)
    _more: Result = field(repr=False)

    def tables(self) -> Result:
        trials = (
            self.trials.assign(settings=self.trials.settings.map(settings_text)) if len(self.trials) else self.trials
        )
        named = {name: getattr(self, name) for name in ("curves", "held_out", "profile", "seconds")}
        return {**self._more, **named, "trials": trials}


def gather(
    settings: ComparisonStudy, described: Mapping[str, dict[str, Any]], runs: Mapping[str, Runs], more: Result
) -> Comparison:
    """`more` has the tables `contours` and `seconds`."""
    problems, notes = {}, []
    for name, facts in described.items():
        notes += [f"{name}: {note}" for note in facts["notes"]]
        problems[name] = {key: value for key, value in facts.items() if key != "notes"}
        if _is_undercut(facts, least := ranking.least_value(runs[name])):
            notes.append(
                f"{name}: a run reached {least:.9g}, below the minimum of {facts['minimum']:.9g}, which is not used."
            )
            problems[name]["minimum"] = None
        problems[name]["resolution"] = _resolution(problems[name])
    rows = [
        {"problem": name, **row} for name in runs for row in ranking.rank(runs[name], problems[name], settings.seeds)
    ]
    notes += _effort_notes(rows)

    def joined(tables: Callable[[Runs], Iterable[pd.DataFrame]]) -> pd.DataFrame:
        return by_problem((name, table) for name, own in runs.items() for table in tables(own))

    summary = {
        "kind": "comparison",
        "ranking": rows,
        "problems": problems,
        "methods": list(settings.methods),
        "settings": {**dict(settings.part(Effort)), "tolerance": settings.tolerance},
        "notes": notes,
    }
    drawn = {"sensitivity": joined(ranking.sensitivities), "paths": joined(ranking.paths), "contours": more["contours"]}
    return Comparison(
        pd.DataFrame(rows),
        problems,
        notes,
        by_problem((name, table) for name, own in runs.items() for table in ranking.curves(own, problems[name])),
        joined(ranking.trials),
        joined(ranking.held_out_curves),
        ranking.performance_profile(runs, list(settings.methods), settings.seeds, settings.tolerance),
        more["seconds"],
        {"summary": summary, "omitted": settings.omitted, **drawn},
    )


def by_problem(tables: Iterable[tuple[str, pd.DataFrame]]) -> pd.DataFrame:
    named = [table.assign(problem=name)[["problem", *table.columns]] for name, table in tables if len(table)]
    return pd.concat(named, ignore_index=True) if named else pd.DataFrame({"problem": pd.Series(dtype=str)})


def _resolution(problem: dict[str, Any]) -> float:
    """A smaller gap is lost in the rounding of f*, or, where that is 0, in the rounding of the point."""
    eps, minimum = float(np.finfo(problem["precision"]).eps), problem["minimum"]
    return 0.0 if minimum is None else float(max(16 * eps * abs(minimum), eps**2 * (problem["first_value"] - minimum)))


def _is_undercut(problem: dict[str, Any], least: float) -> bool:
    if (minimum := problem["minimum"]) is None:
        return False
    share = max(1e3 * float(np.finfo(problem["precision"]).eps), 1e-9)
    return bool(least < minimum - share * max(abs(minimum), problem["first_value"] - minimum))


def _effort_notes(rows: list[dict[str, Any]]) -> Iterator[str]:
    """One for all problems that have the same numbers of trials."""
    problems: dict[str, list[str]] = {}
    for problem, own in groupby(rows, itemgetter("problem")):
        counts = {row["method"]: row["trials"] for row in own if row["trials"] and row["outcome"] != "diverged"}
        if len(set(counts.values())) > 1:
            problems.setdefault(listed([f"{counts[name]} for {name}" for name in sorted(counts)]), []).append(problem)
    for counts_text, names in problems.items():
        yield f"On {listed(names)}, the tuning effort differs. The numbers of trials are {counts_text}."
