"""One self-contained HTML page: verdicts, corrections, figures, studies and provenance."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from optscape.checks.ledger import VERDICTS
from optscape.report.rendering import figure_contents, frame, render, table_contents
from optscape.settings.catalogue import Caption, Captions, Paper


def full_page(
    title: str,
    papers: list[Paper],
    captions: Captions,
    config: dict[str, Any],
    versions: dict[str, str],
    ledger: Path,
    checks: Path,
    figures: list[Path],
    tables: list[Path],
    studies: list[Path],
) -> str:
    """`figures` are PNGs, `tables` are CSVs, and `studies` are the sections that the studies wrote for this page."""
    settings, verdicts = dict(flattened(config)), frame(ledger.read_bytes(), str).set_index("id", drop=False)
    by_claim = {name: rows.to_dict("records") for name, rows in frame(checks.read_bytes(), str).groupby("claim")}
    claims = [
        dict(claim) | dict(verdicts.loc[name]) | {"paper": paper, "checks": by_claim.get(name, [])}
        for paper in papers
        for name, claim in paper.by_id.items()
    ]
    shown = [
        {"name": path.stem, "files": figure_contents(path), **_described(path.stem, captions, settings)}
        for path in figures
    ]
    return render(
        "report.html.j2",
        title=title,
        papers=papers,
        claims=claims,
        verdicts=VERDICTS,
        figures=shown,
        tables={path.stem: (table_contents(path), captions.tables.get(path.stem, "")) for path in tables},
        studies=[path.read_text(encoding="utf-8") for path in studies],
        downloads={path.name: path.read_bytes() for path in (ledger, checks)},
        versions=versions,
        seeds={key: value for key, value in settings.items() if key.endswith(("seed", "seeds"))},
        config=yaml.safe_dump(config, sort_keys=False, default_flow_style=None, allow_unicode=True),
    )


def _described(figure: str, captions: Captions, settings: dict[str, Any]) -> dict[str, Any]:
    given = captions.figures.get(figure, Caption())
    return {
        "title": given.title or figure.replace("_", " ").capitalize(),
        "caption": given.caption,
        "settings": [
            (key, value, origin(captions.stated, key, value))
            for key, value in settings.items()
            if key.startswith(given.settings)
        ],
    }


def flattened(config: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in config.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def origin(stated: dict[str, Any], key: str, value: Any) -> str:
    if key not in stated:
        return "chosen"
    return "stated" if value == stated[key] else f"changed; the paper states {stated[key]}"
