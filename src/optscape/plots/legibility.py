"""Find the texts of a drawn figure that overlap or are cut off."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.spines import Spine
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Affine2D, BboxBase

from optscape.errors import OptscapeWarning
from optscape.plots.wrapping import extent

BLANK = 0.08
"""A text's box has about this much room around its ink, as a share of the font's size."""


class LayoutWarning(OptscapeWarning):
    """A figure has text that overlaps or is cut off."""


class Fault(NamedTuple):
    """A text that overlaps `other`, or, without one, is cut off."""

    text: str
    other: str | None = None

    def __str__(self) -> str:
        text, other = (" ".join(each.split()) for each in (self.text, self.other or ""))
        return f'"{text}" overlaps "{other}"' if other else f'"{text}" is cut off'


def text_faults(figure: Figure) -> list[Fault]:
    """The texts that overlap, leave the page or are clipped, as the figure was last drawn."""
    texts = list(shown_texts(figure))
    cut = [Fault(text.get_text()) for text in texts if _is_cut(text, figure.bbox)]
    return cut + [Fault(first.get_text(), second.get_text()) for first, second in overlapping(texts)]


def warn_of_faults(figure: Figure, name: str) -> None:
    if faults := text_faults(figure):
        more = f"; and {len(faults) - 5} more" if len(faults) > 5 else ""
        message = f"unreadable text in {name} at a width of {figure.get_figwidth():g} inches: "
        warnings.warn(message + "; ".join(map(str, faults[:5])) + more, LayoutWarning, stacklevel=2)


def shown_texts(artist: Artist) -> Iterator[Text]:
    """The texts that drawing the artist prints."""
    if not artist.get_visible():
        return
    if isinstance(artist, Text):
        if artist.get_text().strip() and _is_placed(artist):
            yield artist
        return
    children = artist.get_children()
    if isinstance(artist, Axis):
        children = [artist.label, artist.offsetText, *tick_labels(artist), *tick_labels(artist, minor=True)]
    elif isinstance(artist, Axes) and not artist.axison and artist.name != "3d":
        children = [child for child in children if not isinstance(child, Axis | Spine)]
    for child in children:
        yield from shown_texts(child)


def tick_labels(axis: Axis, minor: bool = False) -> list[Text]:
    """Those that are printed. An axis also keeps labels for ticks beyond its limits."""
    scale = axis.get_transform()
    low, high = sorted(scale.transform(axis.get_view_interval()).flat)
    slack = 1e-10 * (high - low)
    return [
        text
        for tick in (axis.get_minor_ticks() if minor else axis.get_major_ticks())
        if tick.get_visible()
        for text in (*shown_texts(tick.label1), *shown_texts(tick.label2))
        if low - slack <= scale.transform(np.array([tick.get_loc()])).item() <= high + slack
    ]


def overlapping(texts: list[Text], gap: float = -BLANK) -> Iterator[tuple[Text, Text]]:
    """The pairs that touch once each has grown on all sides by `gap` times its font's size."""
    outlines = [_outline(text, gap) for text in texts]
    corners = np.reshape([outline.vertices for outline in outlines], (-1, 5, 2))
    low, high = corners.min(axis=1), corners.max(axis=1)
    near = ((low[:, None] < high) & (high[:, None] > low)).all(axis=2)
    for first, second in np.argwhere(np.triu(near, 1)):
        if outlines[first].intersects_path(outlines[second]):
            yield texts[first], texts[second]


def _outline(text: Text, gap: float) -> Path:
    figure = text.get_figure(root=True)
    assert figure
    size = np.add(extent(text), 2 * gap * float(text.get_fontsize()) * figure.dpi / 72)
    centre = Text.get_window_extent(text).get_points().mean(axis=0)
    placing = Affine2D().translate(-0.5, -0.5).scale(*size).rotate_deg(text.get_rotation()).translate(*centre)
    return Path.unit_rectangle().transformed(placing)


def _is_cut(text: Text, page: BboxBase) -> bool:
    corners = np.asarray(_outline(text, -BLANK).vertices)
    clip = text.get_clip_box() if text.get_clip_on() else None
    return any(((corners < box.min) | (corners > box.max)).any() for box in (page, clip or page))


def _is_placed(text: Text) -> bool:
    """matplotlib leaves out a text at NaN, and an annotation of a point beyond the limits."""
    if isinstance(text, Annotation) and not text._check_xy():  # type: ignore[attr-defined]
        return False
    return bool(np.isfinite(text.get_transform().transform(text.get_unitless_position())).all())
