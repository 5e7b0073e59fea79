import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.linalg import null_space
from scipy.optimize import minimize

from optscape import MLP, InputError, Regression, ellipse, nearest_minimiser
from optscape.geometry.nearest_minimiser import Interpolants
from optscape.geometry.residuals import Residuals
from optscape.measurements.aiming import measure
from optscape.objectives.flat import Layout, flatten
from optscape.runtime.precision import double_precision
from optscape.settings.geometry import Aiming

RNG = np.random.default_rng(0)
INPUTS, TARGETS = RNG.normal(size=(4, 9)), RNG.normal(size=4)
LINEAR = Regression(lambda w, x: x @ w, INPUTS, TARGETS)
ELLIPSE = Regression(lambda w, x: x @ w**2, np.array([[0.5, 3.0]]), np.ones(1))


def test_a_linear_model_projects_by_the_pseudo_inverse():
    start = RNG.normal(size=9)
    offset, hessian = np.linalg.pinv(INPUTS) @ (INPUTS @ start - TARGETS), INPUTS.T @ INPUTS / 4
    found = nearest_minimiser(LINEAR, start)
    assert (found.failure, found.loss < 1e-25) == (None, True)
    assert found.point == pytest.approx(start - offset)
    assert found.aiming == pytest.approx(offset @ hessian @ offset / (offset @ offset))
    assert found.eigenvalues == pytest.approx(np.linalg.eigvalsh(hessian)[-4:])


@pytest.mark.parametrize("start", [(1.0, 1.0), (2.0, 1.5), (0.3, 0.2), (30.0, 20.0)])
def test_a_curved_manifold_agrees_with_the_ellipses_closest_point(start):
    found = nearest_minimiser(ELLIPSE, start)
    assert found.point == pytest.approx(np.asarray(ellipse().projection(np.array(start))), abs=1e-5)
    assert found.tangent_share <= 1e-6


def test_the_worst_normal_direction_of_a_linear_model_is_its_softest():
    manifold = Interpolants(LINEAR, np.zeros(9))
    minimiser = manifold.project(np.zeros(9)).point
    eigenvalues, normals = manifold.normal_space(minimiser)
    offset = manifold.worst_offset(minimiser, eigenvalues, normals, 0.1)
    assert manifold.project(minimiser + offset).aiming == pytest.approx(eigenvalues[0])


def test_a_symmetric_start_does_not_end_where_the_distance_is_greatest():
    """From (a, 0) every step stays on the axis, and its end (√2, 0) is normal. The nearest points have x = 6a/5."""
    found = nearest_minimiser(ELLIPSE, [0.1, 0.0])
    assert np.abs(found.point) == pytest.approx([0.12, ((1 - 0.12**2 / 2) / 3) ** 0.5], abs=1e-5)


@pytest.mark.parametrize(
    ("curve", "target", "start", "nearest"),
    [(jnp.sin, 0, 1.57, 0), (jnp.exp, 1, -10, 0), (jnp.exp, 1, 30, 0), (jnp.square, 1, 1e-9, 1), (jnp.square, 0, 1, 0)],
    ids=["a step would leap", "a plateau", "a cliff", "beside a maximum", "a double root"],
)
def test_the_search_reaches_the_nearest_root_where_the_linearisation_misleads(curve, target, start, nearest):
    found = nearest_minimiser(Regression(lambda w, x: x @ curve(w), np.ones((1, 1)), np.full(1, target)), [start])
    assert found.failure is None
    assert found.distance == pytest.approx(abs(start - nearest), abs=1e-6)


@pytest.mark.parametrize(
    "rows",
    [
        INPUTS[[0, 0, 1, 2]],
        INPUTS * np.c_[[1e6, 1, 1, 1e-3]],
        np.linalg.qr(INPUTS[:, :4])[0] * [1, 1, 1e-2, 1e-5] @ INPUTS,
    ],
    ids=["repeated", "unscaled", "nearly dependent"],
)
def test_unfriendly_rows_project_as_their_row_space_does(rows):
    basis = null_space(null_space(rows / np.linalg.norm(rows, axis=1)[:, None]).T)
    found = nearest_minimiser(Regression(lambda w, x: x @ w, rows, rows @ np.ones(9)), np.zeros(9))
    assert found.failure is None
    assert found.point == pytest.approx(basis @ basis.T @ np.ones(9), abs=1e-7)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.thorough) for seed in range(1, 20))])
