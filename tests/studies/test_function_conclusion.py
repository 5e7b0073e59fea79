"""That `diagnose` says no more than it found, and that what it prints is what it ran."""

import json

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pandas as pd
import pytest
from jax.experimental.ode import odeint
from scipy.optimize import brentq, least_squares

from optscape import MLP, GaussianNoise, GradientDescent, diagnose, run, save_study
from optscape.geometry.descent import descend
from optscape.geometry.field import Field
from optscape.geometry.flaws import trouble_outside
from optscape.geometry.minimisers import find_minimisers
from optscape.geometry.region import Region
from optscape.geometry.scores import krylov_space
from optscape.objectives.flat import flat_function
from optscape.studies.summary import describe, sections

BRIEF = {"steps": 20, "runs": 30}


def printed(found):
    return describe(found.tables()["summary"])


def plain_path(function, start, settings, steps):
    """Every x and x′ of the Nesterov paper's equation (10)."""
    gradient, root = jax.jit(jax.grad(function)), settings["alpha"] ** 0.5
    points, lookaheads, velocity = [np.array(start)], [np.array(start)], 0.0
    for _ in range(steps):
        slope = np.asarray(gradient(lookaheads[-1]))
        velocity = settings["momentum"] * (velocity - root * slope)
        points.append(lookaheads[-1] - settings["step_size"] * slope)
        lookaheads.append(points[-1] + root * velocity)
    return np.array(points), np.array(lookaheads)


def bumped_bowl(curvatures, place, height, width):
    height, width = np.array([[height], [width]])  # As arrays, all values share one compilation.
    return lambda x: curvatures @ x**2 / 2 + height @ jnp.exp(-jnp.sum((x - place) ** 2) / (2 * width**2))


def test_a_bump_that_only_a_run_meets_revises_the_constants_and_the_runs():
    curvatures, start = np.linspace(0.1, 1, 40), np.ones(40)
    place = start - curvatures * start  # Where a step of 1/L lands, on the bowl alone.
    bumped = bumped_bowl(curvatures, place, 1e-4, 0.003)
    found = diagnose(bumped, start, **BRIEF)
    eigenvalues = np.linalg.eigvalsh(jax.hessian(bumped)(place))
    assert found.convexity <= eigenvalues[0] * (1 - 1e-9) < -10
    first = found.trials.checks.iloc[0]
    assert (first.method, first.step_size, first.outcome) == ("gd", pytest.approx(1 / found.smoothness), "holds")


def test_a_bump_that_only_a_noisy_run_meets_counts_too():
    curvatures, start, noise = np.linspace(0.1, 1, 40), np.ones(40), GaussianNoise(multiplicative=1.0)
    bowl = run(lambda x: curvatures @ x**2 / 2, GradientDescent(0.5), start, 2, noise=noise, runs=30).final
    place = bowl[np.argsort(np.linalg.norm(bowl, axis=1))[15]] + 1e-3 * np.eye(40)[7]
    found = diagnose(bumped_bowl(curvatures, place, 0.05, 1e-3), start, **BRIEF)
    assert found.smoothness == pytest.approx(0.05 / 1e-3**2, rel=1e-2)
    assert found.status != "benign"


def test_a_dip_along_one_coordinate_of_many_is_found_and_bounds_the_benign_ball():
    curvatures, shift = np.linspace(0.2, 1, 40), np.arange(40.0)

    def along(t):
        return curvatures[17] * t**2 / 2 - 1.5 * jnp.exp(-((t + 1.6) ** 2) / 0.02)

    def dipped(x):
        y = x - shift
        return curvatures @ y**2 / 2 - curvatures[17] * y[17] ** 2 / 2 + along(y[17])

    found = diagnose(dipped, shift + 0.3, **BRIEF)
    assert found.status == "several local minima"
    assert found.witnesses[found.status][17] - 17 == pytest.approx(brentq(jax.grad(along), -1.65, -1.55), abs=1e-6)
    edge = -brentq(lambda t: t * jax.grad(along)(t) - along(t), -1.5, -1.0)
    assert 0.94 * edge < found.benign_radius < edge


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.thorough)])
def test_a_saddle_off_every_axis_is_found(seed):
    """A ring of minima, tilted so that it keeps one minimiser, with a saddle opposite and one in the middle."""
    rng = np.random.default_rng(seed)
    rotation, shift = np.linalg.qr(rng.normal(size=(4, 4)))[0], rng.normal(size=4)

    def tilted_ring(x):
        y = rotation @ (x - shift)
        return (y[0] ** 2 + y[1] ** 2 - 1) ** 2 + 0.3 * y[0] + (y[2] - y[0] ** 2) ** 2 + 2 * (y[3] - y[1]) ** 2

    found = diagnose(tilted_ring, shift + np.array([-0.5, 0.5, 0, 0]) @ rotation, radius=2.5, **BRIEF)
    y = rotation @ (found.witnesses["not PL"] - shift)
    assert (found.status, found.prescription) == ("not PL", {})
    assert np.abs(np.sort(np.roots([4, 0, -4, 0.3]))[1:] - y[0]).min() < 1e-5
    assert y[1:] == pytest.approx([0, y[0] ** 2, 0], abs=1e-5)


