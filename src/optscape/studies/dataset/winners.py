"""Whether a sweep's winner survives other readings of its settings."""

import pandas as pd

from optscape.checks.check import check_table
from optscape.checks.winners import winner_check
from optscape.intervals import FAILURES

AXES = ["counter", "start", "sampling", "row_scaling", "horizon"]


def winner_by_reading(readings: pd.DataFrame) -> pd.DataFrame:
    """The claim is the leader of the first reading that has one. The configured reading comes first."""
    readings = readings.replace({"schedule": {"own": "your optimiser", "theorem3": "Theorem 3"}})
    claimed = readings.schedule[~readings.standing.isin(FAILURES)].iloc[0]
    varied = [name for name in AXES if readings[name].nunique() > 1] or AXES
    entries = [
        (
            f"{claimed} wins",
            ", ".join(f"{name} {rows[name].iloc[0]}" for name in varied),
            winner_check(rows.set_index("schedule"), claimed),
        )
        for _, rows in readings.groupby(AXES, sort=False)
    ]
    return check_table(entries).assign(family="sweep")
