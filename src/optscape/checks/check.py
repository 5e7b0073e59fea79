"""The outcome of testing one statement on one problem."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri

from optscape.arrays import Array
from optscape.errors import InputError, require_choice
from optscape.intervals import mean_interval

OUTCOMES, FORMS = ("holds", "violated", "not_applicable"), ("printed", "corrected", "control")
ROUNDING = 1e-9
FALSE_ALARM = 1e-3
"""The chance that sampling error alone makes a true bound look violated, over all points of one check."""


@dataclass(frozen=True)
class Check:
    """`measured` and `limit` come from the tightest or worst point, and `low` and `high` bracket a random one.

    `brief` is a word or a number for the check's cell in a figure. `unmet` says that the case lies outside the claim's
    hypotheses, so that, unlike a tie, it has no say in the verdict.
    """

    outcome: Literal["holds", "violated", "not_applicable"]
    detail: str
    measured: float = np.nan
    limit: float = np.nan
    low: float = np.nan
    high: float = np.nan
    brief: str = ""
    unmet: bool = False


Entry = tuple[str, str, Check]
"""A claim's id, the name of a problem, and the check of that claim on it."""


def not_applicable(reason: str, *, brief: str = "") -> Check:
    return Check("not_applicable", reason, brief=brief)


def unmet(hypotheses: dict[str, bool]) -> Check | None:
    """`not_applicable` if a hypothesis fails. Write ``unmet({...}) or conclusion``."""
    failed = [name for name, met in hypotheses.items() if not met]
    return Check("not_applicable", "it needs " + " and ".join(failed), unmet=True) if failed else None


def fact(true: bool, detail: str, measured: float = np.nan, *, brief: str = "") -> Check:
    """`detail` should say what was measured, in words that are true whatever the outcome."""
    return Check("holds" if true else "violated", detail, measured, brief=brief)


def at_most(
    what: str,
    measured: Array,
    limit: Array,
    *,
    errors: Array = 0.0,
    floor: Array = 0.0,
    at: Array = None,
    unit: str = "",
) -> Check:
    """measured ≤ limit at every point, up to rounding, an absolute `floor` and the standard `errors` of a sample.

    `at` labels the points, and `unit` says what those labels are, such as "step". The detail counts the points whose
    margin of error exceeds the limit itself, and quotes one of the others if it can.
    """
    measured, limit, errors, floor = (a.ravel() for a in np.broadcast_arrays(measured, limit, errors, floor))
    if not measured.size:
        return not_applicable(f"no point to test {what} on")
    with np.errstate(all="ignore"):
        # An error that has overflowed, or is unknown, excuses nothing.
        half = -ndtri(FALSE_ALARM / measured.size) * np.nan_to_num(errors, posinf=0)
        failing = ~(measured - half - limit <= ROUNDING * np.abs(limit) + floor) | (limit == -np.inf)
        size = np.maximum(np.abs(measured), np.abs(limit))
        closeness = np.nan_to_num((measured - limit) / size, nan=1.0)
    violated = bool(failing.any())
    noisy = (half > np.abs(limit) + floor) & (limit != 0) & (measured + half > limit)
    resolved = (size > 1e3 * floor) & (limit < np.inf) & ~noisy
    worst = int(np.argmax(np.where(failing if violated else resolved, closeness, -np.inf)))
    value, bound = float(measured[worst]), float(limit[worst])
    low, high = (value - float(half[worst]), value + float(half[worst])) if errors.any() else (np.nan, np.nan)
    excused = not violated and value > bound and half[worst] > 0
    detail = f"{what}: holds within sampling error, with" if excused else _judged(what, violated)
    detail += f" {value:.4g}" + (f" ± {half[worst]:.2g}" if errors.any() else "")
    detail += f" against {bound:.4g}"
    if at is not None:
        detail += f" at {unit}".rstrip() + f" {np.ravel(at)[worst]:.6g}"
    if measured.size > 1:
        aside = f", apart from {noisy.sum()} too noisy to tell" if noisy.any() and not violated else ""
        detail += f" ({'worst' if violated else 'tightest'} of {measured.size}{aside})"
    return Check("violated" if violated else "holds", detail, value, bound, low, high)


def equal(what: str, measured: Array, expected: Array, tolerance: float = ROUNDING, floor: float = 0.0) -> Check:
    """measured = expected at every point, to a relative tolerance."""
    measured, expected = (a.ravel() for a in np.broadcast_arrays(measured, expected))
    if not measured.size:
        return not_applicable(f"no point to test {what} on")
    with np.errstate(invalid="ignore"):
        miss = np.abs(measured - expected) - tolerance * np.abs(expected) - floor
    miss = np.where(np.isnan(miss), np.where(measured == expected, 0, np.inf), miss)
    worst = int(np.argmax(miss))
    violated = bool(miss[worst] > 0)
    detail = f"{_judged(what, violated)} {measured[worst]:.6g} against {expected[worst]:.6g}"
    return Check("violated" if violated else "holds", detail, float(measured[worst]), float(expected[worst]))


def lower_on_average(what: str, first: Array, second: Array) -> Check:
    """Whether `first` has the lower mean, by the 95% interval of the differences. The two are paired, as by seed.

    There is no answer if the interval holds 0. A value that is not finite, as of a run that diverged, is the higher.
    """
    first, second = np.asarray(first, float), np.asarray(second, float)
    if first.ndim != 1 or first.shape != second.shape:
        raise InputError(f"{what}: needs two lists of one length, not the shapes {first.shape} and {second.shape}")
    lost = [int((~np.isfinite(values)).sum()) for values in (first, second)]
    if any(lost):
        detail = f"{what}: {lost[0]} against {lost[1]} of {len(first)} values are not finite"
        return not_applicable(detail) if all(lost) else fact(not lost[0], detail)
    if len(first) < 2:
        return not_applicable(f"{what}: needs at least two pairs")
    difference, low, high = map(float, mean_interval(first - second))
    detail = f"{what}: {first.mean():.4g} against {second.mean():.4g}, a difference of {low:.2g} to {high:.2g}"
    return Check("holds" if high < 0 else "violated" if low > 0 else "not_applicable", detail, difference, 0, low, high)


def _judged(what: str, violated: bool) -> str:
    """`what` is often an inequality, and a failed one must not read as true."""
    return f"{what}: {'fails, with' if violated else 'holds, with'}"


def all_of(first: Check, *others: Check) -> Check:
    """The first violation if there is one, else the first check with the details of all."""
    checks = [first, *others]
    for outcome in ("violated", "not_applicable"):
        for check in checks:
            if check.outcome == outcome:
                return check
    return replace(first, detail="; ".join(check.detail for check in checks))


def check_table(entries: Iterable[Entry]) -> pd.DataFrame:
    """A claim written ``id:corrected`` tests the correction, not the print.

    ``id:control`` is a negative control: the claim's own test on a case that is known to be false.
    """
    rows = []
    for name, problem, check in entries:
        claim, _, form = name.partition(":")
        require_choice(f"the form after the colon in {name!r}", form or "printed", FORMS)
        if not isinstance(check, Check):
            raise InputError(f"the check of {claim!r} must come from at_most, equal or fact, not be {check!r}")
        rows.append({"claim": claim, "form": form or "printed", "problem": str(problem)} | asdict(check))
    return pd.DataFrame(rows, columns=["claim", "form", "problem", *(field.name for field in fields(Check))])
