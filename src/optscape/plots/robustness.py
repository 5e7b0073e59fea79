"""Each experimental claim against each reading of the omitted settings."""

import re
from typing import Any

import pandas as pd
from matplotlib.patches import Patch, Rectangle

from optscape.arrays import Result
from optscape.plots.canvas import Drawing, legend_below, notice, panels
from optscape.settings.catalogue import Paper

CELLS = {
    "holds": ("#a6d3ee", "✓", "holds"),
    "violated": ("#f7c3a0", "✗", "fails"),
    "not_applicable": ("0.92", "", "tie, or no answer"),
}


def claim_robustness(results: list[Result], papers: list[Paper]) -> Drawing:
    """From the results that hold `variant_checks`."""
    claims = {name: (paper, claim) for paper in papers for name, claim in paper.by_id.items()}
    if not results:
        return notice("No claim is checked under variants.")
    checks = pd.concat(result["checks"] for result in results)
    firsts = {family: claims[name] for family, name in checks.groupby("family").claim.first().items()}
    titles = {
        family: f"{paper.name.removesuffix(' paper')}, {claim.place}" for family, (paper, claim) in firsts.items()
    }
    return robustness({"checks": checks}, titles, {name: claim.heading for name, (_, claim) in claims.items()})


def robustness(
    readings: Result, titles: dict[str, str] | None = None, headings: dict[str, str] | None = None
) -> Drawing:
    """`titles` are by family, and `headings` by claim."""
    families = list(readings["checks"].groupby("family", sort=False))
    rows = [checks.problem.nunique() for _, checks in families]
    figure, axes = panels(len(families), 1, 0.025 * sum(rows) + 0.055 * len(rows) + 0.06, height_ratios=rows)
    for ax, (family, checks) in zip(axes[:, 0], families, strict=True):
        _draw_grid(ax, checks, headings or {})
        names = ", ".join(name for name, _ in _parts(checks.problem.iloc[0]))
        for text, height, style in (
            ((titles or {}).get(family, ""), 14, {"weight": "bold"}),
            (names, 4, {"size": "x-small"}),
        ):
            ax.annotate(text, (0, 1), (-4, height), "axes fraction", "offset points", ha="right", **style)
    legend_below(
        figure, extra=[Patch(color=colour, label=f"{mark} {word}".strip()) for colour, mark, word in CELLS.values()]
    )
    return Drawing(figure, readings["checks"])


def _draw_grid(ax: Any, checks: pd.DataFrame, headings: dict[str, str]) -> None:
    readings, claims = list(checks.problem.unique()), list(checks.claim.unique())
    widths = pd.Series([1.25 if claim.endswith("final_loss") else 1.0 for claim in claims], claims)
    lefts = widths.cumsum() - widths
    for check in checks.itertuples():
        (colour, mark, _), row = CELLS[check.outcome], readings.index(check.problem)
        left, width = lefts[check.claim], widths[check.claim]
        ax.add_patch(Rectangle((left, row), width, 1, facecolor=colour, edgecolor="white"))
        words = f"{mark} {check.detail.partition(';')[0]}".strip()
        ax.text(left + width / 2, row + 0.55, words, ha="center", va="center", size="small", in_layout=False)
    labels = [", ".join(value for _, value in _parts(reading)) for reading in readings]
    ax.set_yticks([row + 0.5 for row in range(len(readings))], labels)
    ax.get_yticklabels()[0].set_style("italic")
    ax.set_xticks(lefts + widths / 2, [headings.get(claim) or claim for claim in claims])
    ax.set(xlim=(0, widths.sum()), ylim=(len(readings), 0), frame_on=False)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)


def _parts(reading: str) -> list[tuple[str, str]]:
    """The settings of a reading such as "start (2, 1.5), mu 2", as names and values."""
    pairs = (part.partition(" ") for part in re.split(", (?=[a-z])", reading))
    return [(name.replace("_", " "), value.replace("_", " ")) for name, _, value in pairs]
