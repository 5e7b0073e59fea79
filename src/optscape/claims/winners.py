"""Whether a schedule that is claimed to win does win."""

import pandas as pd

from optscape.theory.check import Check, not_applicable


def winner_check(ranking: pd.DataFrame, claimed: str) -> Check:
    if claimed not in ranking.index:
        return not_applicable(f"not run; {claimed} is not among the schedules")
    if (ranking.standing == "diverged").all():
        return not_applicable("all diverged; no schedule can win")
    row, best = ranking.loc[claimed], ranking.index[0]
    ties = [name for name in ranking.index[ranking.standing == "tie"] if name != best]
    detail = f"{best}{' (tie)' if ties else ''}; has the least mean gap, {ranking['mean'].iloc[0]:.2e}"
    detail += f", level with {', '.join(ties)}" if ties else ""
    if row.standing == "diverged":
        detail += f"; {claimed} diverged"
    elif claimed != best:
        detail += f"; {claimed} is higher by {row.excess_low:.1e} to {row.excess_high:.1e}"
    outcome = "holds" if row.standing == "best" else "not_applicable" if row.standing == "tie" else "violated"
    return Check(outcome, detail, row["mean"], ranking["mean"].iloc[0], row.low, row.high)  # type: ignore[arg-type]
