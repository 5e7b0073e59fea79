import numpy as np
import pandas as pd
import pytest
from scipy.integrate import trapezoid

from optscape.plots.canvas import styled
from optscape.plots.legibility import shown_texts
from optscape.plots.network_spectrum import smoothed_density
from optscape.plots.network_surfaces import surfaces
from optscape.settings.style import Style


def test_the_density_stays_within_the_spectrum_and_keeps_each_weight():
    nodes = pd.DataFrame({"probe": 0, "eigenvalue": [-0.013, 0.0, 14.0], "weight": [0.1, 0.7, 0.2]})
    table = smoothed_density(nodes, -0.013, 14.0, 0.014)
    assert (table.eigenvalue.min(), table.eigenvalue.max()) == pytest.approx((-0.013, 14))
    for low, high, weight in ((-1, -0.0065, 0.1), (-0.0065, 1, 0.7), (1, 15, 0.2)):
        part = table[table.eigenvalue.between(low, high)]
        assert trapezoid(part.density, part.eigenvalue) == pytest.approx(weight, rel=1e-3)


@pytest.mark.parametrize(("shift", "holes"), [(0, 0), (0, 2), (-5, 9), (1e3, 0)])
def test_a_plane_explains_its_holes_whatever_the_sign_of_the_loss(shift, holes):
    t, u = (axis.ravel() for axis in np.meshgrid([-1, 0, 1.0], [-1, 0, 1.0]))
    loss = np.where(np.arange(9) < holes, [np.nan, np.inf] * 4 + [np.nan], t**2 + u**2 + shift)
    planes = pd.concat(
        pd.DataFrame({"direction": name, "t": t, "u": u, "loss": loss}) for name in ("eigenvectors", "random")
    )
    with styled(Style()):
        figure = surfaces({"lines": planes.query("direction == 'random' and u == 1"), "planes": planes}).figure
        said = [text.get_text() for text in shown_texts(figure) if "not finite" in text.get_text()]
    assert said == [f"loss not finite ({2 * holes} of 18 points)"] * bool(holes)