@double_precision()
def test_an_untrained_network_ends_at_a_constrained_minimum_that_scipy_confirms(seed):
    rng, network = np.random.default_rng(seed), MLP([2, 8, 1])
    inputs, targets, start = rng.normal(size=(6, 2)), rng.normal(size=6), flatten(network.init(seed))
    layout = Layout.of(network.init(seed))

    def errors(flat):
        return np.tanh(inputs @ flat[:16].reshape(8, 2).T + flat[16:24]) @ flat[24:32] + flat[32] - targets

    found = nearest_minimiser(Regression(network, inputs, targets), layout.unflatten(start))
    point = flatten(found.point)
    assert found.failure is None
    assert np.abs(errors(point)).max() < 2e-12
    # Nudged, SciPy would leave a saddle or a point that is not stationary.
    theirs = minimize(
        lambda flat: ((flat - start) @ (flat - start) / 2, flat - start),
        point + 1e-3 * rng.normal(size=33),
        jac=True,
        method="SLSQP",
        constraints={"type": "eq", "fun": errors},
        options={"ftol": 1e-13, "maxiter": 500},
    )
    assert found.distance == pytest.approx((2 * theirs.fun) ** 0.5, rel=1e-8)
    assert point == pytest.approx(theirs.x, abs=1e-3)


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(5))
@double_precision()
def test_an_untrained_network_of_the_students_size_gets_an_offset_in_the_dense_jacobians_row_space(seed):
    inputs, network = np.random.default_rng(seed).normal(size=(100, 12)), MLP([12, *[35] * 9, 1])
    teacher, start = MLP([12, *[20] * 6, 1]), network.init(seed)
    targets = teacher(teacher.init(seed + 5), inputs)
    found = nearest_minimiser(Regression(network, inputs, targets), start)
    assert found.failure is None
    assert network(found.point, inputs) == pytest.approx(targets, abs=1e-11)
    point, offset = flatten(found.point), flatten(start) - flatten(found.point)
    normals = np.asarray(jax.jacrev(lambda w: network(Layout.of(start).unflatten(w), inputs).ravel())(point)).T
    assert np.linalg.norm(offset - normals @ np.linalg.lstsq(normals, offset)[0]) < 1.01e-6 * found.distance


def dense(weights, inputs):
    return jnp.tanh(inputs @ weights["first"]) @ weights["last"]


def tied(weights, inputs):
    return jnp.tanh(jnp.tanh(inputs @ weights["first"]) @ weights["first"].T) @ weights["last"][:6]


def sequence(weights, inputs):
    return jnp.tanh(jnp.stack([inputs, inputs**2], 1) @ weights["first"]).sum(1) @ weights["last"]


OWN = {"first": RNG.normal(size=(6, 7)) / 3, "last": RNG.normal(size=(7, 2)), "unused": np.ones((5, 5))}


@pytest.mark.parametrize(
    ("apply", "weights", "layers"),
    [(MLP([6, 7, 7, 2]), MLP([6, 7, 7, 2]).init(), 2), (dense, OWN, 1), (tied, OWN, 0), (sequence, OWN, 0)],
    ids=["MLP", "dense", "tied", "sequence"],
)
@double_precision()
def test_the_factored_jacobian_is_the_dense_one(apply, weights, layers):
    rng, layout, flat = np.random.default_rng(1), Layout.of(weights), flatten(weights)
    inputs, amounts, vector = rng.normal(size=(5, 6)), rng.normal(size=10), rng.normal(size=len(flat))
    whole = np.asarray(jax.jit(jax.jacfwd(lambda w: apply(layout.unflatten(w), inputs).ravel() / 5**0.5))(flat))
    found = Residuals(Regression(apply, inputs, np.ones((5, 2))), layout, flat).jacobian(flat)
    assert len(found.layers) == layers
    assert found.gram == pytest.approx(whole @ whole.T, abs=1e-12)
    assert found.times(vector) == pytest.approx(whole @ vector, abs=1e-12)
    assert found.combine(amounts) == pytest.approx(amounts @ whole, abs=1e-12)


@pytest.mark.parametrize(
    ("regression", "start", "reason"),
    [
        (Regression(lambda w, x: jnp.tanh(x @ w), INPUTS, np.full(4, 2.0)), np.zeros(9), "loss is still 5.0e-01"),
        (Regression(LINEAR.apply, INPUTS[[0, 0, 1, 2]], TARGETS), np.zeros(9), "rank is 3 for 4 targets"),
        (Regression(lambda w, x: x @ jnp.abs(w), np.ones((1, 2)), np.ones(1)), [3.0, 0.5], "kink"),
        (Regression(lambda w, x: x @ jnp.log(w), np.ones((1, 2)), np.ones(1)), [3.0, -1.0], "not finite"),
        (ELLIPSE, [0.0, 0.0], "rank is 0"),
    ],
    ids=["out of range", "contradictory", "a corner", "NaN", "no slope"],
)
def test_a_hopeless_search_stops_early_and_says_why(regression, start, reason):
    found = nearest_minimiser(regression, start, steps=10_000)
    assert reason in found.failure
    assert found.steps < 100
    assert np.isnan(found.aiming)


def test_a_search_that_runs_out_of_steps_says_so():
    assert "used up its 3 steps" in nearest_minimiser(ELLIPSE, [30.0, 20.0], steps=3).failure
    with pytest.raises(InputError, match="steps"):
        nearest_minimiser(ELLIPSE, [1.0, 1.0], steps=0)


def test_the_setting_limits_the_steps_at_each_checkpoint():
    found = measure(Aiming(steps=3), ELLIPSE, {0: np.array([30.0, 20.0])}, np.nan)
    assert "used up its 3 steps" in found["training"].failure.item()


def test_a_known_minimiser_is_kept_where_the_search_finds_a_further_one():
    """Downhill from 0.3 lies the root 1, but the root 0 is nearer."""
    hump = Regression(lambda w, x: x @ (w * (1 - w) * jnp.exp(-4 * w)), np.ones((1, 1)), np.zeros(1))
    manifold = Interpolants(hump, np.zeros(1))
    assert manifold.project([0.3]).distance == pytest.approx(0.7)
    assert manifold.project_from(np.zeros(1), np.array([0.3])).distance == pytest.approx(0.3)


def test_too_large_a_jacobian_is_refused():
    with pytest.raises(InputError, match="at most 1000 targets"):
        nearest_minimiser(Regression(lambda w, x: x @ w, np.ones((2000, 1)), np.ones(2000)), [0.0])
