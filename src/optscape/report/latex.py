"""Tables in booktabs LaTeX."""

import math
import numbers
import textwrap
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from optscape.errors import InputError, nearest
from optscape.notation import math_number

GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_SYMBOLS = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", GREEK.split(), strict=True))
_SYMBOLS |= {"≤": "le", "≥": "ge", "≠": "ne", "≈": "approx", "∞": "infty", "ℓ": "ell", "∇": "nabla", "√": "surd"}
_SYMBOLS |= {"ϵ": "epsilon", "ϕ": "phi", "ϑ": "vartheta", "ς": "varsigma", "‖": "|", "∈": "in", "∂": "partial"}
"""pdfLaTeX knows accented letters, but not these."""
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "\n": " "}
    | {'"': r"\texttt{\char34}", "*": "{*}", "`": "{`}"}
    | {letter: f"$\\{name}$" for letter, name in _SYMBOLS.items()}
    | {"−": "$-$"}
    | {raised: f"$^{{{plain}}}$" for raised, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-", strict=True)}
    | {lowered: f"$_{digit}$" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")}
)


class Table(NamedTuple):
    """`data` goes to CSV whole. LaTeX shows the columns in `headings`, or all, then `formulas` as a second tabular.

    The headings are LaTeX, and so are the formulas. The data's own text is escaped, and its numbers have so many
    significant `digits`.
    """

    data: pd.DataFrame
    headings: dict[Any, str] | None = None
    formulas: tuple[tuple[str, ...], ...] = ()
    digits: int = 4


def to_latex(table: Table, title: str = "") -> str:
    headings = table.headings or {name: escaped(str(name)) for name in table.data.columns}
    for name in headings.keys() - set(table.data.columns):
        raise InputError(f"the table has no column {name!r}{nearest(name, map(str, table.data.columns))}")
    shown = table.data[list(headings)]
    alignment = "".join("r" if pd.api.types.is_numeric_dtype(column) else "l" for _, column in shown.items())
    rows = [[typeset(value, table.digits) for value in row] for row in shown.itertuples(index=False)]
    blocks = [_tabular(alignment, list(headings.values()), rows, title)]
    if table.formulas:
        head, *body = map(list, table.formulas)
        blocks.append(_tabular("l" * len(head), head, body))
    return "% Needs \\usepackage{booktabs}.\n" + "\n\\medskip\n\n".join(blocks)


def _tabular(alignment: str, head: list[str], rows: list[list[str]], title: str = "") -> str:
    head_line, *lines = (" & ".join(row) + r" \\" for row in [head, *rows])
    above = [rf"\multicolumn{{{len(head)}}}{{l}}{{{typeset(line)}}} \\" for line in textwrap.wrap(title, 60)]
    parts = [rf"\begin{{tabular}}{{{alignment}}}", *above, r"\toprule", head_line, r"\midrule", *lines, r"\bottomrule"]
    return "\n".join([*parts, r"\end{tabular}", ""])


def typeset(value: Any, digits: int = 4) -> str:
    if isinstance(value, bool | np.bool):
        return "yes" if value else "no"
    if isinstance(value, numbers.Integral) or (isinstance(value, float) and value.is_integer() and abs(value) < 1e6):
        return f"${int(value)}$"
    if isinstance(value, float | np.floating):
        return "--" if math.isnan(value) else f"${math_number(float(value), digits)}$"
    return "--" if value is None or value is pd.NA else escaped(str(value))


def escaped(text: str) -> str:
    return text.translate(_ESCAPES).replace("--", "-{}-")
