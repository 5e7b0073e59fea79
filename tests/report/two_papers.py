"""A small project of two papers, with each role, rank and verdict, and with text that must stay text."""

import pandas as pd

from optscape.checks import at_most, check_table, not_applicable
from optscape.checks.ledger import ledger
from optscape.pipeline.files import write
from optscape.pipeline.layout import figure_files, table_files
from optscape.pipeline.provenance import provenance
from optscape.plots.canvas import blank, styled
from optscape.report.page import full_page
from optscape.settings.catalogue import Captions, Paper
from optscape.settings.style import Style

HOLDS, FAILS = at_most("f ≤ bound", 1.25e-5, 1.0), at_most("f ≤ bound", 2.0, -3.5e-7)
MARKUP = "<img src=x onerror=alert(1)> & </script>"
CLAIMS = {
    "first": {
        "typo": {"place": "Figure 1", "rank": "misprint", "finding": "The caption has a typo.", "figure": "rate"},
        "constant": {
            "place": "Theorem 2",
            "rank": "constant",
            "finding": "The constant is half as large as it must be.",
            "stands": "The rate stands.",
            "correction": "Double it.",
            "printed": r"\frac{1}{2n}",
            "corrected": r"\notInMatplotlib{n}",
            "figure": "rate",
        },
        "follows": {"place": "Corollary 3", "cause": "constant"},
        "sound": {"place": "Theorem 1", "finding": "Never shown.", "stands": "Nor this.", "figure": "noise"},
        "asked": {"place": "Section 4", "role": "question", "finding": "Our guess was wrong."},
        "rate": {"place": "Lemma 4", "claim": MARKUP},
    },
    "second": {
        "aside": {"place": "Remark 9", "figure": "rate"},
        "grave": {"place": "Lemma 4", "figure": "noise"},
        "open 50% #1": {"place": "Section 5", "remark": "See Lemmas 4 and 5."},
        "taken": {"place": "Assumption 1", "role": "assumption"},
        **{f"filler{count}": {"place": f"Step {count}"} for count in range(22)},
    },
}
PAPERS = [
    Paper(
        id=paper,
        name=f"{paper.capitalize()} paper",
        title=f"The {paper} title",
        claims={name: {"claim": f"The {paper} paper says {name}."} | keys for name, keys in claims.items()},
    )
    for paper, claims in CLAIMS.items()
]
FAILING = [
    "first.typo",
    "first.constant",
    "first.follows",
    "first.asked",
    "second.aside",
    "second.grave",
    "second.taken",
]
WIDE = pd.DataFrame({f"heading{count}": [1.2345e-11 * (count + 1)] for count in range(24)})


def outcome(name):
    return FAILS if name in FAILING else not_applicable("a tie") if "open" in name else HOLDS


CHECKS = check_table(
    [
        *((name, f"problem of {name}", outcome(name)) for paper in PAPERS for name in paper.by_id),
        ("first.constant:corrected", "the mended form", HOLDS),
        ("first.sound:control", "a shrunk bound", FAILS),
    ]
)


def write_report(folder, papers=PAPERS, checks=CHECKS, figures=("rate", "noise", "third", "fourth")):
    """The figures are too many to be open at first. The table has the name of one."""
    (folder / "data").mkdir(parents=True)
    (folder / "tables").mkdir()
    for count, name in enumerate(figures):
        with styled(Style(dpi=100)):
            figure, axes = blank()
            axes.plot([0, 1], [0, count])
            write((figure, pd.DataFrame({"x": [count]})), [folder / file for file in figure_files(name, ".")], "")
    write(WIDE, [folder / file for file in table_files("rate", ".")], "")
    write(checks, [folder / "checks.csv"], "")
    write(ledger([checks], papers), [folder / "claims.csv"], "")
    captions = Captions(figures={"rate": {"caption": MARKUP, "settings": ["race."]}}, stated={"race.steps": 400})
    page = full_page(
        "Two papers",
        papers,
        captions,
        {"race": {"steps": 300, "seeds": 7}},
        provenance("Run:", "optscape build", {"commit": "c0ffee" * 6, "modified": False}),
        folder / "claims.csv",
        folder / "checks.csv",
        [folder / f"{name}.png" for name in figures],
        [folder / "tables/rate.csv"],
        [],
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
    return folder / "report.html"
