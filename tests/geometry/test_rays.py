import numpy as np
import pytest
from scipy.special import expit

from optscape import LinearModel
from optscape.geometry.rays import linear_rays
from optscape.objectives.linear_calculus import Calculus
from optscape.runtime.precision import double_precision


@pytest.mark.parametrize("filled", [0.2, 1.0], ids=["sparse", "dense"])
@double_precision()
def test_a_ray_has_the_closed_form_value_slope_and_gradient(filled):
    rng = np.random.default_rng(0)
    features, targets = rng.normal(size=(30, 5)) * (rng.random((30, 5)) < filled), rng.choice([-1.0, 1.0], 30)
    centre, way = rng.normal(size=(2, 5))
    ray = linear_rays(Calculus(LinearModel(features, targets, "l2", 0.1)), centre)(way)
    for length in (0.0, 0.7):
        point = centre + length * way
        margins = targets * (features @ point)
        gradient = 0.1 * point - targets * expit(-margins) @ features / 30
        assert ray(length).value == pytest.approx(np.logaddexp(0, -margins).mean() + 0.05 * point @ point, rel=1e-13)
        assert ray(length).slope == pytest.approx(gradient @ way, rel=1e-12)
        assert ray(length).gradient() == pytest.approx(gradient, rel=1e-12)
