"""What a paper says of itself: claims.toml, and captions.toml if it has one."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import model_validator

from optscape.errors import InputError, nearest
from optscape.settings.base import Section
from optscape.settings.validation import validate


class Claim(Section):
    """One entry of claims.toml. docs/papers.md describes the keys."""

    claim: str
    place: str = ""
    expected: str = ""
    remark: str = ""
    figure: str = ""
    heading: str = ""

    variants: bool = False
    example: bool = False
    role: Literal["claim", "question", "assumption"] = "claim"
    cause: str = ""

    rank: Literal["result", "constant", "misprint"] = "result"
    central: bool = False
    finding: str = ""
    stands: str = ""
    correction: str = ""
    printed: str = ""
    corrected: str = ""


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

    @model_validator(mode="after")
    def _causes_exist(self) -> Self:
        causes = [name for name, claim in self.claims.items() if not claim.cause]
        for name, claim in self.claims.items():
            if claim.cause and claim.cause not in causes:
                raise ValueError(
                    f"the cause of {name!r} must be a claim that has no cause itself, "
                    f"not {claim.cause!r}{nearest(claim.cause, causes)}"
                )
        return self

    def full_id(self, name: str) -> str:
        return f"{self.id}.{name}" if self.id else name

    @property
    def by_id(self) -> dict[str, Claim]:
        return {self.full_id(name): claim for name, claim in self.claims.items()}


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
