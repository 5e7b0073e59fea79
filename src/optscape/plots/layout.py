"""Fit a figure to its width: panels reflow, texts wrap, legends narrow, and the figure grows to hold them."""

import warnings
from contextlib import suppress
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from optscape.plots import legends, ticks
from optscape.plots.canvas import GREY, Canvas, is_narrow
from optscape.plots.legibility import overlapping, shown_texts, text_faults, tick_labels
from optscape.plots.reflow import reflow
from optscape.plots.venues import spare_computer_modern
from optscape.plots.wrapping import extent, tighten, wrap

PASSES = 8
MARGIN, LOWEST, LOW, TALL = 0.25, 4, 8.5, 14
"""In ems: the margin at the page's edge, and the heights of a panel (see `_height_needed`)."""


def lay_out(figure: Figure, title: str = "") -> None:
    """Fix the layout once, for all formats."""
    if not isinstance(figure.canvas, FigureCanvasAgg):
        FigureCanvasAgg(figure)  # It keeps one renderer for all measurements.
    _replace_empty_log_axes(figure)
    heading = figure.suptitle(title, parse_math=False) if title else None
    spare_computer_modern(figure)
    if not isinstance(figure.get_layout_engine(), ConstrainedLayoutEngine):
        figure.draw_without_rendering()
        if text_faults(figure):  # Else the author's own layout stays.
            with suppress(RuntimeError):  # A colour bar ties a figure to the layout that it was made under.
                figure.set_layout_engine("constrained")
    if isinstance(engine := figure.get_layout_engine(), ConstrainedLayoutEngine):
        _Fitting(figure, engine).run(extent(heading)[1] + figure.dpi / 12 if heading else 0)
    with mpl.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
    for axes in figure.axes:
        if axes.name == "rectilinear":
            ticks.thin_numbers(axes.xaxis)
            ticks.thin_numbers(axes.yaxis)


def _replace_empty_log_axes(figure: Figure) -> None:
    """A log axis that got no positive number could not be drawn."""
    for axes in figure.axes:
        if axes.get_xscale() == "log" and not axes.dataLim.x1 > 0:
            axes.set(xscale="linear", xlim=(0, 1), xticks=[])
        if axes.get_yscale() == "log" and not axes.dataLim.y1 > 0:
            axes.set(yscale="linear", ylim=(0, 1), yticks=[])
            axes.text(0.5, 0.5, "nothing to show", color=GREY, ha="center", transform=axes.transAxes)


