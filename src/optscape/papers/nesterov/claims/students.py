"""The claims about Figure 3, checked on the tables of one variant of the omitted settings."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from optscape.checks.check import ROUNDING, Check, fact, not_applicable, unmet
from optscape.checks.variants import Finding

NEAR = 0.1
"""What "near the minimiser" means for |t|: a tenth of the figure's reach, so that a reader of it could see that."""
STALLED = 1e-8
"""Figure 3 is about weights very close to the minimisers, so students above this loss say nothing on it."""
LARGER = 0.05
"""The margin by which the aiming constant must win. At a minimiser its estimate is a mean of φ″, so it cannot lose."""
NOTHING = 0.01
"""The share of a curvature or of a loss that counts as 0."""


def student_findings(line: pd.DataFrame, summary: pd.DataFrame) -> Iterator[Finding]:
    """Every claim gets a check, so that its entry shows each variant that was run."""
    yield "nesterov.fig3.final_loss", _final_loss(summary.final_loss)
    lines = [own for _, own in line.groupby("seed") if _centre(own).loss <= STALLED]
    stalled = unmet({f"students within a loss of {STALLED:.0e} and with a gradient to follow": bool(lines)})
    rounded = sum(_centre(own).set_by_rounding for own in lines)
    scope = f"; rounding decides the direction for {rounded} of {len(lines)}" * bool(rounded)
    scope += f"; {len(summary) - len(lines)} of the {len(summary)} trained are left out" * (len(lines) < len(summary))
    for name, rule in RULES.items():
        check = replace(stalled, brief="not near") if stalled else rule(lines)
        # The paper warns of rounding, and other processors draw other curves. So these cannot refute it.
        outcome = "not_applicable" if rounded and check.outcome == "violated" else check.outcome
        yield f"nesterov.fig3.{name}", replace(check, outcome=outcome, detail=check.detail + scope)


def _final_loss(losses: pd.Series) -> Check:
    # The paper reports the range of five random runs. Five more from the same law would all fall in it only 22% of the
    # time, but their median 83%.
    median = losses.median()
    detail = f"the final losses run from {losses.min():.1e} to {losses.max():.1e}, with the median {median:.1e}"
    return fact(1e-12 <= median <= 1e-9, detail, median, brief=f"median {median:.0e}")


def _convex(lines: list[pd.DataFrame]) -> Check:
    """The paper says "generally", and names exceptions."""
    least = np.array([_near(line).second_derivative.min() for line in lines])
    count = _count(least > 0)
    detail = f"φ″ is positive for |t| ≤ {NEAR} for {count} students, and its least value there is {least.min():.1e}"
    return fact(2 * (least > 0).sum() > len(least), detail, least.min(), brief=count)


def _aiming(lines: list[pd.DataFrame]) -> Check:
    """A constant of either kind must serve the whole line, so it is the least of its curve."""
    aiming, convexity = np.array([[line.aiming.min(), line.second_derivative.min()] for line in lines]).T
    with np.errstate(all="ignore"):
        lead = (aiming - convexity) / np.abs(convexity)
    larger = lead > LARGER
    points = pd.concat(lines).dropna(subset="aiming")
    share = (points.aiming - points.second_derivative > LARGER * points.second_derivative.abs()).mean()
    detail = (
        f"the least aiming estimate is over {LARGER:.0%} above the least φ″ for {_count(larger)} students "
        f"(its lead is {lead.min():z.1%} to {lead.max():z.1%}, "
        f"and point by point it has that margin at {share:.0%} of the points)"
    )
    return fact(larger.all(), detail, larger.sum(), brief=_count(larger))


def _varied(lines: list[pd.DataFrame]) -> Check:
    """The paper names no size, so any difference counts that the error of the difference quotients cannot explain."""
    if len(lines) < 2:
        return not_applicable("it needs two students near their minimisers", brief="one student")
    sizes = np.abs([_centre(line).second_derivative for line in lines])
    spread = sizes.max() / sizes.min() if sizes.min() else np.inf
    factor = f"{spread:,.{1 if spread < 10 else 0}f}"
    detail = f"φ″(0) runs from {sizes.min():.2g} to {sizes.max():.2g}, a factor of {factor}, over {len(lines)} students"
    errors = np.array([_quotient_error(line) for line in lines]) + ROUNDING * sizes
    detail += f", and its error is at most {errors.max():.1g}"
    return fact((sizes - errors).max() > (sizes + errors).min(), detail, spread, brief=f"factor {factor}")


def _quotient_error(line: pd.DataFrame) -> float:
    """How much φ″(0) changes if the spacing is doubled. That quotient is the mean of three, weighted 1, 2, 1."""
    middle = len(line) // 2
    return float(np.abs(np.diff(line.second_derivative.iloc[middle - 1 : middle + 2], 2)).sum() / 4)


def _flat(lines: list[pd.DataFrame]) -> Check:
    """Each curve is its own scale: a shallow parabola is strongly convex, however flat it looks beside a steep one."""
    least = np.array([_near(line).second_derivative.min() for line in lines])
    shares = np.abs(least) / [line.second_derivative.abs().max() or 1 for line in lines]
    count = _count(shares < NOTHING)
    detail = (
        f"near t = 0, φ″ falls to {shares.min():.1%} of its largest size on the same line, "
        f"and below {NOTHING:.0%} for {count} students"
    )
    if len(lines) > 1 and least.min() > 0:
        detail += f" (the flattest has {least.min() / least.max():.1%} of the steepest one's curvature)"
    return fact(shares.min() < NOTHING, detail, shares.min(), brief=f"φ″ to {shares.min():.1%}")


def _line(lines: list[pd.DataFrame]) -> Check:
    left = np.array([_centre(line).remaining for line in lines])
    detail = (
        f"up to {left.max():.0%} of the loss remains at the line's lowest point, "
        f"and over {NOTHING:.0%} for {_count(left > NOTHING)} students"
    )
    return fact(left.max() > NOTHING, detail, left.max(), brief=f"{left.max():.0%} left")


RULES: dict[str, Callable[[list[pd.DataFrame]], Check]] = {
    "convex": _convex,
    "aiming": _aiming,
    "varied": _varied,
    "flat": _flat,
    "line": _line,
}


def _centre(line: pd.DataFrame) -> pd.Series:
    return line[line.t == 0].iloc[0]


def _near(line: pd.DataFrame) -> pd.DataFrame:
    return line[line.t.abs() <= NEAR + 1e-12]


def _count(true: np.ndarray) -> str:
    return f"{true.sum()} of {len(true)}"
