"""A project's report as one HTML file: its findings, claims, figures, tables and studies, and how to make it again."""

from pathlib import Path
from typing import Any

import yaml

from optscape.checks.ledger import RANKS
from optscape.report import findings
from optscape.report.exhibits import Picture, Sheet, download, frame
from optscape.report.rendering import render
from optscape.settings.catalogue import Caption, Captions, Paper
from optscape.settings.flattening import flattened

LEADING = 3
"""So many findings are on the first screen."""


def full_page(
    title: str,
    papers: list[Paper],
    captions: Captions,
    config: dict[str, Any],
    provenance: dict[str, Any],
    ledger: Path,
    checks: Path,
    figures: list[Path],
    tables: list[Path],
    studies: list[Path],
) -> str:
    """`figures` are PNGs, `tables` are CSVs, and `studies` are the sections that the studies wrote for this page."""
    settings = dict(flattened(config))
    entries = findings.read_entries(papers, frame(ledger.read_bytes(), str), frame(checks.read_bytes(), str))
    standings, found = findings.standings(papers, entries), findings.findings(list(entries.values()))
    counted = [entry for standing in standings for entry in standing.claims]
    others = [entry for verdict in ("undecided", "reproduced") for entry in counted if entry.verdict == verdict]
    described = {path: captions.figures.get(path.stem, Caption()) for path in figures}
    pictures = {path.stem: Picture.read(path, given.title, given.caption) for path, given in described.items()}
    drawn = [name for name, picture in pictures.items() if not picture.note]
    pictured = next((entry for entry in found + others if entry.claim.figure in drawn), None)
    return render(
        "report.html.j2",
        title=title,
        papers=papers,
        entries=list(entries.values()),
        standings=standings,
        tally=findings.counts(counted),
        tally_sentence=findings.tally_sentence,
        failures=findings.failures_sentence(found),
        leading=(found + others)[:LEADING],
        further={rank: [entry for entry in found[LEADING:] if entry.claim.rank == rank] for rank in RANKS},
        pictured=pictured,
        lead_picture=pictured.claim.figure if pictured else next(iter(drawn), None),
        pictures=pictures,
        settings={path.stem: _rests_on(given, captions.stated, settings) for path, given in described.items()},
        sheets=[Sheet.read(path, captions.tables.get(path.stem, "")) for path in tables],
        studies=[path.read_text(encoding="utf-8") for path in studies],
        downloads=[download(path, path.name, path.stem) for path in (ledger, checks)],
        provenance=provenance,
        seeds={key: value for key, value in settings.items() if key.endswith(("seed", "seeds"))},
        config=yaml.safe_dump(config, sort_keys=False, default_flow_style=None, allow_unicode=True),
    )


def _rests_on(figure: Caption, stated: dict[str, Any], settings: dict[str, Any]) -> list[tuple[str, Any, str]]:
    return [
        (key, value, origin(stated, key, value)) for key, value in settings.items() if key.startswith(figure.settings)
    ]


def origin(stated: dict[str, Any], key: str, value: Any) -> str:
    if key not in stated:
        return "chosen"
    return "stated" if value == stated[key] else f"changed; the paper states {stated[key]}"
