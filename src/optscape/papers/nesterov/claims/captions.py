"""Statements in the paper's captions and text that no omitted setting bears on."""

from typing import Any

import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import Check, check_table, fact, not_applicable, unmet

FIGURE_1_CAPTION = {0.2: "many local minimisers", 0.1: "PL, not strongly aiming", 0.05: "strongly aiming, not convex"}


def check_captions(frequencies: dict[str, float], landscapes: Result, race: Result, manifold: Result) -> Result:
    """`frequencies` has Figure 1's R as `printed` and as `corrected`."""
    entries = [
        (f"nesterov.fig1:{form}", _name(panel), figure1(panel.epsilon, panel.geometry))
        for form, frequency in frequencies.items()
        for panel in landscapes["constants"][frequency == landscapes["constants"].R].itertuples()
    ]
    entries.append(("nesterov.fig2.chord", "the chord in our figure", chord_has_a_summit(manifold["chord"])))
    for panel in race["panels"].itertuples():
        skipped = unmet({"one of the paper's panels": panel.R == 6 and 0.075 <= panel.epsilon <= 0.085})
        entries.append(("nesterov.fig4.pl", _name(panel), skipped or pl_is_larger(panel.pl, panel.aiming)))
    return {"checks": check_table(entries)}


def _name(panel: Any) -> str:
    return f"the panel with R = {panel.R:g}, ε = {panel.epsilon:g}"


def figure1(epsilon: float, geometry: str) -> Check:
    if epsilon not in FIGURE_1_CAPTION:
        return not_applicable("the caption does not describe this ε")
    described = FIGURE_1_CAPTION[epsilon]
    return fact(geometry == described, f"the constants give “{geometry}”, and the caption has “{described}”")


def chord_has_a_summit(chord: pd.DataFrame) -> Check:
    summit = chord.loc[chord.value.idxmax()]
    detail = (
        f"f peaks {summit.t:.0%} of the way along, where the least Hessian eigenvalue is {summit.least_eigenvalue:.3g}"
    )
    return fact(0 < summit.t < 1 and summit.least_eigenvalue <= 0, detail, summit.least_eigenvalue)


def pl_is_larger(pl: float, aiming: float) -> Check:
    return fact(pl >= 2 * aiming, f"the PL constant is {pl:.3g}, and the aiming constant {aiming:.3g}", pl)
