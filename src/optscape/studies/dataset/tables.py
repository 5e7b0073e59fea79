"""A sweep's table."""

from optscape.arrays import Result
from optscape.report.latex import Table


def ranking(study: Result) -> Table:
    headings = {
        "schedule": "Schedule",
        "mean": "Mean $F-F^*$",
        "low": r"95\% from",
        "high": "to",
        "standing": "Standing",
    }
    return Table(study["ranking"], headings)
