"""Checks of claims, and the verdicts that follow from them."""

from optscape.checks.check import (
    Check,
    all_of,
    at_most,
    check_table,
    equal,
    fact,
    lower_on_average,
    not_applicable,
    unmet,
)

__all__ = ["Check", "all_of", "at_most", "check_table", "equal", "fact", "lower_on_average", "not_applicable", "unmet"]
