"""A study's own page, and its section in a project's report."""

from pathlib import Path

from optscape.arrays import Result
from optscape.report.rendering import figure_contents, render, table_contents
from optscape.studies.outputs import Outputs
from optscape.studies.summary import answer, sections, terms


def pages(name: str, study: Result, figures: list[Path], tables: list[Path]) -> dict[str, str]:
    """`figures` are PNGs, and `tables` are CSVs."""
    captions = Outputs(study["summary"]["kind"], name).captions
    parts = {
        "name": name,
        "answer": answer(study["summary"]),
        "sections": sections(study["summary"]),
        "terms": terms(study["summary"], " ".join(captions.values())),
        "figures": {path.stem: (figure_contents(path), captions[path.stem]) for path in figures},
        "tables": {path.stem: table_contents(path) for path in tables},
    }
    return {"page": render("study.html.j2", study=parts), "section": render("section.html.j2", study=parts)}
