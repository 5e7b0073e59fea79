"""The checks of experimental claims under each variant of the settings that a paper omits."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from optscape.checks.check import Check, check_table
from optscape.settings.variants import labels, shown

Finding = tuple[str, Check]
"""A claim's id, and its check under one variant."""


def variant_checks(
    family: str, grid: str, variants: list[dict[str, Any]], findings: Iterable[Iterable[Finding]]
) -> pd.DataFrame:
    """The checks have the variant as their problem. They name their `family` of experiments, and the `grid`'s key."""
    each = zip(labels(variants), findings, strict=True)
    table = check_table((claim, label, check) for label, found in each for claim, check in found)
    axes = {name: dict.fromkeys(shown(variant[name]) for variant in variants) for name in variants[0]}
    described = "; ".join(f"{name}: {', '.join(values)}" for name, values in axes.items())
    return table.assign(family=family, grid=f"{grid} ({described})")
