"""The range of sizes in which the formulas, which square their numbers, stay within double precision."""

from optscape.errors import InputError

LARGEST = 1e140
"""Squares reach 1e280, which leaves room for sums, condition numbers and tolerances."""


def require_squarable(what: str, size: float) -> None:
    if size and not 1 / LARGEST <= size <= LARGEST:
        raise InputError(f"{what} is {size:.3g}, outside the range {1 / LARGEST:.0e} to {LARGEST:.0e}; rescale")
