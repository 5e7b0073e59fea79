"""The checks under variants, and the figure that shows them."""

from optscape.checks import fact
from optscape.checks.variants import variant_checks
from optscape.plots.robustness import robustness

VARIANTS = [{"start": start, "row_scaling": scaling, "mu": 2.0} for start in ("a, b c", (2, 1.5)) for scaling in "xy"]


def checks(**places):
    """Each claim is checked under the variants at its places."""
    findings = [
        [
            (claim, fact(True, "it was so; and more", brief=f"cell {place}"))
            for claim in places
            if place in places[claim]
        ]
        for place in range(len(VARIANTS))
    ]
    return variant_checks("family", "key", VARIANTS, findings)


def test_a_claims_grid_has_only_the_variants_under_which_it_was_checked():
    table = checks(everywhere=range(4), half=[0, 2], diagonal=[0, 3], **{"half:control": [1]})
    assert table[table.form == "printed"].groupby("claim").grid.unique().map(list).to_dict() == {
        "everywhere": ["key (start: a, b c, (2, 1.5); row_scaling: x, y; mu: 2)"],
        "half": ["key (start: a, b c, (2, 1.5); row_scaling: x; mu: 2)"],
        "diagonal": ["key (start a, b c, row_scaling x, mu 2; start (2, 1.5), row_scaling y, mu 2)"],
    }


def test_the_figure_shows_each_variants_values_and_no_control():
    figure, table = robustness({"checks": checks(claim=[0, 3], **{"claim:control": [0, 1], "other:control": [2]})})
    texts = {" ".join(text.get_text().split()) for text in figure.axes[0].texts}
    assert {"start, row scaling", "a, b c, x", "(2, 1.5), y", "✓ cell 0", "✓ cell 3"} <= texts
    assert not texts & {"✓ cell 1", "✓ cell 2", "other", "a, b c, y"}
    assert set(table.form) == {"printed"}
