"""What a study says: its answer, its details and its terms.

Each kind's `text` module has `answer(summary)`, `sections(summary)` and `TERMS`. The page and the terminal show those.
"""

import re
from pkgutil import resolve_name
from typing import Any

from pydantic_core import to_json

from optscape.arrays import Result

Line = tuple[str, str]
"""A label and its text."""

NESTEROV_PAPER = {"Nesterov paper": "“Nesterov acceleration in benignly non-convex landscapes”."}
CURVATURE_PAPER = {
    "curvature paper": "“Characterization of Convex Objective Functions "
    "and Optimal Expected Convergence Rates for SGD”."
}


def answer(summary: dict[str, Any]) -> list[str]:
    """Which settings to use, on what evidence, and what could not be decided. Each item is a sentence or a few."""
    return list(_text(summary).answer(summary))


def sections(summary: dict[str, Any]) -> dict[str, list[Line]]:
    """Labelled lines under headings, and then the notes that the answer has not given already."""
    answered = " ".join(answer(summary))
    notes = [("note", note) for note in summary["notes"] if note not in answered]
    return {heading: lines for heading, lines in (_text(summary).sections(summary) | {"Notes": notes}).items() if lines}


def describe(summary: dict[str, Any]) -> list[Line]:
    """The answer and all sections, as one list."""
    details = [line for lines in sections(summary).values() for line in lines]
    return [*(("answer", sentence) for sentence in answer(summary)), *details]


def terms(summary: dict[str, Any], beside: str = "") -> dict[str, str]:
    """The kind's terms that this study uses, or the text `beside` it. A key such as "η, step size" has two forms."""
    said = " ".join([*sections(summary), *(" ".join(line) for line in describe(summary)), beside])
    return {
        term: meaning
        for term, meaning in _text(summary).TERMS.items()
        if any(re.search(rf"(?<!\w){re.escape(form)}s?(?!\w)", said, re.IGNORECASE) for form in term.split(", "))
    }


def captions(summary: dict[str, Any]) -> dict[str, str]:
    """Those of the figures that show something else than usual, if the kind's `text` has such a function."""
    return dict(getattr(_text(summary), "captions", lambda _: {})(summary))


def summary_json(study: Result) -> str:
    """NaN and infinity, which JSON lacks, are null."""
    return to_json(study["summary"], indent=2, inf_nan_mode="null").decode() + "\n"


def _text(summary: dict[str, Any]) -> Any:
    return resolve_name(f"optscape.studies.{summary['kind']}.text:")
