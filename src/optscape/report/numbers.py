"""Named numbers as LaTeX macros, so that no number in a manuscript is typed by hand."""

import math
import re
from pathlib import Path
from typing import Any

import pandas as pd

from optscape.checks.ledger import tally
from optscape.errors import InputError
from optscape.report.latex import GREEK, escaped, typeset

_DIGITS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
_TAKEN = f"{GREEK} epsilon L max min dim log exp sum time value ref label count verdict".split()
"""The likeliest clashes. LaTeX reports any other."""
_VERDICT = (
    r"\newcommand{\verdict}[1]{\ifcsname verdict:\detokenize{#1}\endcsname\csname verdict:\detokenize{#1}\endcsname"
    r"\else\PackageError{optscape}{There is no claim \detokenize{#1}}{}\fi}"
)


def macros(numbers: list[dict[str, Any]], claims: Path) -> str:
    r"""`final_gap` becomes ``\finalGap``. The counts of verdicts are added, and ``\verdict{ID}`` gives a claim's."""
    ledger = pd.read_csv(claims, dtype=str, keep_default_na=False)
    counts = {f"claims_{verdict}": count for verdict, count in tally(ledger).items()}
    return "\n".join(
        [
            "% Computed by optscape. A build writes this file again.",
            *definitions([*numbers, {"claims_total": sum(counts.values()), **counts}]),
            _VERDICT,
            *(
                rf"\expandafter\def\csname verdict:\detokenize{{{row.id}}}\endcsname{{{row.verdict}}}"
                for row in ledger.itertuples()
            ),
            "",
        ]
    )


def definitions(numbers: list[dict[str, Any]]) -> list[str]:
    defined: dict[str, str] = {}
    for named in numbers:
        if not isinstance(named, dict):
            raise InputError("named numbers must be a dictionary of numbers or text by name")
        for name, value in named.items():
            if (macro := _macro(name)) in defined:
                raise InputError(f"two numbers would both be the macro \\{macro}; rename {name!r}")
            if macro in _TAKEN:
                raise InputError(f"LaTeX has a \\{macro} of its own; give the number {name!r} a longer name")
            defined[macro] = _text(name, value)
    return [rf"\newcommand{{\{macro}}}{{{text}}}" for macro, text in defined.items()]


def _macro(name: str) -> str:
    """LaTeX's names have letters only."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_ .-]*", name):
        raise InputError(f"the number {name!r} needs a name of Latin letters, digits and _, with a letter first")
    first, *others = re.findall(r"[A-Za-z]+|\d", name)
    return str(first) + "".join(
        _DIGITS[int(part)] if part.isdecimal() else part[0].upper() + part[1:] for part in others
    )


def _text(name: str, value: object) -> str:
    if isinstance(value, str):
        return escaped(value)
    if not isinstance(value, int | float) or math.isnan(value):
        raise InputError(f"the number {name!r} is {value!r}; it must be a number, or text such as f'{{x:.1%}}'")
    text = typeset(value, digits=3).strip("$")
    if isinstance(value, bool):
        return text
    return (
        rf"\ensuremath{{{{{text}}}}}" if r"\times" in text else rf"\ensuremath{{{text}}}"
    )  # Braces keep it on one line.
