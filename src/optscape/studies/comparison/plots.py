"""A comparison's figures. A method has one colour in all of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter

from optscape.arrays import Floats, Result
from optscape.plots.canvas import INK, Drawing, band, key, legend_below, literal, notice, panels, series_style

MOST_PANELS = 24
CALLS = "gradient calls"
STEP_SIZE = {"learning_rate": "step size", "step_size": "step size"}


def convergence(study: Result) -> Drawing:
    return _against(study, study["curves"], "gradient_calls", CALLS)


def seconds(study: Result) -> Drawing:
    return _against(study, study["seconds"], "seconds", "seconds")


def _against(study: Result, curves: pd.DataFrame, x: str, label: str) -> Drawing:
    if curves.empty:
        return notice("No method was run.")
    groups = list(curves.groupby("problem", sort=False))
    figure, grid = _grid(study, curves, len(groups))
    for axes, (problem, table) in zip(grid, groups, strict=False):
        scale = _Scale(study, problem, table["mean"])
        for method, curve in table.groupby("method", sort=False):
            style = _style(study, method)
            axes.plot(curve[x], scale.heights(curve["mean"]), **style)
            if "low" in curve and (curve.low < curve.high).any():
                low = np.maximum(
                    curve.low, curve.least
                )  # On a log scale, an interval that reaches f* would be endless.
                band(axes, curve[x], scale.heights(low), scale.heights(curve.high), style["color"])
        axes.update_datalim([(table[x].max(), 0)], updatey=False)  # Even if every curve ends early.
        diverged = table.method[~np.isfinite(table["mean"])].unique()
        axes.set(xlabel=label, title=literal(problem + (f"\ndiverged: {', '.join(diverged)}" if len(diverged) else "")))
        scale.apply(axes)
    return Drawing(figure, curves.drop(columns="least", errors="ignore"))


def sensitivity(study: Result) -> Drawing:
    if (trials := study["sensitivity"]).empty:
        return notice("No setting was tuned.")
    groups = list(trials.groupby(["problem", trials.setting.replace(STEP_SIZE)], sort=False))
    figure, grid = _grid(study, trials, len(groups))
    for axes, ((problem, setting), table) in zip(grid, groups, strict=False):
        scale, places = _Scale(study, problem, table["mean"]), _places(axes, table)
        for row, (method, own) in enumerate(table.assign(x=places).sort_values("x").groupby("method", sort=False)):
            style, heights = _style(study, method), scale.heights(own["mean"])
            shown = heights <= scale.ceiling
            axes.plot(own.x, np.where(shown, heights, np.nan), marker=".", **style)
            axes.plot(
                own.x[own.chosen & shown], heights[own.chosen & shown], "o", ms=7, mfc="none", color=style["color"]
            )
            lost = own.x[~shown]
            top = np.full(len(lost), 0.98 - 0.025 * row)
            axes.plot(lost, top, "x", color=style["color"], transform=axes.get_xaxis_transform())
        axes.set(xlabel=literal(setting), title=literal(problem))
        scale.apply(axes, " at the end")
    return Drawing(figure, trials.drop(columns="number"))


def _places(axes: Axes, table: pd.DataFrame) -> Floats:
    """Numbers lie on a log scale if they span one. A few values, or words, are evenly spaced."""
    numbers = table.number.to_numpy()
    if numbers.min() > 0 and numbers.max() >= 30 * numbers.min():
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(NullFormatter())
    elif np.isnan(numbers).any() or table.number.nunique() <= 7:
        labels = table.value.where(table.number.isna(), table.number.map("{:g}".format))
        order = list(dict.fromkeys(labels.iloc[np.argsort(numbers, kind="stable")]))
        axes.set_xticks(range(len(order)), map(literal, order))
        axes.set_xlim(-0.5, len(order) - 0.5)
        return np.array([order.index(label) for label in labels], float)
    return np.asarray(numbers)


def held_out(study: Result) -> Drawing:
    if (curves := study["held_out"]).empty:
        return notice("No method was run on a problem with held-out rows.")
    groups = list(curves.groupby("problem", sort=False))
    figure, grid = _grid(study, curves, len(groups))
    for axes, (problem, table) in zip(grid, groups, strict=False):
        measure = min(table.measure)
        table = table[table.measure == measure]
        for method, curve in table.groupby("method", sort=False):
            style = _style(study, method)
            axes.plot(curve.gradient_calls, curve["mean"], **style)
            band(axes, curve.gradient_calls, curve.low, curve.high, style["color"])
        if measure == "accuracy":
            axes.set(ylabel="held-out accuracy", ylim=_close_up(table))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        else:
            _Scale(study, problem, table["mean"], is_objective=False).apply(axes)
            axes.set_ylabel("held-out loss")
        axes.set(xlabel=CALLS, title=literal(problem))
    return Drawing(figure, curves)


def _close_up(curves: pd.DataFrame) -> tuple[float, float]:
    """The rise from chance would leave no room for the differences at the end."""
    later = curves["mean"][curves.gradient_calls >= curves.gradient_calls.max() / 10].dropna()
    low, high = (later if len(later) else curves["mean"]).min(), curves["mean"].max()
    margin = max((high - low) / 10, 0.005)
    return low - margin, high + margin


def paths(study: Result) -> Drawing:
    if (table := study["paths"]).empty:
        return notice("No method was run on a function of two variables.")
    groups = list(table.groupby("problem", sort=False))
    figure, grid = _grid(study, table, len(groups))
    for axes, (problem, own) in zip(grid, groups, strict=False):
        surface = study["contours"].query("problem == @problem").pivot(index="y", columns="x", values="value")
        values = np.ma.masked_invalid(surface.to_numpy())
        levels = np.unique(np.quantile(values.compressed() if values.count() else 0, np.linspace(0.1, 0.97, 12) ** 2))
        if len(levels) > 1:
            axes.contour(surface.columns, surface.index, values, levels, colors="0.8", linewidths=0.5, linestyles="-")
        inside = own.x.between(*surface.columns[[0, -1]]) & own.y.between(*surface.index[[0, -1]])
        for method, path in own.groupby("method", sort=False):
            # A path that leaves the picture ends there, or it would scribble all over the others.
            points = _shortened(path[inside[path.index].cummin().shift(fill_value=True)][["x", "y"]].to_numpy())
            axes.plot(*points.T, marker="o", markevery=[-1], linewidth=0.8, **_style(study, method))
        axes.plot(own.x.iloc[0], own.y.iloc[0], "s", color=INK)
        axes.set(xlim=surface.columns[[0, -1]], ylim=surface.index[[0, -1]])
        axes.set(xlabel="$x_1$", ylabel="$x_2$", title=literal(problem))
    return Drawing(figure, table)


@np.errstate(invalid="ignore")
def _shortened(points: Floats) -> Floats:
    """A last leap keeps its direction, but not a length that the renderer cannot take."""
    longest = 1e6 * max(np.abs(points[:-1]).max(initial=0), 1.0)
    return np.vstack([points[:-1], points[-1] / max(np.abs(points[-1]).max() / longest, 1.0)])


def performance_profile(study: Result) -> Drawing:
    profile, tolerance = study["profile"], study["summary"]["settings"]["tolerance"]
    figure, (axes,) = _grid(study, profile, 1)
    right = max(2.0, 1.5 * profile.ratio.max())
    groups = profile.groupby("method", sort=False)
    # Profiles often coincide, so each line is thinner than those below it.
    for width, (method, steps) in zip(np.linspace(0.8 + 0.2 * len(groups), 0.8, len(groups)), groups, strict=True):
        shares = [*steps.share, steps.share.iloc[-1]]
        axes.step([*steps.ratio, right], shares, where="post", linewidth=width, **_style(study, method))
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlim=(1, right), ylim=(-0.03, 1.03), xlabel="calls, as a multiple of the fewest", ylabel="runs solved")
    axes.set_title(f"solved: within {100 * tolerance:g}% of the best descent")
    return Drawing(figure, profile)


def _style(study: Result, method: str) -> dict[str, Any]:
    return series_style(study["summary"]["methods"].index(method))


def _grid(study: Result, table: pd.DataFrame, count: int) -> tuple[Figure, list[Axes]]:
    """Panels for the first so many groups, and a legend of the table's methods."""
    shown = min(count, MOST_PANELS)
    columns = shown if shown <= 3 else 2 if shown == 4 else 3
    figure, grid = panels(-(-shown // columns), columns)
    for axes in grid.flat[shown:]:
        axes.remove()
    if shown < count:
        figure.supxlabel(f"The first {shown} of {count} panels; the figure's data file has all.", fontsize="small")
    methods = [method for method in study["summary"]["methods"] if method in set(table.method)]
    legend_below(figure, 6, [key(literal(method), **_style(study, method)) for method in methods])
    return figure, list(grid.flat[:shown])


class _Scale:
    """f − f* where f* is known, or else f. It is logarithmic if that is positive, and ends a little above the start."""

    def __init__(self, study: Result, problem: str, values: Sequence[float], is_objective: bool = True) -> None:
        facts, curves = study["summary"]["problems"][problem], study["curves"]
        self._minimum = facts["minimum"] if is_objective else None
        start = (curves["mean"][curves.problem == problem] if is_objective else pd.Series(values)).iloc[0]
        heights, self._start = np.asarray(values, float) - (self._minimum or 0.0), start - (self._minimum or 0.0)
        heights = heights[np.isfinite(heights)] if np.isfinite(heights).any() else np.array([self._start])
        self._is_log = bool(self._start > 0 and (self._minimum is not None or heights.min() >= 0))
        if self._is_log:  # What is lost in rounding is drawn at that level.
            self._floor = max(facts["resolution"] if is_objective else 0.0, 1e-32 * self._start)
            self.ceiling = 10 * self._start
        else:
            self._floor = max(min(heights.min(), self._start), -1e300)
            self.ceiling = self._start + (self._start - self._floor or abs(self._start) or 1.0)
        self._low = max(min(heights.min(), self._start), self._floor)
        self._high = heights[heights <= self.ceiling].max(initial=self._low)
        self._overflows = len(heights) < len(values) or heights.max() > self.ceiling

    def heights(self, values: Sequence[float]) -> Floats:
        heights = np.asarray(values, float) - (self._minimum or 0.0)
        least, most = (self._floor, 1e6 * self.ceiling) if self._is_log else (-1e300, 1e300)
        return np.where(np.isfinite(heights), heights.clip(least, most), np.nan)

    def apply(self, axes: Axes, when: str = "") -> None:
        low, high = self._low, self.ceiling if self._overflows else self._high
        if self._is_log and high > 5 * low:
            margin = (high / low) ** 0.05
            axes.set(yscale="log", ylim=(low / margin, high * margin))
        else:
            margin = (high - low) / 20 or abs(high) / 20 or 1.0
            axes.set_ylim(low - margin, high + margin)
            axes.ticklabel_format(axis="y", useOffset=False)
        axes.set_ylabel(("$f$" if self._minimum is None else "$f - f^*$") + when)
