"""Every figure of every kind of study, at both widths."""

from pkgutil import resolve_name

import numpy as np
import optax
import pytest
from matplotlib.colors import to_hex

import optscape
from optscape.plots.canvas import notice, styled
from optscape.plots.layout import lay_out
from optscape.plots.legibility import shown_texts, text_faults
from optscape.settings.style import Style
from optscape.studies.dataset import plots
from optscape.studies.outputs import Outputs

TITLE = "A long title for a study of machines that fail, at $5 or $6 each, in the spring of that year"
STYLES = [
    Style(),
    Style(width="column"),
    *(
        pytest.param(style, marks=pytest.mark.thorough)
        for style in (
            Style(venue="icml", width="column"),
            Style(venue="aistats", width="column"),
            Style(venue="neurips"),
            Style(venue="jmlr"),
            Style(width="column", font="sans"),
        )
    ),
]
RNG = np.random.default_rng(0)
INPUTS, TARGETS = RNG.normal(size=(40, 3)), RNG.normal(size=40)


@pytest.fixture(scope="module")
def function():
    """With runs in two regions: the whole ball, and the benign ball within it."""
    return optscape.diagnose(lambda x: (x**2 - 1) ** 2, 3.5, optimiser=optax.sgd(0.01), runs=30, steps=50).tables()


@pytest.fixture(scope="module")
def dataset():
    """With twelve schedules."""
    options = {"curvatures": np.linspace(0, 1, 9).tolist(), "epochs": 10, "seeds": 3, "optimiser": optax.sgd(0.01)}
    return optscape.sweep(optscape.Dataset(INPUTS, np.sign(INPUTS[:, 0] + TARGETS)), "l2", **options).tables()


@pytest.fixture(scope="module")
def network():
    quick = {"epochs": 150, "step_size": 0.1, "aiming": {"distances": [0.1]}, "surfaces": {"points": 5, "probes": 2}}
    quick["parts"] = ["geometry", "spectrum", "layers", "surfaces", "landscape", "checkpoints", "noise", "path"]
    weights = {"w": np.zeros(3)}
    return optscape.probe_network(
        lambda weights, x: x @ weights["w"], weights, INPUTS[:2], TARGETS[:2], **quick
    ).tables()


def assert_readable(figure, title):
    lay_out(figure, title)
    assert text_faults(figure) == []
    assert min(text.get_fontsize() for text in shown_texts(figure)) >= 6


@pytest.mark.parametrize("style", STYLES, ids=lambda style: f"{style.venue}-{style.width}-{style.font}")
@pytest.mark.parametrize(
    ("kind", "name"),
    [(kind, name) for kind in ("function", "dataset", "network") for name in Outputs(kind, "").figures],
)
def test_a_studys_figure_is_readable(kind, name, style, request):
    with styled(style):
        drawing = resolve_name(Outputs(kind, "").figures[name])(request.getfixturevalue(kind))
        assert "note" not in drawing.data, "the study should give this figure something to show"
        assert_readable(drawing.figure, TITLE)


@pytest.mark.parametrize("style", STYLES[:2])
def test_a_long_notice_is_readable(style):
    with styled(style):
        assert_readable(notice(f"{TITLE}. " * 5).figure, TITLE)


def test_twelve_schedules_have_twelve_colours(dataset):
    with styled(Style()):
        assert len({to_hex(line.get_color()) for line in plots.schedules(dataset).figure.axes[0].lines}) == 12
