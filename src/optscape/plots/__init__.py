"""The canvas that optscape's own figures use, for yours.

A rule's plot function runs inside the config's `style`, and returns a matplotlib figure, alone or in a `Drawing`.
"""

from optscape.plots.canvas import (
    Drawing,
    band,
    drawable,
    legend_below,
    literal,
    method_style,
    panels,
    series_style,
    shades,
)
from optscape.plots.legibility import LayoutWarning

__all__ = [
    "Drawing",
    "LayoutWarning",
    "band",
    "drawable",
    "legend_below",
    "literal",
    "method_style",
    "panels",
    "series_style",
    "shades",
]
