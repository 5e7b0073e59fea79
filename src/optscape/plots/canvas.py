"""What every figure shares: its style, one colour per method, and how numbers and names are written."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import matplotlib as mpl
import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from optscape.arrays import Array
from optscape.errors import InputError, nearest
from optscape.plots.venues import FULL_WIDTH, page_width, typography
from optscape.plots.wrapping import extent, wrap
from optscape.settings.style import Style

METHODS = {
    "gd": ("gradient descent", "C0"),
    "nesterov": ("Nesterov", "C1"),
    "agnes": ("AGNES", "C2"),
    "own": ("your optimiser", "C3"),
}
REGULARISERS = {
    "none": "no regulariser",
    "norm": r"$\lambda\,\|w\|$",
    "g": r"$\lambda\,G(w)$",
    "l2": r"$\lambda\,\|w\|^2/2$",
}
REGULARISER_COLOURS = {"none": "0.5", "norm": "C4", "g": "C3", "l2": "C5"}
OUTCOMES = {"holds": "holds", "violated": "is violated", "not_applicable": "does not apply"}
BOUND: dict[str, Any] = {"linestyle": "--", "linewidth": 0.9}
INK, GREY = "0.1", "0.5"
FURTHER_COLOURS = ["#000000", "#882255", "#DDCC77", "#B66DFF", "#225522", "#6600CC"]
"""They fill a palette up to twelve, and stay apart from Okabe and Ito's under each kind of colour blindness."""
LINE_STYLES = [
    *["-"] * 6,
    (0, (6, 1.5)),
    (0, (5, 1.2, 1, 1.2)),
    (0, (2.5, 0.8)),
    (0, (8, 1, 2.5, 1)),
    (0, (1, 1)),
    (0, (4, 1, 1, 1, 1, 1)),
]


class Drawing(NamedTuple):
    """A figure, and the numbers that it draws.

    Attributes:
        figure: It is saved as PDF, SVG and PNG.
        data: It is saved beside them as CSV.
    """

    figure: Figure
    data: pd.DataFrame


class Canvas(Figure):
    """A figure whose size the style chose, so that its panels may be rearranged."""


@contextmanager
def styled(style: Style) -> Iterator[None]:
    """Draw and save inside this context. It starts from matplotlib's defaults, so no matplotlibrc leaks in."""
    width = page_width(style)
    further = [colour for colour in FURTHER_COLOURS + Style().palette if colour not in map(str.upper, style.palette)]
    colours = [*style.palette, *further][: max(len(style.palette), len(LINE_STYLES))]
    settings = {
        "figure.figsize": (width, width * _default_height(width, rows=1)),
        "figure.constrained_layout.use": True,
        **typography(style),
        "axes.prop_cycle": mpl.cycler(color=colours),  # type: ignore[attr-defined]
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "axes.formatter.use_mathtext": True,
        "lines.linewidth": 1.1,
        "lines.markersize": 3.5,
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "legend.frameon": False,
        "text.hinting": "no_hinting",  # A text then has the width that was measured, in every format and at any dpi.
        "savefig.dpi": style.dpi,
        "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
        "svg.hashsalt": "optscape",
    }
    tighten = Figure.tight_layout

    def tighten_if_possible(figure: Figure, **padding: Any) -> None:
        with suppress(RuntimeError):  # A colour bar ties the figure to the style's own layout, which then serves.
            tighten(figure, **padding)

    Figure.tight_layout = tighten_if_possible  # type: ignore[method-assign,assignment]
    try:
        with matplotlib.style.context(["default", settings]):
            yield
    finally:
        Figure.tight_layout = tighten  # type: ignore[method-assign]


def panels(rows: int, columns: int, height: float | None = None, **options: Any) -> tuple[Figure, Any]:
    """A figure of the style's width, and its axes in an array of `rows` by `columns`.

    When the figure is saved, panels that would be too narrow move into more rows, and it grows to hold them.

    Args:
        rows: The number of rows of panels.
        columns: The number of panels in a row.
        height: The figure's least height, as a share of its width. By default it suits the number of rows.
        options: For `Figure.subplots`, such as ``sharey=True``.
    """
    width = mpl.rcParams["figure.figsize"][0]
    figure = Canvas((width, width * (_default_height(width, rows) if height is None else height)))
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def _default_height(width: float, rows: int) -> float:
    """Text does not shrink with the page, so a narrow figure is taller for its width."""
    return float((0.1 + 0.32 * rows) * max(FULL_WIDTH / width, 1) ** 0.7)


def is_narrow(figure: Figure) -> bool:
    """Whether it is about as wide as one of two columns, for the size of its text."""
    return bool(figure.get_figwidth() * 72 < 40 * mpl.rcParams["font.size"])


def share_ylabel(row: Iterable[Axes], label: str) -> None:
    """Label the first panel of a row, and the others too if they are rearranged."""
    for place, axes in enumerate(row):
        axes.set_ylabel(label, visible=place == 0)


