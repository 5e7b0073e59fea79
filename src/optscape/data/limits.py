"""How large data may be. Each limit is well above the benchmarks in use, and is checked before memory is spent."""

from optscape.errors import InputError

LIMITS = {
    "rows": 10**8,
    "features": 10**8,
    "non-zeros": 5 * 10**8,
    "cells": 5 * 10**8,
    "columns": 10**6,
    "indicator columns": 10**7,
    "bytes": 4 * 10**9,
    "bytes in a line": 5 * 10**7,
}


def require_within(what: str, count: int, where: str = "the data have") -> None:
    """Counting stops at the limit, so `count` is only a lower bound."""
    if count > LIMITS[what]:
        raise InputError(f"{where} at least {count:,} {what}, past the limit of {LIMITS[what]:,}")
