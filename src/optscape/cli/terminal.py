"""A study's summary as text for the terminal."""

import re
import shutil
import textwrap
from pathlib import Path
from typing import Any

from optscape.studies.origin import Origin
from optscape.studies.summary import Line, answer, sections, terms

GLUE = "\0"
"""Stands for a space at which no line may break."""


def summary_text(summary: dict[str, Any], origin: Origin, folder: Path | None) -> str:
    """The answer comes first. The command is never wrapped, so that it can be copied."""
    width, made = min(shutil.get_terminal_size((120, 0)).columns, 120), origin.provenance
    changes = ", with changes that were not committed" * made["modified"]
    study = [
        *origin.inputs,
        ("options", ", ".join(f"{key} = {value}" for key, value in origin.options)),
        ("versions", ", ".join(f"{name}{GLUE}{version}" for name, version in made["versions"].items() if version)),
        ("commit", made["commit"] + changes),
        ("command", made["command"].replace(" ", GLUE)),
        ("report", str(folder / "report.html").replace(" ", GLUE) if folder else ""),
    ]
    blocks = sections(summary) | {"Terms": list(terms(summary).items()), "This study": study}
    paragraphs = [_wrapped(paragraph, width) for paragraph in answer(summary)]
    return "\n\n".join([*paragraphs, *(_block(heading, lines, width) for heading, lines in blocks.items() if lines)])


def _block(heading: str, lines: list[Line], width: int) -> str:
    column = max(len(label) for label, _ in lines)
    return "\n".join([heading, *(_wrapped(text, width, f"  {label:<{column}}  ") for label, text in lines if text)])


def _wrapped(text: str, width: int, label: str = "") -> str:
    glued = re.sub(r" ([=−←+]) ", rf"{GLUE}\1{GLUE}", text)
    wrapper = textwrap.TextWrapper(
        max(width, len(label) + 30), label, " " * len(label), break_long_words=False, break_on_hyphens=False
    )
    return wrapper.fill(glued).replace(GLUE, " ")
