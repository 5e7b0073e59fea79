"""The checks of experimental claims under each variant of the settings that a paper omits."""

import math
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
    """A `check_table` from the findings under each of the `variants`, which is a check's problem.

    Each check also names its `family` of experiments, the settings that are `varied`, and the values of those in its
    own `variant`. Its `grid` is the config key `grid`, with the variants under which its claim was checked.
    """
    each = list(zip(variants, labels(variants), findings, strict=True))
    rows = [(variant, (claim, label, check)) for variant, label, found in each for claim, check in found]
    table = check_table(entry for _, entry in rows)
    varied = [name for name in variants[0] if any(other[name] != variants[0][name] for other in variants)]
    varied = varied or list(variants[0])
    checked: dict[str, list[dict[str, Any]]] = {}
    for variant, (claim, _, _) in rows:
        if variant not in checked.setdefault(claim, []):
            checked[claim].append(variant)
    return table.assign(
        family=family,
        grid=[f"{grid} ({_described(checked[claim])})" for _, (claim, _, _) in rows],
        varied=_words(varied),
        variant=[_words(shown(variant[name]) for name in varied) for variant, _ in rows],
    )


def _described(variants: list[dict[str, Any]]) -> str:
    """Each setting's values if every combination of them is there, and else each variant in turn."""
    axes = {name: dict.fromkeys(shown(variant[name]) for variant in variants) for name in variants[0]}
    if len(variants) < math.prod(map(len, axes.values())):
        return "; ".join(", ".join(f"{name} {shown(value)}" for name, value in each.items()) for each in variants)
    return "; ".join(f"{name}: {', '.join(values)}" for name, values in axes.items())


def _words(names: Iterable[str]) -> str:
    return ", ".join(names).replace("_", " ")