def blank() -> tuple[Figure, Axes]:
    """A figure of the style's width, filled by one bare panel, for drawings that measure their own height."""
    figure = Figure((mpl.rcParams["figure.figsize"][0], 1))
    FigureCanvasAgg(figure)
    axes = figure.subplots()
    axes.set_axis_off()
    return figure, axes


def notice(text: str) -> Drawing:
    """What stands in for a figure that has nothing to show."""
    figure, axes = blank()
    words = axes.text(0.5, 0.5, literal(text), ha="center", va="center", in_layout=False)
    wrap(words, 0.9 * figure.bbox.width)
    figure.set_figheight(0.6 + extent(words)[1] / figure.dpi)
    return Drawing(figure, pd.DataFrame({"note": [text]}))


def legend_below(figure: Figure, columns: int = 7, extra: Iterable[Any] = ()) -> None:
    """One legend for all panels, outside them, so that it cannot cover data.

    Args:
        figure: Everything in it that has a label gets an entry, once for each label.
        columns: The most entries in a row. It takes fewer if they do not fit.
        extra: Further entries: labelled artists that are in no panel.
    """
    handles = [handle for axes in figure.axes for handle in axes.get_legend_handles_labels()[0]]
    by_label = {str(handle.get_label()): handle for handle in [*handles, *extra]}
    if by_label:
        spacing = {"columnspacing": 0.9, "handletextpad": 0.4} if is_narrow(figure) else {"columnspacing": 1.4}
        figure.legend(by_label.values(), by_label.keys(), loc="outside lower center", ncols=columns, **spacing)


def key(label: str, **line: Any) -> Line2D:
    """A legend entry that explains a line style."""
    return Line2D([], [], label=label, **{"color": INK, **line})


def method_style(method: str) -> dict[str, Any]:
    """The label and colour that one of optscape's methods has in every figure, as keyword arguments for `plot`.

    Args:
        method: ``gd``, ``nesterov``, ``agnes``, or ``own`` for a user's optimiser.
    """
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}{nearest(method, METHODS)}; series_style serves any other")
    label, colour = METHODS[method]
    return {"label": label, "color": colour}


def series_style(index: int) -> dict[str, Any]:
    """The colour and line style of one of up to twelve methods, as keyword arguments for `plot`.

    Each has a colour of its own. The first six lines are solid, and each of the others has its own dashes.

    Args:
        index: The method's place, from 0 to 11.
    """
    if index not in range(len(LINE_STYLES)):
        raise InputError(f"a figure keeps {len(LINE_STYLES)} series apart: index must be from 0 to 11, not {index!r}")
    return {"color": f"C{index}", "linestyle": LINE_STYLES[index]}


def shades(count: int) -> list[Any]:
    """Colours for an ordered family such as seeds or curvatures, apart from the methods' own.

    Args:
        count: How many colours, from dark to light.
    """
    return list(mpl.colormaps["viridis"](np.linspace(0.05, 0.88, count)))


def apart(count: int) -> list[Any]:
    """`shades` for a few curves. More than six shades look alike, so up to twelve curves get a colour each."""
    return [f"C{index}" for index in range(count)] if 6 < count <= len(LINE_STYLES) else shades(count)


def band(axes: Axes, x: Array, low: Array, high: Array, colour: Any) -> None:
    """An interval around a curve. It leaves the axes' limits to the curves.

    Args:
        axes: The panel to draw in.
        x: The curve's horizontal coordinates.
        low: The interval's lower end at each of them.
        high: Its upper end.
        colour: The curve's colour. The band is a pale shade of it.
    """
    limits = axes.dataLim.frozen()
    axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
    axes.dataLim = limits


def drawable(values: Array) -> Array:
    """Values for a log axis: zeros, overflows and near-overflows leave a gap.

    Args:
        values: Numbers of any shape. Those that are not between 0 and 1e200 become NaN.
    """
    values = np.asarray(values, float)
    return np.where((values > 0) & (values < 1e200), values, np.nan)


def signed_log(axes: Axes, values: Array) -> None:
    """A log scale for y, or a symmetric one if some values are negative."""
    values = np.asarray(values, float)
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if (values <= 0).any() and len(sizes):
        axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(max(sizes.min(), sizes.max() / 1e4))))
        axes.set_ylim(3 * np.nanmin(values), 3 * max(np.nanmax(values), sizes.min()))
    elif len(sizes):
        axes.set_yscale("log")


def literal(text: str) -> str:
    """A user's text, safe from being read as mathematics.

    Args:
        text: A title or label in which a dollar sign stands for itself.
    """
    return text.replace("$", r"\$")


def stacked(**tables: pd.DataFrame) -> pd.DataFrame:
    """The tables of several panels as one, with a `panel` column."""
    return pd.concat(tables, names=["panel"]).reset_index(level="panel")
