"""The table of `theory.tightness.searched`."""

from optscape.arrays import Result
from optscape.report.latex import Table


def tightness_table(searches: Result) -> Table:
    headings = {"claim": "Claim", "form": "Form", "inequality": "Inequality"}
    return Table(searches["tightness"], headings | {"ratio": "Any step", "last_ratio": "Last step"})
