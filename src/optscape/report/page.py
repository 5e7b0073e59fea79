"""One self-contained HTML page: verdicts, corrections, figures, studies and provenance."""

import base64
import io
import tomllib
from pathlib import Path
from typing import Any

import matplotlib.style
import pandas as pd
import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser

from optscape.claims.ledger import VERDICTS, catalogue
from optscape.report.sections import describe
from optscape.report.stated import flattened, origin

HERE = Path(__file__).parent
Files = dict[str, bytes]
"""A figure's or a table's files by suffix."""


def full_page(
    config: dict[str, Any],
    versions: dict[str, str],
    ledger: bytes,
    checks: bytes,
    figures: dict[str, Files],
    tables: dict[str, Files],
    studies: dict[str, Any] | None = None,
) -> str:
    claims, settings = catalogue(), dict(flattened(config))
    by_claim = {name: rows.to_dict("records") for name, rows in _frame(checks).groupby("claim")}
    rows = [
        claims[row["id"]] | row | {"checks": by_claim.get(row["id"], [])} for row in _frame(ledger).to_dict("records")
    ]
    captions = _captions()
    shown = [
        {"name": name, **captions[name], "files": files}
        | {
            "settings": [
                (k, v, origin(k, v)) for k, v in settings.items() if k.startswith(tuple(captions[name]["settings"]))
            ]
        }
        for name, files in figures.items()
    ]
    return _render(
        "report.html.j2",
        claims=rows,
        verdicts=VERDICTS,
        figures=shown,
        tables=tables,
        captions=captions,
        studies=studies or {},
        downloads={"claims.csv": ledger, "checks.csv": checks},
        versions=versions,
        seeds={key: value for key, value in settings.items() if key.endswith(("seed", "seeds"))},
        config=yaml.safe_dump(config, sort_keys=False, default_flow_style=None, allow_unicode=True),
    )


def study_page(studies: dict[str, Any]) -> str:
    return _render("study.html.j2", studies=studies, captions=_captions())


def _captions() -> dict[str, Any]:
    return tomllib.loads((HERE / "captions.toml").read_text(encoding="utf-8"))


def _render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "embedded": _embedded,
        "typeset": _typeset,
        "frame": _frame,
        "describe": describe,
        "cell": _cell,
    }
    return environment.get_template(template).render(**values)


def _frame(csv: bytes) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(csv), keep_default_na=False, na_values=[""]).astype(object).fillna("")


def _embedded(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(_cell, value)) + "]"
    return f"{value:.5g}" if isinstance(value, float) else str(value)


def _typeset(formula: str) -> str:
    """A formula as outlines, so that the page needs no font or script."""
    buffer, text = io.BytesIO(), "$" + formula.replace(r"\frac", r"\dfrac") + "$"
    with matplotlib.style.context(["default", {"mathtext.fontset": "stix", "svg.hashsalt": "optscape"}]):
        font = FontProperties(size=13)
        width, height, depth, *_ = MathTextParser("path").parse(text, 72, font)
        figure = Figure(((width + 4) / 72, (height + 4) / 72))
        figure.text(2 / (width + 4), (depth + 2) / (height + 4), text, fontproperties=font)
        figure.savefig(buffer, format="svg", transparent=True, metadata={"Date": None})
    return _embedded(buffer.getvalue(), "image/svg+xml")
