"""Whether a schedule that is claimed to win does win."""

import pandas as pd

from optscape.checks.check import Check, not_applicable
from optscape.intervals import FAILURES

_FAILED = {"diverged": "diverged", "worse_than_start": "ended worse than it started"}
_OPEN = {"tie": "it is level with", "undecided": "the seeds are too few to tell it from"}


def winner_check(ranking: pd.DataFrame, claimed: str) -> Check:
    """`ranking` is a `final_ranking`. The check's `brief` names the leader, whichever was claimed."""
    if claimed not in ranking.index:
        return not_applicable(f"{claimed} is not among the schedules that were run", brief="not run")
    if (ranking.standing == "diverged").all():
        return not_applicable("no winner can be named, since every schedule diverged", brief="all diverged")
    if ranking.standing.isin(FAILURES).all():
        reason = "no winner can be named, since every schedule diverged or ended worse than it started"
        return not_applicable(reason, brief="no winner")
    row, (leader, first), others = ranking.loc[claimed], next(ranking.iterrows()), ranking.iloc[1:]
    detail = f"the schedule with the least mean gap is {leader}, at {first['mean']:.2e}"
    for standing, words in _OPEN.items():
        if names := ", ".join(others.index[others.standing == standing]):
            detail += f"; {words} {names}"
    if row.standing in FAILURES:
        detail += f"; {claimed} {_FAILED[row.standing]}"
    elif row.standing == "worse":
        detail += f"; the gap of {claimed} is higher by {row.excess_low:.1e} to {row.excess_high:.1e}"
    outcome = "holds" if row.standing == "best" else "not_applicable" if row.standing in _OPEN else "violated"
    brief = leader if first.standing == "best" else f"{leader} ({first.standing})"
    return Check(outcome, detail, row["mean"], first["mean"], row.low, row.high, brief)  # type: ignore[arg-type]
