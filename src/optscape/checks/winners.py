"""Whether a schedule that is claimed to win does win."""

import pandas as pd

from optscape.checks.check import Check, not_applicable
from optscape.intervals import FAILURES

_FAILED = {"diverged": "diverged", "worse_than_start": "ended worse than it started"}
_OPEN = {"tie": "it is level with", "undecided": "the seeds are too few to tell it from"}


def winner_check(ranking: pd.DataFrame, claimed: str) -> Check:
    """The detail starts with the few words that the robustness figure prints. After the semicolon it stands alone."""
    if claimed not in ranking.index:
        return not_applicable(f"not run; {claimed} is not among the schedules")
    if (ranking.standing == "diverged").all():
        return not_applicable("all diverged; no schedule can win")
    if ranking.standing.isin(FAILURES).all():
        return not_applicable("no winner; every schedule diverged or ended worse than it started")
    row, (leader, first), others = ranking.loc[claimed], next(ranking.iterrows()), ranking.iloc[1:]
    detail = f"{leader}{'' if first.standing == 'best' else f' ({first.standing})'}"
    detail += f"; {leader} has the least mean gap, {first['mean']:.2e}"
    for standing, words in _OPEN.items():
        if names := ", ".join(others.index[others.standing == standing]):
            detail += f"; {words} {names}"
    if row.standing in FAILURES:
        detail += f"; {claimed} {_FAILED[row.standing]}"
    elif row.standing == "worse":
        detail += f"; {claimed} is higher by {row.excess_low:.1e} to {row.excess_high:.1e}"
    outcome = "holds" if row.standing == "best" else "not_applicable" if row.standing in _OPEN else "violated"
    return Check(outcome, detail, row["mean"], first["mean"], row.low, row.high)  # type: ignore[arg-type]
