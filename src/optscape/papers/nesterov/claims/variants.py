"""Every experimental claim under every variant of a grid."""

from itertools import accumulate, pairwise
from typing import Any

import pandas as pd

from optscape.arrays import Result
from optscape.checks.variants import variant_checks
from optscape.papers.nesterov.claims.experiments import manifold_findings, race_findings
from optscape.papers.nesterov.claims.students import student_findings


def check_variants(
    grid: str,
    variants: dict[str, list[dict[str, Any]]],
    students: list[int],
    probes: list[Result],
    manifolds: list[Result],
    races: list[Result],
) -> Result:
    """`students` says how many of the `probes` belong to each variant."""
    groups = (probes[first:last] for first, last in pairwise([0, *accumulate(students)]))
    findings = {
        "students": (
            student_findings(*(pd.concat(probe[name] for probe in group) for name in ("line", "summary")))
            for group in groups
        ),
        "manifold": map(manifold_findings, manifolds),
        "race": map(race_findings, races),
    }
    return {"checks": pd.concat(variant_checks(name, grid, variants[name], each) for name, each in findings.items())}
