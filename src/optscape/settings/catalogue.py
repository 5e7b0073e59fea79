"""What a paper says of itself: claims.toml, and captions.toml if it has one."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from optscape.errors import InputError
from optscape.settings.base import Section
from optscape.settings.validation import validate


class Claim(Section):
    """`expected` is the test of one check. `printed` and `corrected` are formulas, and `heading` is for a figure.

    With `variants`, the claim is judged over variants of the omitted settings and not over problems.
    """

    claim: str
    place: str = ""
    expected: str = ""
    figure: str = ""
    variants: bool = False
    correction: str = ""
    printed: str = ""
    corrected: str = ""
    heading: str = ""


class Caption(Section):
    """`settings` lists the config keys, or their beginnings, that a figure rests on."""

    title: str = ""
    caption: str = ""
    settings: tuple[str, ...] = ()


class Captions(Section):
    figures: dict[str, Caption] = {}
    tables: dict[str, str] = {}
    stated: dict[str, Any] = {}


class Paper(Section):
    """`name` is short for `title`. In a project of several papers, each claim's id starts with its paper's `id`."""

    title: str
    id: str = ""
    name: str = ""
    credit: str = ""
    claims: dict[str, Claim] = {}

    @property
    def by_id(self) -> dict[str, Claim]:
        return {f"{self.id}.{name}" if self.id else name: claim for name, claim in self.claims.items()}


def read_paper(folder: Path) -> tuple[Paper, Captions]:
    claims, captions = folder / "claims.toml", folder / "captions.toml"
    return (
        validate(Paper, _toml(claims), str(claims)),
        validate(Captions, _toml(captions) if captions.exists() else {}, str(captions)),
    )


def _toml(path: Path) -> dict[str, Any]:
    advice = "put text with a backslash in 'single quotes'"
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path}: {error}" + (f"; {advice}" if "escape" in str(error) else "")) from None
    if escape := re.search(r"(?<!\\)\\([btfr]\w*)", json.dumps(values, default=str)):
        raise InputError(f"{path}: \\{escape[1]} would be read as a control character; {advice}")
    return values
