"""The detector of unreadable text, against the ink that the texts leave on the page."""

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from optscape.plots.legibility import Fault, text_faults


def page():
    figure = Figure((3, 2), layout="none")
    FigureCanvasAgg(figure)
    return figure


def faults(figure):
    figure.draw_without_rendering()
    return text_faults(figure)


def ink(**text):
    figure = page()
    figure.text(**text)
    figure.canvas.draw()
    return np.asarray(figure.canvas.buffer_rgba())[..., 0] < 128


def test_texts_that_share_ink_overlap_and_texts_far_from_each_others_ink_do_not():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(60):
        pair = [
            {"x": rng.uniform(0.35, 0.65), "y": rng.uniform(0.35, 0.65), "rotation": rng.choice([0, 30, 45, 90])}
            | {"s": words, "ha": "center", "va": "center"}
            for words in ("Highway", "Mighty $g_j^2$")
        ]
        first, second = (np.argwhere(ink(**text)) for text in pair)
        distance = np.linalg.norm(first[:, None] - second, axis=2).min()
        figure = page()
        for text in pair:
            figure.text(**text)
        if distance == 0 or distance > 10:
            assert bool(faults(figure)) == (distance == 0)
            seen.add(distance == 0)
    assert seen == {True, False}


@pytest.mark.parametrize("place", [(-0.02, 0.5), (0.95, 0.5), (0.5, 0.98), (0.5, -0.02), (3, 3)])
def test_a_text_past_any_edge_is_cut_off(place):
    figure = page()
    figure.text(*place, "words")
    assert faults(figure) == [Fault("words")]


def test_a_text_that_its_panel_clips_is_cut_off():
    figure = page()
    axes = figure.add_axes((0.2, 0.2, 0.4, 0.6))
    text = axes.text(0.9, 0.5, "words")
    assert faults(figure) == []
    text.set_clip_on(True)
    assert faults(figure) == [Fault("words")]


def test_titles_tick_labels_and_legends_are_all_searched():
    figure = page()
    left, right = figure.subplots(1, 2, gridspec_kw={"left": 0.25, "right": 0.75, "bottom": 0.3, "top": 0.8})
    left.set(title="a long title on the left", xticks=[0.5, 0.52], xticklabels=["one", "two"], yticks=[])
    right.set(title="a long title on the right", xticks=[], yticks=[])
    figure.legend(right.plot([]), ["an entry"], loc=(0.7, 0.5))
    assert set(faults(figure)) == {
        Fault("a long title on the left", "a long title on the right"),
        Fault("one", "two"),
        Fault("an entry"),
    }


def test_texts_that_are_not_printed_do_not_count():
    figure = page()
    axes, bare = figure.add_axes((0.2, 0.2, 0.6, 0.6)), figure.add_axes((0.2, 0.2, 0.6, 0.6))
    bare.set_axis_off()
    axes.set_xticks([0.5, 5], ["inside", "beyond the limits"])
    axes.set_xlim(0, 1)
    axes.text(0.5, 0.5, "shown")
    axes.text(0.5, 0.5, "hidden", visible=False)
    axes.text(np.nan, 0.5, "nowhere")
    axes.annotate("of a point outside", (7, 7), (0.5, 0.5))
    axes.annotate("an arrow", (0.9, 0.9), (0.05, 0.1), arrowprops={"arrowstyle": "->"})
    assert faults(figure) == []
