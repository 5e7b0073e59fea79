"""Statements in the paper's captions and text that no omitted setting bears on."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import Check, Entry, at_most, check_table, fact, not_applicable, unmet

FIGURE_1_CAPTION = {0.2: "many local minimisers", 0.1: "PL, not strongly aiming", 0.05: "strongly aiming, not convex"}


def check_captions(frequencies: dict[str, float], landscapes: Result, race: Result, manifold: Result) -> Result:
    """`frequencies` has Figure 1's R as `printed` and as `corrected`."""
    entries = [
        (f"nesterov.fig1:{form}", f"R = {panel.R:g}, ε = {panel.epsilon:g}", figure1(panel.epsilon, panel.geometry))
        for form, frequency in frequencies.items()
        for panel in landscapes["constants"][frequency == landscapes["constants"].R].itertuples()
    ]
    entries += [("nesterov.fig2.chord", "ellipse", chord_has_a_summit(manifold["chord"])), *race_parameters(race)]
    return {"checks": check_table(entries)}


def figure1(epsilon: float, geometry: str) -> Check:
    if epsilon not in FIGURE_1_CAPTION:
        return not_applicable("the caption does not describe this ε")
    return fact(
        geometry == FIGURE_1_CAPTION[epsilon], f"f is “{geometry}”; the caption has “{FIGURE_1_CAPTION[epsilon]}”"
    )


def chord_has_a_summit(chord: pd.DataFrame) -> Check:
    summit = chord.loc[chord.value.idxmax()]
    detail = f"f peaks at t = {summit.t:g}, where the least eigenvalue is {summit.least_eigenvalue:.3g}"
    return fact(0 < summit.t < 1 and summit.least_eigenvalue <= 0, detail, summit.least_eigenvalue)


def race_parameters(race: Result) -> Iterator[Entry]:
    for panel in race["panels"].itertuples():
        name, curves = f"R = {panel.R:g}, ε = {panel.epsilon:g}", race["curves"]
        values = curves.value[(curves.epsilon == panel.epsilon) & (curves.method == "nesterov")].to_numpy()
        converges = len(values) > 0 and values[-1] < values[0]
        yield "nesterov.fig4.mu", name, fact(panel.aiming > 0, f"μ = {panel.aiming:.4g}", panel.aiming)
        detail = f"with ρ from {abs(panel.mu):.4g}, f ends at {values[-1] if len(values) else np.nan:.2g}"
        yield "nesterov.fig4.mu:corrected", name, fact(converges, detail)
        skipped = unmet({"one of the paper's panels": panel.R == 6 and 0.075 <= panel.epsilon <= 0.085})
        yield (
            "nesterov.fig4.pl",
            name,
            skipped or at_most("twice the aiming constant ≤ PL constant", 2 * panel.aiming, panel.pl),
        )
