"""Fill a page's template, with every picture, table and formula embedded."""

import base64
import io
from pathlib import Path
from typing import Any

import matplotlib.style
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser


def figure_contents(png: Path) -> dict[str, bytes]:
    return {"png": png.read_bytes(), "csv": (png.parent / "data" / f"{png.stem}.csv").read_bytes()}


def table_contents(csv: Path) -> dict[str, bytes]:
    return {"csv": csv.read_bytes(), "tex": csv.with_suffix(".tex").read_bytes()}


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "embedded": _embedded,
        "typeset": _typeset,
        "frame": frame,
        "cell": _cell,
    }
    return environment.get_template(template).render(**values)


def frame(csv: bytes, cells: type | None = None) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(csv), dtype=cells, keep_default_na=False, na_values=[""]).astype(object).fillna("")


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
