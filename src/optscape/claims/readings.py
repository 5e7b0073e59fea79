"""Check each experimental claim under each reading of the omitted settings."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from optscape.arrays import Result
from optscape.claims.experiments import Finding, logistic_findings, manifold_findings, race_findings, student_findings
from optscape.theory.check import check_table

Values = dict[str, Any]


def check_readings(window: int, readings: dict[str, list[Values]], results: dict[str, list[list[Result]]]) -> Result:
    """The checks have the reading as their problem, and name their family and its grid."""
    tables = []
    for family, grid in readings.items():
        axes = {name: list(dict.fromkeys(_shown(values[name]) for values in grid)) for name in grid[0]}
        varied = [name for name, values in axes.items() if len(values) > 1] or list(axes)
        entries = [
            (claim, ", ".join(f"{name} {_shown(values[name])}" for name in varied), check)
            for values, tables_of_reading in zip(grid, results[family], strict=True)
            for claim, check in _findings(family, values, tables_of_reading, window)
        ]
        description = "; ".join(f"{name}: {', '.join(values)}" for name, values in axes.items())
        tables.append(check_table(entries).assign(family=family, grid=description))
    return {"checks": pd.concat(tables)}


def _findings(family: str, values: Values, results: list[Result], window: int) -> Iterator[Finding]:
    if family == "logistic":
        return logistic_findings(results, values["horizon"], window)
    if family == "students":
        return student_findings(*(pd.concat(result[name] for result in results) for name in ("line", "summary")))
    return (manifold_findings if family == "manifold" else race_findings)(*results)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return "(" + ", ".join(map(_shown, value)) + ")"
    return value if isinstance(value, str) else f"{value:g}"
