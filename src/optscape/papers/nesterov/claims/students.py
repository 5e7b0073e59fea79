"""The claims about Figure 3, checked on the tables of one variant of the omitted settings."""

from collections.abc import Iterator

import pandas as pd

from optscape.checks.check import fact
from optscape.checks.variants import Finding

NEAR = 0.1
"""What "near the minimiser" means for |t| in Figure 3."""
STALLED = 1e-8
"""Figure 3 is about weights very close to the minimisers, so students that end above this loss say nothing on it."""


def student_findings(line: pd.DataFrame, summary: pd.DataFrame) -> Iterator[Finding]:
    losses = summary.final_loss
    # The paper reports the range of five random runs. Five more from the same law would all fall in it only 22% of the
    # time, but their median 83%.
    detail = f"median {losses.median():.0e}; the final losses run from {losses.min():.0e} to {losses.max():.0e}"
    yield "nesterov.fig3.final_loss", fact(1e-12 <= losses.median() <= 1e-9, detail, losses.median())
    if line.empty or losses.median() > STALLED:
        return
    students, count = line.groupby("seed"), line.seed.nunique()
    near = line[line.t.abs() <= NEAR + 1e-12].groupby("seed").second_derivative.min()
    yield "nesterov.fig3.convex", fact((near > 0).all(), f"{near.min():.1e}; least φ″ for |t| ≤ {NEAR}", near.min())
    # Next to the minimum the two quotients are the same formula, so rounding must not decide between them.
    least, rounding = students.second_derivative.min(), 1e-9
    larger = int((students.aiming.min() >= least - rounding * least.abs()).sum())
    share = (line.aiming > line.second_derivative + rounding * line.second_derivative.abs())[line.aiming.notna()].mean()
    detail = (
        f"{larger} of {count}; students whose least aiming estimate reaches their least φ″ "
        f"(it is above at {share:.0%} of points)"
    )
    yield "nesterov.fig3.aiming", fact(larger == count, detail, larger)

    centre = line[line.t == 0].set_index("seed")
    # This close to the minimisers φ is a parabola, whose least value the grid is too coarse to see.
    left = (1 - centre.gradient_norm**2 / (2 * centre.second_derivative * centre.loss)).max()
    yield (
        "nesterov.fig3.line",
        fact(left > 0.01, f"{left:.0%} left; most of the loss that remains at the line's lowest point", left),
    )
    if count > 1:
        spread, flattest = centre.second_derivative.max() / centre.second_derivative.min(), near.min() / near.max()
        yield (
            "nesterov.fig3.varied",
            fact(spread > 2, f"factor {spread:,.{1 if spread < 10 else 0}f}; between the students' φ″(0)", spread),
        )
        yield (
            "nesterov.fig3.flat",
            fact(0 <= flattest < 0.01, f"{flattest:.1%}; least φ″ over that of the steepest student", flattest),
        )
