"""A study's own page, and its section in a project's report."""

from pathlib import Path
from typing import Any

from optscape.arrays import Result
from optscape.pipeline.layout import folder_name
from optscape.report.exhibits import Picture, Sheet
from optscape.report.rendering import render
from optscape.studies.origin import Origin, from_settings
from optscape.studies.outputs import Outputs
from optscape.studies.summary import answer, captions, sections, terms


def pages(name: str, study: Result, figures: list[Path], tables: list[Path], origin: Origin) -> dict[str, str]:
    """`figures` are PNGs, and `tables` are CSVs."""
    summary, prefix = study["summary"], f"{folder_name(name)}-"
    described = Outputs(summary["kind"], name).captions | captions(summary)
    pictures = [Picture.read(path, "", described[path.stem], prefix) for path in figures]
    parts = {
        "name": name,
        "origin": origin,
        "answer": answer(summary),
        "sections": sections(summary),
        "terms": terms(summary, " ".join(picture.caption for picture in pictures if not picture.note)),
        "pictures": pictures,
        "sheets": [sheet for path in tables if (sheet := Sheet.read(path, "", prefix)).length],
    }
    return {"page": render("study.html.j2", study=parts), "section": render("section.html.j2", study=parts)}


def configured_pages(
    name: str,
    study: Result,
    figures: list[Path],
    tables: list[Path],
    settings: dict[str, Any],
    provenance: dict[str, Any],
) -> dict[str, str]:
    """Of an entry under `studies:`."""
    return pages(name, study, figures, tables, from_settings(settings, provenance))
