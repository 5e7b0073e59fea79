"""A study's summary as text for the terminal."""

import re
import shutil
import textwrap
from typing import Any

from optscape.studies.summary import Line, answer, sections, terms

GLUE = "\0"
"""Stands for a space at which no line may break."""


def summary_text(summary: dict[str, Any], closing: dict[str, list[Line]]) -> str:
    """The answer, the details and the terms are wrapped. The `closing` lines are not, so that they can be copied."""
    width = min(shutil.get_terminal_size((120, 0)).columns, 120)
    blocks = ["\n\n".join(_wrapped(paragraph, width) for paragraph in answer(summary))]
    wrapped = sections(summary) | {"Terms": list(terms(summary).items())}
    blocks += [_block(heading, lines, width) for heading, lines in wrapped.items() if lines]
    blocks += [_block(heading, lines, None) for heading, lines in closing.items() if lines]
    return "\n\n".join(blocks)


def _block(heading: str, lines: list[Line], width: int | None) -> str:
    column = max(len(label) for label, _ in lines)
    rows = ((f"  {label:<{column}}  ", text) for label, text in lines)
    return "\n".join([heading, *(_wrapped(text, width, label) if width else label + text for label, text in rows)])


def _wrapped(text: str, width: int, label: str = "") -> str:
    glued = re.sub(r" ([=−]) ", rf"{GLUE}\1{GLUE}", text)
    wrapper = textwrap.TextWrapper(
        max(width, len(label) + 30), label, " " * len(label), break_long_words=False, break_on_hyphens=False
    )
    return wrapper.fill(glued).replace(GLUE, " ") or label