@pytest.mark.thorough
def test_a_factorisation_of_lower_rank_is_a_saddle():
    rng = np.random.default_rng(3)
    matrix = rng.normal(size=(3, 2)) @ rng.normal(size=(2, 3))
    left, sizes, right = np.linalg.svd(matrix)
    start = {"U": left[:, :2] * sizes[:2] ** 0.5 + 0.01, "V": right[:2].T * sizes[:2] ** 0.5}
    found = diagnose(lambda p: jnp.sum((p["U"] @ p["V"].T - matrix) ** 2) / 2, start, 1.2 * (2 * sizes[1]) ** 0.5)
    saddle = found.witnesses["not PL"]
    assert np.linalg.svd(saddle["U"] @ saddle["V"].T)[1] == pytest.approx([sizes[0], 0, 0], abs=1e-4)


@pytest.mark.parametrize("power", [3, pytest.param(2, marks=pytest.mark.thorough)])
def test_a_narrow_valley_has_the_pl_constant_of_a_fine_grid(power):
    found = diagnose(lambda x: (1 - x[0]) ** 2 + 100 * (x[1] - x[0] ** power) ** 2, [-1.2, 1.0], **BRIEF)
    x, rise = np.meshgrid(np.linspace(-1.2, 3.2, 2000), np.linspace(-0.05, 0.05, 1001))
    inside = np.hypot(x - 1, x**power + rise - 1) <= 2.2
    squares = (2 * (x - 1) - 200 * power * rise * x ** (power - 1)) ** 2 + (200 * rise) ** 2
    least = (squares / (2 * (1 - x) ** 2 + 200 * rise**2))[inside].min()
    assert found.status == "PL only"
    assert 0.99 * least < found.pl <= least


def test_a_classifier_that_separates_its_data_has_no_minimiser():
    rng, network = np.random.default_rng(0), MLP([6, 8, 3])
    inputs, labels = rng.normal(size=(20, 6)), rng.integers(3, size=20)

    def loss(weights):
        return optax.softmax_cross_entropy_with_integer_labels(network(weights, inputs), labels).mean()

    found = diagnose(loss, network.init(seed=0), radius=0.1, optimiser=optax.sgd(0.1))
    assert found.status == "no minimiser"
    assert "not run" in found.notes[-1]


def test_descent_follows_the_narrow_valley_of_a_fit_of_two_exponentials():
    times = np.arange(33) * 10.0
    data = 0.4 + 2 * np.exp(-0.013 * times) - 1.5 * np.exp(-0.022 * times) + 1e-3 * np.sin(times)

    def misfit(x):
        return x[0] + x[1] * jnp.exp(-x[3] * times) + x[2] * jnp.exp(-x[4] * times) - data

    function, start, _ = flat_function(lambda x: jnp.sum(misfit(x) ** 2), [0.5, 1.5, -1, 0.01, 0.02])
    end = descend(Field(function, 5), start)
    assert end.settled
    assert end.value == pytest.approx(2 * least_squares(jax.jit(misfit), start, gtol=1e-14).cost, rel=1e-6)


def test_what_is_printed_and_tabulated_is_what_was_run(tmp_path):
    curvatures, start = np.array([0.04, 1.0]), [6.0, 8.0]
    with jax.enable_x64(False):
        found = diagnose(lambda x: curvatures @ x**2 / 2, start, radius=2.5, multiplicative=2.0, **BRIEF)
    assert (found.start_distance, found.benign_radius) == (pytest.approx(7.5, rel=1e-12), 2.5)
    assert dict(printed(found))["start"].startswith("7.5 outside")
    save_study(found, tmp_path)
    checks, prescribed = (pd.read_csv(tmp_path / f"tables/{name}.csv") for name in ("checks", "prescription"))
    shared = ["noise", "method", "step_size", "alpha", "momentum"]
    assert checks[shared].equals(prescribed[shared])
    assert checks.query("method == 'gd'").step_size.tolist() == pytest.approx([1, 1, 1 / 5])
    lines = [
        text
        for heading, lines in sections(found.tables()["summary"]).items()
        if "noise" in heading
        for _, text in lines
    ]
    for check, line in zip(checks.to_dict("records"), lines, strict=True):
        assert f"η = {check['step_size']:.6g}" in line
        curve = found.trials.curves.query("noise == @check['noise'] and method == @check['method']")
        assert curve.momentum.to_numpy() == pytest.approx(check["momentum"])
        if check["noise"] == "none":
            points, _ = plain_path(lambda x: curvatures @ x**2 / 2, [1.5, 2.0], check, 20)
            assert curve.value.to_numpy() == pytest.approx(points**2 @ curvatures / 2, rel=1e-9)
        elif check["method"] == "gd":
            noise = GaussianNoise(**{check["noise"]: check["sigma"]})
            path = run(
                lambda x: curvatures @ x**2 / 2, GradientDescent(check["step_size"]), [1.5, 2], 20, noise=noise, runs=30
            )
            assert curve.value.to_numpy() == pytest.approx(path.values, rel=1e-9)


