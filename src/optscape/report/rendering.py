"""Fill a page's template. All that a user wrote stays text."""

import base64
import re
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from optscape.report.formulas import typeset

_BREAKABLE_NUMBER = re.compile(
    r"((?:(?<![\w.])[-−])?\d[\d.]*e[-+]\d+|(?<![\w.)])[-−]\d[\d.]*|\b[A-Z][a-z]{4,} \d{1,3}\b(?!\.?\d|e[-+]))"
)
"""A browser may end a line after a hyphen, which would part a number from its sign or its exponent.

Nor should "Lemma 4" be parted.
"""


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> Environment:
    """Pages share templates, and each is compiled once."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"embedded": _embedded, "typeset": typeset, "cell": cell, "prose": _prose, "anchor": _anchor}
    return environment


def cell(value: Any) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(cell, value)) + "]"
    return f"{value:.5g}" if isinstance(value, float) else str(value)


def _embedded(content: bytes, media: str) -> Markup:
    return Markup("data:{};base64,{}").format(media, Markup(base64.b64encode(content).decode()))


def _prose(text: str) -> Markup:
    parts = _BREAKABLE_NUMBER.split(str(text))
    return Markup().join(
        Markup('<span class="number">{}</span>').format(part) if place % 2 else part for place, part in enumerate(parts)
    )


def _anchor(name: str, kind: str) -> str:
    """An id for the page. The kind keeps a claim apart from a figure of the same name."""
    return f"{kind}-{quote(name, safe='')}"
