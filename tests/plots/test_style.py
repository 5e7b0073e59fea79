"""Venues, widths, fonts and colours."""

import re
import subprocess
import sys
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.colors import to_hex, to_rgb
from shipped import configured

from optscape import InputError
from optscape.plots import panels, series_style
from optscape.plots.canvas import styled
from optscape.plots.layout import lay_out
from optscape.plots.saving import save
from optscape.settings.style import Style

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


@pytest.mark.parametrize(
    ("keys", "inches", "points", "font"),
    [
        ({}, 6.75, 9, "STIXGeneral"),
        ({"width": "column"}, 3.25, 9, "STIXGeneral"),
        ({"venue": "icml"}, 6.75, 8, "STIXGeneral"),
        ({"venue": "ICML", "width": "Column"}, 3.25, 8, "STIXGeneral"),
        ({"venue": "aistats", "width": "column"}, 3.25, 9, "cmr10"),
        ({"venue": "neurips"}, 5.5, 9, "STIXGeneral"),
        ({"venue": "iclr", "width": "column"}, 5.5, 9, "STIXGeneral"),
        ({"venue": "jmlr"}, 6, 9.95, "cmr10"),
        ({"venue": "jmlr", "width": "6.75", "font_size": "9", "font": "sans"}, 6.75, 9, "DejaVu Sans"),
    ],
)
def test_a_venue_over_the_shipped_config_sets_what_the_user_does_not(keys, inches, points, font, tmp_path, caplog):
    with styled(configured(style=keys).style):
        figure, ((axes,),) = panels(1, 1)
        label = axes.set_xlabel(r"step $\eta$")
        save(figure, [tmp_path / "figure.pdf"], "")
        assert not mpl.rcParams["text.usetex"]
    pdf = (tmp_path / "figure.pdf").read_bytes()
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(72 * inches)
    assert (label.get_fontsize(), label.get_fontname()) == (pytest.approx(points), font)
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert not caplog.records


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"venue": "nips"}, "style.venue: .*neurips"),
        ({"width": "half"}, "style.width: should be full, column, or a number of inches from 3 to 30"),
        ({"width": 2}, "style.width: should be full, column, or a number of inches from 3 to 30"),
    ],
)
def test_a_wrong_venue_or_width_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        configured(style=keys)


def test_reading_a_style_loads_no_library_that_draws():
    code = "import sys; from optscape.settings.style import Style; Style(venue='icml'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "pydantic" in loaded
    assert not {"matplotlib", "tueplots"} & set(loaded)


def test_signs_that_computer_modern_lacks_are_set_in_times(caplog):
    with styled(Style(venue="aistats", width="column")):
        figure, ((axes, borrower),) = panels(1, 2, sharey=True)
        axes.bar(["plain", "learning_rate"], [1, 2])
        axes.set(title="loss < 1", xlabel="$x_n < 1$, in words", ylabel=r"$\phi$″")
        lay_out(figure)
        texts = [axes.title, axes.xaxis.label, borrower.yaxis.label, *axes.get_xticklabels()]
    assert [text.get_fontname() == "cmr10" for text in texts] == [False, True, False, True, False]
    assert not caplog.records


def least_difference(colours, vision):
    """In CIELAB."""
    rgb = np.array([to_rgb(colour) for colour in colours])
    linear = np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    xyz = np.clip(linear @ np.transpose(vision), 0, 1) @ TO_XYZ.T / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    lab = np.stack([116 * y, 500 * (x - y), 200 * (y - z)], axis=1)
    return min(np.linalg.norm(first - second) for first, second in combinations(lab, 2))


@pytest.mark.parametrize("vision", VISIONS)
def test_twelve_plain_lines_differ_as_much_as_the_first_six_or_clearly(vision):
    with styled(Style()):
        _, ((axes,),) = panels(1, 1)
        colours = [to_hex(axes.plot([0, 1])[0].get_color()) for _ in range(12)]
        assert colours == [to_hex(series_style(index)["color"]) for index in range(12)]
    assert least_difference(colours, VISIONS[vision]) >= min(least_difference(colours[:6], VISIONS[vision]), 20)
    assert least_difference(mpl.colormaps["tab10"].colors, VISIONS["protan"]) < 10


@pytest.mark.parametrize("count", [6, 8, 14])
def test_a_palette_of_the_users_comes_first_and_is_filled_up(count):
    palette = [f"#0000{index:02x}" for index in range(count)]
    with styled(Style(palette=palette)):
        colours = [to_hex(series_style(index)["color"]) for index in range(12)]
    assert colours[:count] == palette[:12]
    assert len(set(colours)) == 12


@pytest.mark.parametrize("index", [-1, 12])
def test_a_thirteenth_series_is_refused(index):
    with pytest.raises(InputError, match="from 0 to 11"):
        series_style(index)
