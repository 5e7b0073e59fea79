"""Formulas as outlines in the colour of the text, so that a page needs no font or script, in either theme."""

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath

UNITS, SIZE = 200, 1.15
"""A formula is traced at so many whole units to the em, and shown at so many times the size of the text."""
_COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C", Path.CLOSEPOLY: "Z"}


def typeset(formula: str) -> Markup:
    """TeX that matplotlib does not know is shown as it was written."""
    try:
        with matplotlib.style.context(["default", {"mathtext.fontset": "stix"}]):
            path = TextPath((0, 0), "$" + formula.replace(r"\frac", r"\dfrac") + "$", prop=FontProperties(size=UNITS))
    except ValueError:
        path = None
    if path is None or not len(path.vertices):
        return Markup("<code>{}</code>").format(formula)
    left, bottom, right, top = np.round(path.get_extents().padded(4).extents).astype(int)
    outline = "".join(
        _COMMANDS[code] + " ".join(f"{x:.0f} {-y:.0f}" for x, y in points.reshape(-1, 2)) * int(code != Path.CLOSEPOLY)
        for points, code in path.iter_segments(simplify=False)
    )
    return Markup(
        '<svg class="formula" role="img" aria-label="{}" viewBox="{} {} {} {}" style="width:{:.2f}em">'
        '<path d="{}"/></svg>'
    ).format(formula, left, -top, right - left, top - bottom, SIZE * (right - left) / UNITS, outline)
