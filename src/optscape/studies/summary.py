"""A study's summary as labelled lines, and as JSON."""

from pkgutil import resolve_name
from typing import Any

from pydantic_core import to_json

from optscape.arrays import Result

Line = tuple[str, str]


def describe(summary: dict[str, Any]) -> list[Line]:
    lines = resolve_name(f"optscape.studies.{summary['kind']}.text:lines")(summary)
    return [*lines, *(("note", note) for note in summary["notes"])]


def summary_json(study: Result) -> str:
    """NaN and infinity, which JSON lacks, are null."""
    return to_json(study["summary"], indent=2, inf_nan_mode="null").decode() + "\n"
