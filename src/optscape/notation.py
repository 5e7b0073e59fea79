"""Numbers and lists as people read them, in figures, tables and the report."""

from optscape.arrays import Array


def math_number(value: float, digits: int = 3) -> str:
    """A number for use inside $…$, in matplotlib or LaTeX."""
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    if not exponent:
        return mantissa.replace("inf", r"\infty")
    return ("" if mantissa == "1" else mantissa + r"\times ") + f"10^{{{int(exponent)}}}"


def point_text(point: Array) -> str:
    """A point's first few coordinates."""
    return "(" + ", ".join(f"{x:.4g}" for x in point[:6]) + (", …)" if len(point) > 6 else ")")


def listed(words: list[str], last: str = "and") -> str:
    """
    >>> listed(["a", "b", "c"])
    'a, b and c'
    """
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
