"""A sweep that release 0.2.0 stored, in today's form."""

from optscape.arrays import Result
from optscape.intervals import FAILURES
from optscape.studies.dataset.winners import leader_by_variant

NOTE = "Release 0.2.0 stored this result. What it called a tie is shown as undecided, which is all that it tested."


def upgraded(study: Result) -> Result:
    """That release ranked a schedule even if it ended worse than it started."""
    summary = study["summary"]
    if "first_gap" in summary:
        return study
    first_gap, settings = float(study["curves"]["mean"].iloc[0]), summary["settings"]
    tables = {}
    for name in ("ranking", "readings"):
        table = study[name]
        regressed = (table["mean"] > first_gap) & ~table.standing.isin(FAILURES)
        standing = table.standing.replace("tie", "undecided").mask(regressed, "worse_than_start")
        tables[name] = table.assign(standing=standing)
    summary = summary | {
        "first_gap": first_gap,
        "settings": {"intercept": False} | settings,
        "steps": [{name: settings[name] for name in ("row_scaling", "counter", "constant_step", "step_scale")}],
        "ranking": tables["ranking"].to_dict("records"),
        "variants": leader_by_variant(tables["readings"]),
        "notes": [*summary["notes"], NOTE],
    }
    return {**study, **tables, "summary": summary}
