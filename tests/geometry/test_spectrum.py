import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental.ode import odeint
from jax.flatten_util import ravel_pytree
from jax.tree_util import Partial

from optscape import MLP, Hessian, InputError, Regression, loss_slice, random_direction


@pytest.fixture(scope="module")
def network():
    rng, mlp = np.random.default_rng(0), MLP([4, 8, 8, 1])
    objective, weights = Regression(mlp, rng.normal(size=(20, 4)), rng.normal(size=20)).objective, mlp.init(0)
    flat, unravel = ravel_pytree(weights)
    dense = np.asarray(jax.jit(jax.hessian(lambda w: objective.function(unravel(w))))(flat))
    return objective, weights, dense, np.linalg.eigvalsh(dense)


def test_extreme_eigenpairs_match_the_dense_hessian(network):
    objective, weights, dense, eigenvalues = network
    for which, expected in (("largest", eigenvalues[::-1][:3]), ("least", eigenvalues[:3])):
        pairs = Hessian(objective, weights).eigenvalues(which, 3)
        assert pairs.values == pytest.approx(expected, abs=1e-10)
        vector = np.asarray(ravel_pytree(pairs.vectors[0])[0])
        assert pairs.residuals[0] == pytest.approx(np.linalg.norm(dense @ vector - pairs.values[0] * vector), abs=1e-12)


def test_residuals_cover_the_error_at_a_loose_tolerance(network):
    objective, weights, _, eigenvalues = network
    pairs = Hessian(objective, weights).eigenvalues(tolerance=0.3)
    assert abs(pairs.values[0] - eigenvalues[-1]) <= pairs.residuals[0]


def test_trace_and_density_match_the_dense_hessian(network):
    objective, weights, dense, eigenvalues = network
    hessian = Hessian(objective, weights)
    trace, nodes = hessian.trace(2000), hessian.density(probes=200, steps=40)
    assert trace.low < eigenvalues.sum() < trace.high
    variance = 2 * (np.sum(dense**2) - np.sum(dense.diagonal() ** 2))  # Hutchinson's, exactly.
    assert trace.high - trace.value == pytest.approx(1.96 * (variance / 2000) ** 0.5, rel=0.1)
    for smooth in (np.square, lambda x: np.tanh(5 * x) ** 2):
        assert nodes.weight @ smooth(nodes.eigenvalue) / 200 == pytest.approx(smooth(eigenvalues).mean(), rel=0.15)


def test_singular_and_zero_hessians():
    scales = np.r_[np.zeros(100), 1.0, 2.0]
    assert Hessian(lambda x: x @ (scales * x) / 2, np.ones(102)).eigenvalues("least").values == pytest.approx(
        0, abs=1e-8
    )
    assert Hessian(jnp.sum, np.ones(102)).eigenvalues().values == 0


def test_a_million_parameters_need_no_matrix():
    scales = np.r_[np.linspace(0, 1, 10**6 - 1), 5.0]
    pairs = Hessian(lambda x: x @ (scales * x) / 2, np.ones(10**6)).eigenvalues(tolerance=1e-4)
    assert pairs.values[0] == pytest.approx(5, rel=1e-8)


def test_a_plane_of_a_quadratic_is_its_closed_form():
    t = np.array([-1.0, 0.0, 2.0])
    plane = loss_slice(
        lambda p: p["a"] ** 2 + 3 * p["b"], {"a": 1.0, "b": 0.0}, [{"a": 1, "b": 0}, {"a": 0, "b": 1}], t
    )
    assert plane == pytest.approx((1 + t[:, None]) ** 2 + 3 * t)
    with pytest.raises(InputError, match="shapes"):
        loss_slice(lambda x: x @ x, [1.0, 1.0], [[1.0]], t)


@pytest.mark.parametrize("axis", [0, -1])
def test_random_directions_have_each_units_norm(network, axis):
    weights = network[1]
    for (original, _), (direction, bias) in zip(weights, random_direction(weights, 0, axis), strict=True):
        assert np.linalg.norm(direction, axis=1 + axis) == pytest.approx(np.linalg.norm(original, axis=1 + axis))
        assert not bias.any()


def test_the_compiled_search_finds_the_top_eigenpair_and_its_true_residual(network):
    objective, weights, dense, eigenvalues = network
    for tolerance in (1e-3, 1e-8, 1e-13):
        pairs = Hessian(objective, weights).eigenvalues(tolerance=tolerance)
        vector = np.asarray(ravel_pytree(pairs.vectors[0])[0])
        assert abs(pairs.values[0] - eigenvalues[-1]) <= pairs.residuals[0] <= 3 * tolerance * eigenvalues[-1]
        assert pairs.residuals[0] == pytest.approx(np.linalg.norm(dense @ vector - pairs.values[0] * vector), abs=1e-13)


@pytest.mark.parametrize("scale", [1e-200, 1e-100, 1.0, 1e100, 1e200])
@pytest.mark.parametrize("top", [1.0, 5.0, -0.5], ids=["crowded", "apart", "negative"])
def test_eigenvalues_scale_with_f(scale, top):
    diagonal = np.r_[np.linspace(0.01, 0.99, 199) - 2 * (top < 0), top]
    hessian = Hessian(Partial(lambda d, x: x @ (d * x) / 2, scale * diagonal), np.ones(200))
    assert hessian.eigenvalues().values / scale == pytest.approx(top, rel=1e-10)
    assert hessian.eigenvalues("least").values / scale == pytest.approx(diagonal[0], rel=1e-8)
    assert hessian.density(probes=1).eigenvalue.max() / scale == pytest.approx(top, rel=1e-4)


def test_a_hessian_is_of_the_function_as_it_was():
    factor = 1.0

    def bowl(x):
        return factor * x @ (np.arange(30) * x) / 2

    before = Hessian(bowl, np.ones(30))
    factor = 2.0
    values = [hessian.eigenvalues().values[0] for hessian in (before, Hessian(bowl, np.ones(30)))]
    assert values == pytest.approx([29, 58])


@pytest.mark.parametrize(("lowest", "tolerance"), [(-1e8, 1e-8), (-1e3, 1e-3)])
def test_a_large_negative_eigenvalue_does_not_hide_the_top_one(lowest, tolerance):
    diagonal = np.r_[lowest, np.random.default_rng(0).uniform(size=500), 1.3]
    pairs = Hessian(lambda x: x @ (diagonal * x) / 2, np.ones(502)).eigenvalues(tolerance=tolerance)
    assert pairs.values[0] == pytest.approx(1.3, rel=0.01)


@pytest.mark.thorough
def test_a_differential_equation_has_its_closed_form_hessian():
    """y′ = Σp − y from 0 gives y(1) = (1 − 1/e)Σp."""

    def miss(p):
        return odeint(lambda y, t, p: p.sum() - y, 0.0, jnp.array([0.0, 1.0]), p)[-1] ** 2 + p @ p

    values = Hessian(miss, np.full(20, 0.1)).eigenvalues("largest", 3).values
    assert values == pytest.approx([2 + 40 * (1 - np.exp(-1)) ** 2, 2, 2], rel=1e-5)


def test_a_small_negative_eigenvalue_shows_beside_a_crowd_of_zeros():
    diagonal = np.r_[-1e-5, np.zeros(500), np.geomspace(0.01, 3, 8)]
    least = Hessian(lambda x: x @ (diagonal * x) / 2, np.ones(509)).eigenvalues("least", tolerance=1e-4)
    assert least.values[0] == pytest.approx(-1e-5)
