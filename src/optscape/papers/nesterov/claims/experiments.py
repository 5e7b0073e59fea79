"""The claims about Figures 2 and 4, each checked on the tables of one variant of the omitted settings."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import Check, fact, not_applicable
from optscape.checks.variants import Finding

SETTLED = 1e-12
"""A path of Figure 2 has reached its limit once f stays below this."""


def manifold_findings(result: Result) -> Iterator[Finding]:
    yield "nesterov.fig2.limits", limits_apart(result["paths"])
    yield "nesterov.fig2.decay", similar_decay(result["paths"])


def race_findings(result: Result) -> Iterator[Finding]:
    yield "nesterov.fig4", descent_wins(result["panels"], result["curves"])
    yield "nesterov.fig4.guarantee", parameters_guaranteed(result["panels"])
    yield "nesterov.fig4.mu", momentum_defined(result["panels"])


def limits_apart(paths: pd.DataFrame) -> Check:
    ends = paths.groupby("step_size")[["x", "y"]].last().to_numpy()
    if skipped := _unsettled(paths):
        return skipped
    apart = np.linalg.norm(ends[:, None] - ends, axis=-1).max()
    return fact(apart > 0.1, f"the limits lie {apart:.2g} apart", apart, brief=f"{apart:.2g} apart")


def similar_decay(paths: pd.DataFrame) -> Check:
    if skipped := _unsettled(paths):
        return skipped
    steps = (paths.step + 1).where(paths.value >= SETTLED, 1).groupby(paths.step_size.to_numpy()).max()
    times = steps * np.sqrt(steps.index.to_numpy())
    ratio = times.max() / times.min()
    others = steps * steps.index.to_numpy()
    detail = (
        f"the times n√η until f stays below {SETTLED:g} run from {times.min():.3g} to {times.max():.3g}, "
        f"a factor of {ratio:.2f} (in nη the factor is {others.max() / others.min():.2f})"
    )
    return fact(ratio <= 2, detail, ratio, brief=f"ratio {ratio:.2f}")


def _unsettled(paths: pd.DataFrame) -> Check | None:
    ends = paths.groupby("step_size").value.last(skipna=False)
    if len(ends) > 1 and (ends < SETTLED).all():
        return None
    return not_applicable(f"it needs two runs that both reach f < {SETTLED:g}", brief="no limits")


def parameters_guaranteed(panels: pd.DataFrame) -> Check:
    covered, count = int(panels.theorem_applies.sum()), len(panels)
    detail = f"Theorem 11's hypotheses are met in {covered} of {count} panels"
    return fact(covered == count, detail, covered, brief=f"{covered} of {count}")


def momentum_defined(panels: pd.DataFrame) -> Check:
    panel = panels.loc[panels.mu.idxmin()]
    detail = f"the least μ is {panel.mu:.3g}, at ε = {panel.epsilon:g}"
    return fact(panel.mu > 0, detail, panel.mu, brief=f"μ = {panel.mu:.2g}".replace("-", "−"))


def descent_wins(panels: pd.DataFrame, curves: pd.DataFrame) -> Check:
    """In the panels near the threshold. One without a positive μ has our momentum, not the paper's, and is left out."""
    near = panels.epsilon[(panels.aiming.abs() < 0.05) & (panels.mu > 0)]
    # Nesterov's values swing by orders of magnitude from step to step, so the peaks of the last tenth are compared.
    late = curves[curves.epsilon.isin(near) & (curves.step >= 0.9 * curves.step.max())]
    peaks = late.groupby(["epsilon", "method"]).value.max().unstack().reindex(columns=["gd", "nesterov"]).dropna()
    peaks = peaks[(peaks > 0).all(axis=1)]
    if peaks.empty:
        reason = "it needs a panel with μ > 0, an aiming constant within 0.05 of 0, and values that do not underflow"
        return not_applicable(reason, brief="no panel")
    lead = np.log10(peaks.nesterov) - np.log10(peaks.gd)
    detail = "the late peak of f is " + ", and ".join(
        f"{row.gd:.1e} for gradient descent and {row.nesterov:.1e} for Nesterov's method at ε = {epsilon:g}"
        for epsilon, row in peaks.iterrows()
    )
    wins = lead > 0.3
    if not (wins.all() or (lead < -0.3).any()):
        return not_applicable(detail, brief="tie")
    return fact(wins.all(), detail, lead.min(), brief=f"{wins.sum()} of {len(lead)}")
