"""Tables of coloured cells as a figure. Cells wrap, and columns that do not fit continue below."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text

from optscape.arrays import Array
from optscape.plots.canvas import blank, is_narrow
from optscape.plots.venues import spare_computer_modern
from optscape.plots.wrapping import extent, longest_word, tighten, wrap

SMALLEST = 6
"""In points."""


class Table(NamedTuple):
    """`key` says what the rows' labels list. `cells` has a text and a colour by row and column, where there is one."""

    title: str
    key: str
    rows: list[str]
    columns: list[str]
    cells: dict[tuple[int, int], tuple[str, str]]


def draw_tables(tables: list[Table]) -> Figure:
    """One below another, with room for a line of legend. The first row of each is in italics."""
    sheet = _Sheet(tables)
    for table in tables:
        sheet.draw(table)
    sheet.axes.set(xlim=(0, sheet.width), ylim=(sheet.y, 0))
    sheet.figure.set_figheight((sheet.y + 3 * sheet.em) / sheet.figure.dpi)
    return sheet.figure


class _Sheet:
    """Lengths are in pixels, and `y` runs down the page."""

    def __init__(self, tables: list[Table]) -> None:
        self.figure, self.axes = blank()
        font_size = mpl.rcParams["font.size"]
        self.em, self.y = font_size * self.figure.dpi / 72, 0.0
        self.width = self.figure.bbox.width - self.figure.dpi / 12  # Less the layout's margins.
        self.key_size = max(0.7 * font_size, min(SMALLEST, font_size))
        self.size = self.key_size if is_narrow(self.figure) else max(0.833 * font_size, self.key_size)
        self.title_size = 1.2 * self.size
        self.pad = 0.45 * self.size * self.figure.dpi / 72
        labels = [self._text(row) for table in tables for row in table.rows]
        corners = [text for table in tables for text in self._corner(table)]
        widest_label, widest_corner = (max(extent(text)[0] for text in texts) for texts in (labels, corners))
        self.margin = max(min(widest_label, 0.36 * self.width), min(widest_corner, 0.25 * self.width)) + 1.5 * self.pad

    def draw(self, table: Table) -> None:
        headings = [self._text(column) for column in table.columns]
        cells = {place: self._text(words) for place, (words, _) in table.cells.items()}
        columns = [[heading] for heading in headings]
        for (_, column), text in cells.items():
            columns[column].append(text)
        for shown, widths in self._parts(columns):
            lefts = dict(zip(shown, self.margin + np.cumsum(widths) - widths, strict=True))
            spans = {column: (lefts[column], width) for column, width in zip(shown, widths, strict=True)}
            self._head(table, {headings[column]: span for column, span in spans.items()})
            for row, name in enumerate(table.rows):
                if present := [column for column in shown if (row, column) in cells]:
                    label = self._text(name, style="normal" if row else "italic")
                    self._row(label, {cells[row, each]: (*spans[each], table.cells[row, each][1]) for each in present})

    def _parts(self, columns: list[list[Text]]) -> Iterator[tuple[Array, Array]]:
        """The columns that stand side by side, and their widths."""
        whole, least = (
            np.array([max(map(length, texts)) + self.pad for texts in columns])
            for length in (lambda text: extent(text)[0], longest_word)
        )
        room, every = self.width - self.margin, range(len(columns))
        for count in range(1, len(columns) + 1):
            parts = np.array_split(every, count)
            if all(least[part].sum() <= room for part in parts):
                break
        for part in parts:
            low, high = (whole, room) if whole[part].sum() <= room else (least, whole[part])
            levels = np.clip(np.linspace(0, room, 500)[:, None], low[part], high)  # As equal as those limits allow.
            widths = levels[np.abs(levels.sum(axis=1) - room).argmin()]
            yield part, widths * room / widths.sum()

    def _head(self, table: Table, headings: dict[Text, tuple[float, float]]) -> None:
        corner = self._corner(table)
        depths = [self._wrapped(text, self.margin - self.pad) + self.pad / 2 for text in corner]
        tallest = max(self._wrapped(text, width - self.pad + 1) for text, (_, width) in headings.items())
        self.y += max(sum(depths), tallest + self.pad) + 2 * self.pad * bool(self.y)
        for text, above in zip(corner, (sum(depths[1:]), 0), strict=True):
            self._place(text, self.margin - self.pad, self.y - above - self.pad / 2, "right", "bottom")
        for text, (left, width) in headings.items():
            self._place(text, left + width / 2, self.y - self.pad / 2, "center", "bottom")

    def _row(self, label: Text, cells: dict[Text, tuple[float, float, str]]) -> None:
        depths = [self._wrapped(text, width - self.pad + 1) for text, (_, width, _) in cells.items()]
        height = max(self._wrapped(label, self.margin - self.pad), *depths) + 1.1 * self.pad
        self._place(label, self.margin - self.pad, self.y + height / 2, "right", "center")
        for text, (left, width, colour) in cells.items():
            cell = Rectangle((left, self.y), width, height, facecolor=colour, edgecolor="white", in_layout=False)
            self.axes.add_artist(cell)
            self._place(text, left + width / 2, self.y + height / 2, "center", "center")
        self.y += height

    def _corner(self, table: Table) -> list[Text]:
        return [self._text(table.title, size=self.title_size, weight="bold"), self._text(table.key, size=self.key_size)]

    def _text(self, words: str, **font: Any) -> Text:
        text = Text(0, 0, words, figure=self.figure, in_layout=False, **{"size": self.size, **font})
        tighten(text)
        spare_computer_modern(text)
        return text

    def _wrapped(self, text: Text, room: float) -> float:
        wrap(text, room)
        return extent(text)[1]

    def _place(self, text: Text, x: float, y: float, across: str, down: str) -> None:
        self.axes.add_artist(text).set(position=(x, y), ha=across, va=down, clip_on=False)
