"""A style's page width and type: a venue's, as tueplots records them, under what the style sets itself."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.text import Text
from tueplots import figsizes, fonts, fontsizes  # type: ignore[import-untyped]

from optscape.plots.wrapping import MATHEMATICS
from optscape.settings.style import Style

Settings = Callable[[], dict[str, Any]]
FULL_WIDTH, COLUMN_WIDTH, FONT_SIZE = 6.75, 3.25, 9.0
"""Without a venue, in inches and points."""
TIMES, COMPUTER_MODERN, SANS = "STIXGeneral", "cmr10", "DejaVu Sans"
"""All three ship with matplotlib, so a figure has the same bytes on any machine."""


class Venue(NamedTuple):
    full: Settings
    column: Settings
    font_sizes: Settings
    fonts: Settings


VENUES = {
    "icml": Venue(figsizes.icml2024_full, figsizes.icml2024_half, fontsizes.icml2024, fonts.icml2024),
    "aistats": Venue(
        figsizes.aistats2025_full, figsizes.aistats2025_half, fontsizes.aistats2025, fonts.aistats2025_tex
    ),
    # These have one column, which is as wide as the text.
    "neurips": Venue(figsizes.neurips2024, figsizes.neurips2024, fontsizes.neurips2024, fonts.neurips2024),
    "iclr": Venue(figsizes.iclr2024, figsizes.iclr2024, fontsizes.iclr2024, fonts.iclr2024),
    "jmlr": Venue(figsizes.jmlr2001, figsizes.jmlr2001, fontsizes.jmlr2001, fonts.jmlr2001_tex),
}


def page_width(style: Style) -> float:
    """In inches."""
    if not isinstance(style.width, str):
        return style.width
    if venue := VENUES.get(str(style.venue)):
        return float(getattr(venue, style.width)()["figure.figsize"][0])
    return FULL_WIDTH if style.width == "full" else COLUMN_WIDTH


def typography(style: Style) -> dict[str, Any]:
    """matplotlib's settings for fonts and their sizes."""
    venue, size = VENUES.get(str(style.venue)), style.font_size or FONT_SIZE
    sizes = {
        "font.size": size,
        "axes.titlesize": "medium",
        "legend.fontsize": size - 0.5,
        "xtick.labelsize": "small",
        "ytick.labelsize": "small",
    }
    if style.font == "sans":
        family, mathematics = [SANS], "dejavusans"
    elif venue is None:
        family, mathematics = [TIMES, SANS], "stix"
    else:
        is_times = "Times" in venue.fonts().get("font.serif", ())
        family, mathematics = [TIMES, SANS] if is_times else [COMPUTER_MODERN, TIMES, SANS], "cm"
    if venue and style.font_size is None:
        sizes = venue.font_sizes()
    return {**sizes, "font.family": family, "mathtext.fontset": mathematics}


def spare_computer_modern(artist: Artist) -> None:
    """Set in Times what matplotlib's Computer Modern would get wrong: it prints < as ¡, and has no bold or italics."""
    if mpl.rcParams["font.family"][0] != COMPUTER_MODERN:
        return
    for axis in artist.findobj(Axis):
        axis.get_ticklabels()  # Until then they are empty.
    for text in artist.findobj(Text):
        if text.get_fontfamily()[0] == COMPUTER_MODERN and not _suits_computer_modern(text):
            text.set_fontfamily([TIMES, SANS])


def _suits_computer_modern(text: Text) -> bool:
    whole = text.get_text()
    words = re.sub(MATHEMATICS, "", whole) if text.get_parse_math() else whole
    is_roman = text.get_fontweight() in ("normal", 400) and text.get_fontstyle() == "normal"
    has_signs = words == whole or words.isascii()  # Beside a formula, no other font fills in for a missing sign.
    return is_roman and has_signs and not re.search(r'[<>_{}|"^~]|\\(?!\$)', words)
