"""Figures as a user's paper returns them are mended, or else warned of."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure

from optscape.plots import legend_below, panels, series_style
from optscape.plots.canvas import styled
from optscape.plots.layout import lay_out
from optscape.plots.legibility import LayoutWarning, shown_texts, text_faults, tick_labels
from optscape.plots.saving import save
from optscape.plots.tables import Table, draw_tables
from optscape.settings.style import Style

LONG = r"The excess risk $f(x_n) - f^*$ of each method, averaged over all the seeds that did not diverge, at \$5 a run"


@pytest.fixture(autouse=True)
def column():
    with styled(Style(width="column")):
        yield
    plt.close("all")


def curves(axes, count=12, name="method"):
    for index in range(count):
        axes.plot(
            [0, 1e4, 2e4], np.array([1, 0.5, 0.3]) ** (1 + index / 4), label=f"{name} {index}", **series_style(index)
        )


def long_titles():
    figure, row = plt.subplots(1, 3, sharey=True)
    for axes in row:
        curves(axes, 2)
        axes.set(title="A title that is far too long for a third of a column", xlabel="gradient calls")
    row[0].set_ylabel("training loss")
    return figure


def long_labels():
    figure, axes = plt.subplots()
    curves(axes, 2)
    axes.set(xlabel=LONG, ylabel=LONG)
    axes.set_title(LONG, loc="left")
    figure.suptitle("results/" + "a_very_long_name_without_a_space/" * 3)
    return figure


def wide_legend():
    figure, ((axes,),) = panels(1, 1)
    curves(axes)
    legend_below(figure, columns=12)
    return figure


def long_entry():
    figure, ((axes,),) = panels(1, 1)
    curves(axes, 2, LONG)
    legend_below(figure)
    return figure


def tall_legend_in_a_panel():
    figure, axes = plt.subplots()
    curves(axes)
    axes.set_xlabel("step")
    axes.legend(title="methods")
    return figure


def legend_beside_a_panel():
    figure, axes = plt.subplots()
    curves(axes, 4, "a method whose name takes the whole width of the column")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def legend_beside_the_figure():
    figure, axes = plt.subplots()
    curves(axes, 4, "a method whose name takes the whole width of the column")
    figure.legend(loc="outside right center")
    return figure


def legend_over_a_title():
    figure, axes = plt.subplots()
    curves(axes, 3)
    axes.set_title("A title that reaches the corner of the figure")
    figure.legend()
    return figure


def legend_under_a_common_label():
    figure, (row,) = panels(1, 2)
    curves(row[0], 4)
    figure.supxlabel("gradient calls")
    legend_below(figure)
    return figure


def named_bars():
    figure, axes = plt.subplots()
    axes.bar([f"optimiser_{index}" for index in range(12)], range(12))
    return figure


def named_rows():
    figure, axes = plt.subplots()
    axes.barh([f"optimiser {index}" for index in range(30)], range(30))
    return figure


def crowded_numbers():
    figure, (left, right) = plt.subplots(1, 2, figsize=(3.25, 1.5))
    left.semilogx([2, 9], [1, 2])
    right.plot([0, 1e5], [1, 2])
    right.set_xticks(np.linspace(0, 1e5, 11))
    return figure


def tight_layout():
    figure, row = plt.subplots(1, 3, layout="tight")
    for axes in row:
        axes.set_title("A title that is too long")
    figure.tight_layout()
    return figure


def many_rows():
    figure, grid = plt.subplots(6, 1)
    for axes in grid:
        axes.set(title="title", xlabel="x", ylabel="a long vertical label")
    return figure


def colour_bars_and_twins():
    figure, (left, middle, right) = plt.subplots(1, 3)
    figure.colorbar(left.imshow(np.eye(4)), label="correlation")
    middle.twinx().set_ylabel("on the right")
    for axes in (left, middle, right):
        axes.set(title="A title that is too long", ylabel="on the left")
    return figure


def mosaic():
    figure, named = plt.subplot_mosaic("AAB;CDB")
    for axes in named.values():
        axes.set_title("A title that is too long")
    return figure


def is_covered(figure):
    return any(legend.get_window_extent().overlaps(figure.axes[0].bbox) for legend in figure.legends)


BROKEN = [
    long_titles,
    long_labels,
    wide_legend,
    long_entry,
    tall_legend_in_a_panel,
    legend_beside_a_panel,
    legend_beside_the_figure,
    legend_over_a_title,
    legend_under_a_common_label,
    named_bars,
    named_rows,
    crowded_numbers,
    tight_layout,
    many_rows,
    colour_bars_and_twins,
    mosaic,
]


@pytest.mark.filterwarnings("ignore:constrained_layout not applied")
@pytest.mark.parametrize("draw", BROKEN)
def test_what_matplotlib_would_overprint_or_cut_off_is_mended(draw):
    unmended, figure = draw(), draw()
    unmended.draw_without_rendering()
    assert text_faults(unmended) or min(axes.bbox.height for axes in unmended.axes) < 50 or is_covered(unmended)
    lay_out(figure)
    figure.draw_without_rendering()
    assert text_faults(figure) == []
    assert not is_covered(figure)
    assert figure.get_figwidth() == 3.25
    assert min(axes.bbox.height for axes in figure.axes) > 45


def test_wrapping_loses_no_word_and_breaks_no_formula():
    figure = long_labels()
    lay_out(figure)
    label = figure.axes[0].get_xlabel()
    assert label.replace("\n", " ") == LONG != label
    assert "$f(x_n) - f^*$" in label


def test_a_narrowed_legend_keeps_its_entries_in_order():
    figure = wide_legend()
    lay_out(figure)
    texts = list(shown_texts(figure.legends[0]))
    by_place = sorted(texts, key=lambda text: (round(text.get_window_extent().x0), -text.get_window_extent().y0))
    assert [text.get_text() for text in by_place] == [f"method {index}" for index in range(12)]


@pytest.mark.parametrize(
    ("width", "shape", "expected"),
    [
        ("full", (1, 3), (1, 3)),
        ("full", (1, 8), (2, 4)),
        (5.5, (1, 4), (1, 4)),
        ("column", (1, 2), (2, 1)),
        ("column", (1, 3), (3, 1)),
        ("column", (1, 4), (2, 2)),
        ("column", (2, 3), (3, 2)),
    ],
)
def test_panels_reflow_by_the_width(width, shape, expected):
    with styled(Style(width=width)):
        figure, grid = panels(*shape)
        lay_out(figure)
    assert grid.shape == shape
    assert tuple(len({round(axes.bbox.min[side]) for axes in grid.flat}) for side in (1, 0)) == expected


def test_a_figure_with_a_size_of_its_own_keeps_it_and_its_grid():
    figure, (left, right) = plt.subplots(1, 2, figsize=(3.25, 1.4))
    lay_out(figure)
    assert tuple(figure.get_size_inches()) == pytest.approx((3.25, 1.4))
    assert left.bbox.x1 < right.bbox.x0


def test_a_panel_that_leaves_its_neighbour_gets_its_own_scale_and_label():
    figure = long_titles()
    lay_out(figure)
    for axes in figure.axes:
        assert tick_labels(axes.yaxis)
        assert "training loss" in [text.get_text() for text in shown_texts(axes)]


def test_a_panel_borrows_no_label_from_a_neighbour_with_another_scale():
    figure, (left, right) = plt.subplots(1, 2)
    left.set_ylabel("loss")
    lay_out(figure)
    assert right.get_ylabel() == ""


def test_the_columns_of_a_table_continue_below():
    cells = {(row, column): (f"outcome{row}{column} by far", "0.9") for row in range(2) for column in range(12)}
    figure = draw_tables([Table("Title", "seed", ["0", "1"], [f"claim {index}" for index in range(12)], cells)])
    lay_out(figure)
    assert text_faults(figure) == []
    assert {words for words, _ in cells.values()} <= {
        text.get_text().replace("\n", " ") for text in shown_texts(figure)
    }


@pytest.mark.parametrize("projection", ["polar", "3d"])
def test_other_projections_are_laid_out(projection):
    figure = Figure()
    figure.add_subplot(projection=projection).set_title("a title")
    lay_out(figure)
    assert "a title" in [text.get_text() for text in shown_texts(figure)]


def test_what_cannot_be_mended_is_named_in_a_warning(tmp_path):
    figure, axes = plt.subplots()
    axes.text(0.5, 0.5, "first remark")
    axes.text(0.52, 0.5, "second\nremark")
    with pytest.warns(LayoutWarning) as caught:
        save(figure, [tmp_path / "loss.png"], "")
    expected = 'unreadable text in loss at a width of 3.25 inches: "first remark" overlaps "second remark"'
    assert [str(warning.message) for warning in caught] == [expected]
    assert (tmp_path / "loss.png").exists()


def test_names_that_leave_a_panel_no_room_are_warned_of(tmp_path):
    figure, axes = plt.subplots()
    axes.barh([LONG], [1])
    height = figure.get_figheight()
    with pytest.warns(LayoutWarning, match="a run. is cut off"):
        save(figure, [tmp_path / "loss.png"], "")
    assert figure.get_figheight() == pytest.approx(height)


def test_the_saved_numbers_name_a_panel_by_its_unwrapped_title(tmp_path):
    figure, axes = plt.subplots()
    axes.plot([1, 2])
    axes.set_title(LONG)
    assert set(save(figure, [tmp_path / "loss.svg"], "").panel) == {LONG}


def test_a_plain_grid_of_two_by_two_stays_and_a_colour_bar_allows_tight_layout():
    figure, grid = plt.subplots(2, 2)
    lay_out(figure)
    assert grid[0, 0].get_gridspec().get_geometry() == (2, 2)
    figure, axes = plt.subplots()
    figure.colorbar(axes.imshow([[0, 1]]))
    figure.tight_layout()
    lay_out(figure)
    assert text_faults(figure) == []
