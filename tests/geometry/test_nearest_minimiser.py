import jax.numpy as jnp
import numpy as np
import pytest

from optscape import InputError, Regression, ellipse, nearest_minimiser
from optscape.geometry.nearest_minimiser import Interpolants

RNG = np.random.default_rng(0)
INPUTS, TARGETS = RNG.normal(size=(4, 9)), RNG.normal(size=4)
LINEAR = Regression(lambda w, x: x @ w, INPUTS, TARGETS)


def test_a_linear_model_projects_by_the_pseudo_inverse():
    start = RNG.normal(size=9)
    offset, hessian = np.linalg.pinv(INPUTS) @ (INPUTS @ start - TARGETS), INPUTS.T @ INPUTS / 4
    found = nearest_minimiser(LINEAR, start)
    assert (found.failure, found.loss < 1e-25) == (None, True)
    assert found.point == pytest.approx(start - offset)
    assert found.aiming == pytest.approx(offset @ hessian @ offset / (offset @ offset))
    assert found.eigenvalues == pytest.approx(np.linalg.eigvalsh(hessian)[-4:])


@pytest.mark.parametrize("start", [(1.0, 1.0), (2.0, 1.5), (0.3, 0.2)])
def test_a_curved_manifold_agrees_with_the_ellipses_closest_point(start):
    regression = Regression(lambda w, x: x @ w**2, np.array([[0.5, 3.0]]), np.ones(1))
    found = nearest_minimiser(regression, start)
    assert found.point == pytest.approx(np.asarray(ellipse().projection(np.array(start))), abs=1e-5)
    assert found.tangent_share <= 1e-6


def test_the_worst_normal_direction_of_a_linear_model_is_its_softest():
    manifold = Interpolants(LINEAR, np.zeros(9))
    minimiser = manifold.project(np.zeros(9)).point
    eigenvalues, normals = manifold.normal_space(minimiser)
    offset = manifold.worst_offset(minimiser, eigenvalues, normals, 0.1)
    assert manifold.project(minimiser + offset).aiming == pytest.approx(eigenvalues[0])


def test_a_projection_that_fails_says_so():
    found = nearest_minimiser(Regression(lambda w, x: jnp.tanh(x @ w), INPUTS, np.full(4, 2.0)), np.zeros(9))
    assert "Gauss–Newton" in found.failure
    assert np.isnan(found.aiming)


def test_too_large_a_jacobian_is_refused():
    with pytest.raises(InputError, match="at most 1000 targets"):
        nearest_minimiser(Regression(lambda w, x: x @ w, np.ones((2000, 1)), np.ones(2000)), [0.0])
