"""Each experimental claim against each variant of the omitted settings."""

import pandas as pd
from matplotlib.patches import Patch

from optscape.arrays import Result
from optscape.plots.canvas import Drawing, legend_below, notice
from optscape.plots.tables import Table, draw_tables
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


def robustness(result: Result, titles: dict[str, str] | None = None, headings: dict[str, str] | None = None) -> Drawing:
    """`titles` are by family, and `headings` by claim. Only the claims as printed are shown."""
    checks = result["checks"][result["checks"].form == "printed"]
    families = checks.groupby("family", sort=False)
    figure = draw_tables([_table((titles or {}).get(name, ""), each, headings or {}) for name, each in families])
    legend_below(
        figure, extra=[Patch(color=colour, label=f"{mark} {word}".strip()) for colour, mark, word in CELLS.values()]
    )
    return Drawing(figure, checks)


def _table(title: str, checks: pd.DataFrame, headings: dict[str, str]) -> Table:
    variants, claims = list(checks.variant.unique()), list(checks.claim.unique())
    cells = {}
    for check in checks.itertuples():
        colour, mark, _ = CELLS[check.outcome]
        cells[variants.index(check.variant), claims.index(check.claim)] = f"{mark} {check.brief}".strip(), colour
    return Table(title, checks.varied.iloc[0], variants, [headings.get(claim) or claim for claim in claims], cells)
