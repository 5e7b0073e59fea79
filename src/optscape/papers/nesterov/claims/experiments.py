"""The experimental claims, each checked on the tables of one variant of the omitted settings.

A detail starts with the few words that the robustness figure prints, then a semicolon.
"""

from collections.abc import Iterator

import numpy as np

from optscape.arrays import Result
from optscape.checks.check import fact, not_applicable
from optscape.checks.variants import Finding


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
