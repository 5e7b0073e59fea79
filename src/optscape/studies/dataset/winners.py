"""Whether a sweep's winner survives other variants of its settings."""

import pandas as pd

from optscape.checks.variants import variant_checks
from optscape.checks.winners import winner_check
from optscape.intervals import FAILURES

AXES = ["counter", "start", "sampling", "row_scaling", "horizon"]


def leader_by_variant(rankings: pd.DataFrame) -> list[dict[str, str]]:
    """For each variant: its `change` from the first, its `leader` if any, and the `standing` of the first one's."""
    first, variants = rankings.iloc[0], []
    for _, rows in rankings.groupby(AXES, sort=False):
        best, own = rows.iloc[0], rows.standing[rows.schedule == first.schedule]
        changes = [
            f"{best[name]} epoch{'s' * int(best[name] > 1)}" if name == "horizon" else f"{name} {best[name]}"
            for name in AXES
            if best[name] != first[name]
        ]
        variants.append(
            {
                "change": ", ".join(changes).replace("_", " "),
                "leader": "" if best.standing in FAILURES else best.schedule,
                "standing": own.iloc[0] if len(own) else "not_run",
            }
        )
    return variants


def winner_by_variant(rankings: pd.DataFrame) -> pd.DataFrame:
    """The claim is the leader of the first variant that has one. The configured variant comes first."""
    rankings = rankings.replace({"schedule": {"own": "your optimiser", "theorem3": "Theorem 3"}})
    leaders = rankings.schedule[~rankings.standing.isin(FAILURES)]
    claimed = (leaders if len(leaders) else rankings.schedule).iloc[0]
    claim = f"{claimed} wins" if len(leaders) else "a schedule wins"
    groups = [rows for _, rows in rankings.groupby(AXES, sort=False)]
    variants = [{name: rows[name].iloc[0] for name in AXES} for rows in groups]
    findings = ([(claim, winner_check(rows.set_index("schedule"), claimed))] for rows in groups)
    return variant_checks("sweep", "readings", variants, findings)