def test_a_double_well_gets_advice_for_its_largest_benign_ball_and_runs_ones_own_optimiser(tmp_path):
    """Around 1, the aiming ratio of (x² − 1)² is 2(x + 1)(3x − 1), which is positive for x > 1/3."""
    found = diagnose(lambda x: (x**2 - 1) ** 2, 3.5, optimiser=optax.sgd(0.01), **BRIEF)
    ball, radius = found.benign_ball, found.benign_radius
    assert (found.status, found.prescription, ball.status) == ("several local minima", {}, "benign")
    assert 0.94 * 2 / 3 < radius < 2 / 3
    assert ball.smoothness == pytest.approx(12 * (1 + radius) ** 2 - 4)
    assert ball.aiming == pytest.approx(2 * (2 - radius) * (2 - 3 * radius))
    assert ball.start_distance == pytest.approx(2.5 - radius)
    assert found.trials.checks.method.tolist() == ["own"] * 3
    assert found.trials.curves.value.iloc[1] == pytest.approx(((3.5 - 0.04 * 3.5 * 11.25) ** 2 - 1) ** 2)
    save_study(found, tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["benign_radius"], summary["benign_ball"]["prescription"]) == (radius, ball.prescription)


def test_trouble_outside_a_sub_level_set_lies_outside_it():
    """Aiming fails for log(1 + x²) past |x| = 1.99, and the set reaches |x| = 3."""
    function, centre, _ = flat_function(lambda x: jnp.log1p(x @ x), [0.0])
    region = Region(find_minimisers(Field(function, 1), centre, 1.0), 10.0, np.log(10))
    assert 3 < abs(trouble_outside(region, 1.0)[0]) < 3.1


def test_a_default_ball_that_leaves_the_domain_of_f_is_shrunk():
    found = diagnose(lambda x: x - jnp.log(x), 3.0, **BRIEF)
    assert (found.status, np.isnan(found.smoothness)) == ("not benign", True)
    assert 0.88 < found.benign_radius < 1
    assert found.benign_ball.smoothness == pytest.approx((1 - found.benign_radius) ** -2)


@jax.custom_vjp
def cosh(x):
    return jnp.cosh(x)


cosh.defvjp(lambda x: (cosh(x), x), lambda x, weight: (weight * jnp.sinh(x),))


def test_a_function_with_only_a_reverse_derivative_is_diagnosed():
    found = diagnose(cosh, 1.5, **BRIEF)
    assert (found.status, found.smoothness, found.convexity) == (
        "benign",
        pytest.approx(np.cosh(1.5)),
        pytest.approx(1),
    )


@pytest.mark.parametrize("each", [jnp.cosh, cosh])
def test_krylov_spaces_in_many_dimensions_hold_the_hessians_products(each):
    """Over two batches, and beside a point at which f is NaN."""
    rng, size = np.random.default_rng(0), 20
    matrix = rng.normal(size=(size, size)) / size
    field = Field(flat_function(lambda x: jnp.sum(each(matrix @ x)), np.ones(size))[0], size)
    points = rng.normal(size=(field.batch + 5, size))
    points[3] = np.nan
    basis, products = (np.delete(part, 3, 0) for part in krylov_space(field, points, np.ones((1, 1, size)), 6, rng))
    hessians = matrix.T * np.cosh(np.delete(points, 3, 0) @ matrix.T)[:, None] @ matrix
    assert np.abs(products - basis @ hessians).max() < 1e-13
    assert np.abs(basis @ basis.mT - np.eye(6)).max() < 1e-13


def test_a_hessian_is_decomposed_again_only_once_it_changes():
    field = Field(flat_function(lambda x: x[0] ** 2 + x[1] ** 4, [1.0, 1.0])[0], 2)
    first, same, other = (field.bend(np.array(point)) for point in ([1.0, 1.0], [5.0, 1.0], [5.0, 1 + 1e-12]))
    assert same is first
    assert other.eigenvalues[1] - first.eigenvalues[1] == pytest.approx(24e-12, rel=1e-3, abs=0)


@pytest.mark.thorough
def test_a_function_that_solves_an_ode_is_diagnosed():
    def miss(p):
        return (odeint(lambda y, t, p: p[0] - y, 0.0, jnp.array([0.0, 1.0]), p)[-1] - 0.5) ** 2 + p[1] ** 2

    found = diagnose(miss, [0.0, 0.5], **BRIEF)
    assert found.status == "benign"
    assert (found.smoothness, found.convexity) == pytest.approx((2, 2 * (1 - np.exp(-1)) ** 2), rel=1e-3)