class _Fitting:
    """Lengths are in pixels. A figure whose author chose its size in inches keeps its grid and its panels' shape."""

    def __init__(self, figure: Figure, engine: ConstrainedLayoutEngine) -> None:
        self.figure, self.engine = figure, engine
        self.em: float = mpl.rcParams["font.size"] * figure.dpi / 72
        self.room = figure.bbox.width - 2 * MARGIN * self.em
        self.is_free = isinstance(figure, Canvas) or list(figure.get_size_inches()) == mpl.rcParams["figure.figsize"]
        self.panels = [axes for axes in figure.axes if axes.get_subplotspec() and axes.get_visible()]
        self.first_height = self.least_height = figure.bbox.height
        self.unwrapped: dict[Text, tuple[str, float]] = {}
        self.moved: set[object] = set()
        self.reserved = 0.0

    def run(self, added: float) -> None:
        figure = self.figure
        added += sum(self._wrap_heading(text) for text in figure.texts)
        added += sum(legends.narrow(legend, self.room) for legend in figure.legends)
        self.least_height += added
        rows = reflow(figure, self.em) if self.is_free else 0
        if rows:
            self.engine.set(h_pad=0.55 * self.em / figure.dpi)  # A title then reads with the panel below it.
        for text in figure.findobj(Text) if is_narrow(figure) else ():
            tighten(text)
        self._resize(self.least_height + rows * LOW * self.em)
        for _ in range(PASSES if self.panels else 0):
            if not self._arrange():
                is_changed = self._move_legends()
                self._resize(figure.bbox.height * (1 if is_changed else 1.3))
                continue
            is_changed = self._move_legends() | self._lift_footer()
            is_changed |= any([self._fit_texts(axes) for axes in figure.axes])  # noqa: C419
            height = max(self.least_height, figure.bbox.height + self._shortfall())
            if not is_changed and -self.em < height - figure.bbox.height < self.em / 4:
                break
            self._resize(height)
        else:
            if not self._arrange():  # No height helps.
                self._resize(self.least_height)
        figure.set_layout_engine("none")
        with ticks.placed_once(figure):
            figure.draw_without_rendering()

    def _resize(self, height: float) -> None:
        height = self.first_height + round(height - self.first_height)  # The solver's last digits must not count.
        self.figure.set_figheight(height / self.figure.dpi)
        if self.reserved:
            self.engine.set(rect=(0, self.reserved / height, 1, 1 - self.reserved / height))

    def _arrange(self) -> bool:
        """Whether the labels leave any room for the panels."""
        with warnings.catch_warnings(), ticks.placed_once(self.figure):
            warnings.filterwarnings("error", "constrained_layout not applied|There are no gridspecs")
            try:
                self.engine.execute(self.figure)
            except UserWarning:
                return False
            for axes in self.figure.axes:
                axes.get_tightbbox(bbox_extra_artists=[])  # Labels follow their panel only when they are measured.
        return True

    def _wrap_heading(self, text: Text) -> float:
        if text.get_rotation() % 180:
            return 0.0
        anchor = text.get_transform().transform(text.get_unitless_position())[0] - MARGIN * self.em
        rooms = {"left": self.room - anchor, "right": anchor, "center": 2 * min(anchor, self.room - anchor)}
        return wrap(text, max(rooms[text.get_horizontalalignment()], self.room / 4))

    def _move_legends(self) -> bool:
        figure, before = self.figure, len(self.moved)
        for legend in figure.legends if len(figure.legends) == 1 else ():
            if legend not in self.moved and legends.crowds(legend, figure):
                self.moved.add(legend)
                self.least_height += legends.move_below_figure(legend, self.room)
        heights = [0.0]
        for axes in self.panels:
            if (
                (own := axes.get_legend())
                and own.get_visible()
                and own not in self.moved
                and legends.outgrows(own, axes)
            ):
                self.moved.add(own)
                columns = axes.get_gridspec().ncols  # type: ignore[union-attr]
                heights.append(legends.move_below_panel(own, axes, figure, self.room / columns - 4 * self.em))
        self.least_height += max(heights)
        return len(self.moved) > before

    def _lift_footer(self) -> bool:
        """matplotlib puts a common horizontal label in the very place of a legend below."""
        figure = self.figure
        for label in (text for text in figure.texts if text.get_text() == figure.get_supxlabel()):
            for box in (legend.get_window_extent() for legend in figure.legends):
                if not self.reserved and box.overlaps(label.get_window_extent()):
                    self._raise(label, box.height)
                    self.reserved = extent(label)[1] + self.em / 2
                    self.least_height += self.reserved
                    return True
        return False

    def _raise(self, text: Text, distance: float) -> None:
        shift = ScaledTranslation(0, distance / self.figure.dpi, self.figure.dpi_scale_trans)
        text.set_transform(text.get_transform() + shift)

    def _fit_texts(self, axes: Axes) -> bool:
        """Whether a text now needs other room than the layout gave it."""
        shown, (left, right) = set(shown_texts(axes)), self._span(axes)
        titles = [each for each in axes.get_children() if isinstance(each, Text) and each not in axes.texts]
        changes = [self._fit(text, axes, right - left, left) for text in (*titles, axes.xaxis.label) if text in shown]
        if axes.yaxis.label in shown and axes.yaxis.label.get_rotation() % 180 == 90:
            changes.append(
                self._fit(axes.yaxis.label, axes, max(axes.bbox.height, self._height_needed(axes)) + self.em)
            )
        changes += [self._lift(title, axes) for title in titles if title in shown]
        return ticks.turn_names(axes.xaxis) | any(changes)

    def _lift(self, title: Text, axes: Axes) -> bool:
        """A title that is wider than its panel may reach the topmost number beside it."""
        is_wide = title.get_window_extent().x0 < axes.bbox.x0
        if not is_wide or not any(title in pair for pair in overlapping([title, *tick_labels(axes.yaxis)], gap=0)):
            return False
        self._raise(title, self.em / 3)
        return True

    def _fit(self, text: Text, axes: Axes, room: float, left: float | None = None) -> bool:
        """Wrap the text as its author wrote it, and slide it sideways into the room that starts at `left`."""
        before = extent(text)[1]
        words, x = self.unwrapped.setdefault(text, (text.get_text(), text.get_position()[0]))
        text.set(text=words, x=x if left is not None else text.get_position()[0])
        wrap(text, max(room, 4 * self.em))
        if left is not None:
            box = text.get_window_extent()
            text.set_x(x + (max(left - box.x0, 0) + min(left + room - box.x1, 0)) / axes.bbox.width)
        return abs(extent(text)[1] - before) > self.em / 4

    def _span(self, axes: Axes) -> tuple[float, float]:
        """A panel's texts may reach halfway to its neighbours."""
        box, margin = axes.bbox, MARGIN * self.em
        row = [each.bbox for each in self.figure.axes if each.bbox.y0 < box.y1 and box.y0 < each.bbox.y1]
        lefts = [(other.x1 + box.x0) / 2 + margin for other in row if other.x1 <= box.x0]
        rights = [(other.x0 + box.x1) / 2 - margin for other in row if other.x0 >= box.x1]
        return min(max([margin, *lefts]), box.x0), max(min([margin + self.room, *rights]), box.x1)

    def _cell(self, axes: Axes) -> tuple[float, float]:
        """A panel's width and height, before a fixed aspect ratio shrinks it."""
        box = axes.get_position(original=True).transformed(axes.figure.transSubfigure)
        return box.width, box.height

    def _height_needed(self, axes: Axes) -> float:
        """A free panel is no flatter than the golden ratio until it is TALL, or, the more rows there are, LOW."""
        rows = axes.get_gridspec().nrows if axes in self.panels else 1  # type: ignore[union-attr]
        width, needed = self._cell(axes)[0], LOWEST * self.em
        if self.is_free and axes.get_aspect() == "auto":
            needed = max(LOW * self.em, min(0.62 * width, TALL * self.em / rows**0.5))
        elif self.is_free:
            needed = min(width * axes.bbox.height / axes.bbox.width, TALL * self.em / rows**0.25)
        if ticks.has_names(axes.yaxis):
            needed = max(needed, 1.25 * sum(label.get_window_extent().height for label in tick_labels(axes.yaxis)))
        return needed

    def _shortfall(self) -> float:
        """The height to add for the panel that lacks the most. A row that is meant to be lower may stay so."""
        lacks: list[float] = []
        for axes in self.panels:
            spec = axes.get_subplotspec()
            assert spec
            ratios: Any = spec.get_gridspec().get_height_ratios()
            unit = self._cell(axes)[1] / sum(ratios[row] for row in spec.rowspan)
            label = extent(axes.yaxis.label)[0] - self.em if axes.yaxis.label.get_visible() else 0
            if axes.axison:
                lacks.append((max(self._height_needed(axes), label) / max(ratios) - unit) * sum(ratios))
        return max(lacks, default=-self.figure.bbox.height)
