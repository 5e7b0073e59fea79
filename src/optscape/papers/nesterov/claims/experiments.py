"""The experimental claims, each checked on the tables of one variant of the omitted settings.

A detail starts with the few words that the robustness figure prints, then a semicolon.
"""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import fact, not_applicable
from optscape.checks.variants import Finding, variant_checks

NEAR = 0.1
"""What "near the minimiser" means for |t| in Figure 3."""
STALLED = 1e-8
"""Figure 3 is about weights very close to the minimisers, so students that end above this loss say nothing on it."""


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


def manifold_findings(result: Result) -> Iterator[Finding]:
    paths = [path for _, path in result["paths"].groupby("step_size")]
    if len(paths) < 2 or not all(path.value.iloc[-1] < 1e-12 for path in paths):
        skipped = not_applicable("no limits; needs two runs that reach f < 1e-12")
        yield from (("nesterov.fig2.limits", skipped), ("nesterov.fig2.decay", skipped))
        return
    ends = np.array([path[["x", "y"]].iloc[-1] for path in paths])
    apart = np.linalg.norm(ends[:, None] - ends, axis=-1).max()
    yield "nesterov.fig2.limits", fact(apart > 0.1, f"{apart:.2g} apart; distance between the limits", apart)
    times = [
        (path.step[path.value >= 1e-12].to_numpy().max(initial=0) + 1) * path.step_size.iloc[0] ** 0.5 for path in paths
    ]
    ratio = max(times) / min(times)
    yield "nesterov.fig2.decay", fact(ratio <= 2, f"ratio {ratio:.2f}; of the times n√η to reach f < 1e-12", ratio)


def race_findings(result: Result) -> Iterator[Finding]:
    panels, curves = result["panels"], result["curves"]
    covered = int(panels.theorem_applies.sum())
    yield (
        "nesterov.fig4.guarantee",
        fact(covered == len(panels), f"{covered} of {len(panels)} panels; meet Theorem 11", covered),
    )
    # Nesterov's values swing by orders of magnitude from step to step, so the peaks of the last tenth are compared.
    late = curves[
        curves.epsilon.isin(panels.epsilon[panels.aiming.abs() < 0.05]) & (curves.step >= 0.9 * curves.step.max())
    ]
    peaks = late.groupby(["epsilon", "method"]).value.max().unstack().reindex(columns=["gd", "nesterov"]).dropna()
    peaks = peaks[(peaks > 0).all(axis=1)]
    if peaks.empty:
        yield "nesterov.fig4", not_applicable("no panel; needs |μ| < 0.05 and values that do not underflow")
        return
    lead = np.log10(peaks.nesterov) - np.log10(peaks.gd)
    detail = "; Nesterov's late values over gradient descent's: " + ", ".join(
        f"1e{v:+.1f} at ε = {e:g}" for e, v in lead.items()
    )
    if (lead > 0.3).all() or (lead < -0.3).any():
        yield (
            "nesterov.fig4",
            fact((lead > 0.3).all(), f"GD wins {(lead > 0.3).sum()} of {len(lead)}{detail}", lead.min()),
        )
    else:
        yield "nesterov.fig4", not_applicable(f"tie{detail}")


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
