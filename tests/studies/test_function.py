import jax.numpy as jnp
import numpy as np
import optax
import pytest

from optscape import InputError, Objective, diagnose, ellipse
from optscape.papers.nesterov.experiments.problems import ellipse_problem
from optscape.papers.nesterov.lemmas.oscillating import oscillating_constants


def oscillating(epsilon, frequency):
    """As a user would write it: NaN at the origin, and with no stated minimum."""
    epsilon, frequency = np.array([[epsilon], [frequency]])  # As arrays, all values share one compilation.
    return lambda x: jnp.sum(x**2 * (1 + epsilon * jnp.sin(2 * frequency * jnp.log(jnp.abs(x))))) / 2


def thorough(*case):
    return pytest.param(*case, marks=pytest.mark.thorough)


def constants(found):
    return found.smoothness, found.convexity, found.aiming, found.pl


@pytest.mark.parametrize(
    ("epsilon", "frequency"), [thorough(0.3, 0.5), thorough(0.2, 2), (0.075, 6), thorough(0.03, 10)]
)
def test_the_oscillating_functions_closed_forms_are_recovered(epsilon, frequency):
    found, exact = diagnose(oscillating(epsilon, frequency), [1.3]), oscillating_constants(epsilon, frequency)
    assert found.status == "benign"
    assert constants(found) == pytest.approx(
        (exact.smoothness, exact.convexity, exact.aiming, exact.pl_sharp), rel=1e-3
    )
    assert (found.growth, found.quasar) == pytest.approx((exact.growth, exact.quasar), rel=1e-3)


@pytest.mark.parametrize("level", [thorough(0.01), 0.05])
def test_the_ellipses_closed_forms_are_recovered(level):
    found, exact = diagnose(ellipse().function, [1.0, 1.0], level=level), ellipse_problem(level)
    assert constants(found)[:3] == pytest.approx((exact.smoothness, exact.convexity, exact.aiming), rel=1e-3)
    assert found.minimiser == pytest.approx([0.8389776982, 0.4647788761], abs=1e-5)
    assert (found.minimisers, found.dimension) == ("curved manifold", 1)
    assert all(found.theorems[f"Theorem {number}"].startswith("does not apply") for number in (11, 13, 14, 15))
    assert found.prescription["nesterov"]["heuristic"]


@pytest.mark.thorough
def test_the_spheres_closed_forms_are_recovered():
    found = diagnose(lambda x: (jnp.linalg.norm(x) - 1) ** 2 / 2, [1.0, 0.5, 0.3], radius=0.5)
    assert constants(found) == pytest.approx((1, -1, 1, 1), rel=1e-3)


@pytest.mark.parametrize(("size", "flat"), [thorough(5, 0), (60, 7), thorough(1000, 0)])
def test_rotated_quadratics_are_recovered(size, flat):
    rng = np.random.default_rng(0)
    rotation, centre = np.linalg.qr(rng.normal(size=(size, size)))[0], rng.normal(size=size)
    matrix = rotation * np.r_[np.zeros(flat), np.geomspace(1e-3, 3, size - flat)] @ rotation.T
    found = diagnose(lambda x: (x - centre) @ matrix @ (x - centre) / 2 + 7, np.zeros(size), steps=10)
    assert (found.minimum, found.dimension) == (pytest.approx(7, abs=1e-12), flat)
    assert constants(found) == pytest.approx((3, 0 if flat else 1e-3, 1e-3, 1e-3), rel=1e-4, abs=1e-12)


def test_each_witness_attains_its_constant():
    objective = Objective(oscillating(0.075, 6))
    found = diagnose(objective, [1.0], steps=20)
    x = found.witnesses["aiming"]
    assert 2 * (objective.gradient(x) * x - objective(x)) / x**2 == pytest.approx(found.aiming, rel=1e-4)
    assert found.sides["smoothness"] == "can only be too small"


@pytest.mark.parametrize(
    ("function", "start", "radius", "status"),
    [
        thorough(lambda x: (x**2 - 1) ** 2, 2.0, 2.5, "several local minima"),
        (oscillating(0.2, 6), [1.0], None, "several local minima"),
        (lambda x: jnp.exp(x[0]) + x[1] ** 2, [1, 1], None, "no minimiser"),
        (lambda x: jnp.logaddexp(0, -x), 0.0, None, "no minimiser"),
        (lambda x: x[0] ** 2 - x[1] ** 2, [1, 0], None, "no minimiser"),
        (lambda x: jnp.abs(x[0]) + x[1] ** 2, [1, 1], None, "kink"),
        thorough(lambda x: x**2 + 0.01 * jnp.abs(x - 0.4), 1.0, None, "kink"),
        (lambda x: jnp.abs(x) ** 1.5, 1.0, None, "kink"),
        thorough(lambda x: x @ x + 0.1 * jnp.linalg.norm(x - 0.4), [1, 1, 1], None, "kink"),
        (lambda x: 1 + x[0] ** 4 + x[1] ** 2, [1, 1], None, "degenerate"),
        (lambda x: jnp.maximum(x, 0) ** 2, 1.0, None, "plateau"),
        thorough(lambda x: jnp.sum(jnp.abs(x) ** 1.5), [1, 1], None, "kink"),
        thorough(lambda x: jnp.sum(jnp.abs(x) ** 1.9), [1, 1], None, "kink"),
        thorough(lambda x: x @ x + jnp.where(x[0] > 0.5, 0.05, 0), [1, 1], None, "kink"),
        (lambda x: jnp.sum(jnp.abs(x) ** 2.1), [1, 1], None, "degenerate"),
        (lambda x: (x[0] / 1e8 - 1) ** 2 + (x[1] - 1) ** 2, [0, 0], None, "ill-conditioned"),
    ],
)
def test_a_landscape_that_is_not_benign_gets_no_prescription(function, start, radius, status):
    found = diagnose(function, start, radius, steps=20)
    assert (found.status, found.prescription, found.theorems) == (status, {}, {})
    assert found.notes


def test_unscaled_least_squares_reaches_its_minimum_and_asks_for_rescaling():
    t = np.linspace(0, 100, 50)
    found = diagnose(lambda w: jnp.sum((np.vander(t, 5) @ w - np.sin(t / 30)) ** 2), np.zeros(5))
    best = np.linalg.lstsq(np.vander(t / 100, 5), np.sin(t / 30))[1][0]
    assert (found.status, found.minimum) == ("ill-conditioned", pytest.approx(best, rel=1e-8))


@pytest.mark.thorough
def test_rounding_in_f_hides_neither_a_minimiser_nor_a_soft_direction():
    function, exact = oscillating(0.112, 7.5), oscillating_constants(0.112, 7.5)
    lifted = diagnose(lambda x: function(x) + 3, [-0.7])
    assert (lifted.status, lifted.aiming) == ("PL only", pytest.approx(exact.aiming, rel=1e-3))
    soft = diagnose(lambda x: 1e12 + 1e-6 * x[0] ** 2 / 2 + x[1] ** 2, [1.0, 1.0])
    assert (soft.aiming, soft.pl) == pytest.approx((1e-6, 1e-6), rel=1e-3)


@pytest.mark.thorough
def test_crossing_lines_of_minimisers_get_no_prescription():
    assert diagnose(lambda x: (x[0] * x[1]) ** 2, [1, 0.5], 2.0).prescription == {}


def test_a_sharp_but_smooth_function_is_no_kink():
    assert diagnose(lambda x: jnp.sqrt(1e-8 + x**2), 1.0).smoothness == pytest.approx(1e4, rel=1e-3)


def test_the_runs_use_the_function_as_it_was_when_diagnosed():
    scale = [50.0]
    found = diagnose(lambda x: scale[0] * x**2, 1.0, steps=1)
    scale[0] = 1.0
    assert found.trials.curves.value.iloc[0] == pytest.approx(50)


def test_without_strong_aiming_only_gradient_descent_is_prescribed():
    found = diagnose(oscillating(0.1, 6), [1.0], steps=20)
    assert (found.status, list(found.prescription)) == ("PL only", ["gd"])


def test_the_prescription_is_remark12s_and_holds_when_run_on_a_pytree():
    function = oscillating(0.05, 6)
    found = diagnose(lambda p: function(p["x"]), {"x": 1.0}, optimiser=optax.sgd(0.1), steps=60, runs=50)
    assert found.prescription["nesterov"]["step_size"] == pytest.approx(found.aiming / found.convexity**2)
    outcomes = found.trials.checks.pivot(index="method", columns="noise", values="outcome")
    assert (outcomes.loc[["gd", "agnes"]] == "holds").all(axis=None)
    assert outcomes.loc["nesterov"].to_dict() == {
        "none": "holds",
        "additive": "holds",
        "multiplicative": "not_applicable",
    }
    assert found.trials.curves.query("method == 'own' and noise == 'none'").value.iloc[-1] < 1e-3


@pytest.mark.parametrize(
    ("function", "start", "options", "message"),
    [
        (lambda x: x**2, 0.0, {}, "give a radius"),
        (lambda x: x**2, 1.0, {"radius": 1, "level": 1}, "not both"),
        (lambda x: x**2, 1.0, {"radius": -1}, "radius must be positive"),
        (lambda x: x**2, 1.0, {"runs": 5}, "runs: .* 30"),
        (lambda x: x - jnp.log(x), 3.0, {"radius": 2}, "NaN or infinite at"),
        (lambda x: 1e-200 * x**2, 1.0, {}, "steepest slope .* rescale"),
        (lambda x: x**2, 1.0, {"radius": 1e200}, "size of the region .* rescale"),
        (lambda x: x @ x, np.ones(2001), {}, "at most 2000"),
    ],
)
def test_bad_requests_are_named(function, start, options, message):
    with pytest.raises(InputError, match=message):
        diagnose(function, start, **options)


@pytest.mark.thorough
def test_a_tiny_f_keeps_its_curved_manifold():
    found, exact = diagnose(lambda x: 1e-100 * ellipse().function(x), [1, 1], level=1e-102), ellipse_problem(0.01)
    assert found.minimisers == "curved manifold"
    assert (1e100 * found.smoothness, 1e100 * found.aiming) == pytest.approx((exact.smoothness, exact.aiming), rel=1e-3)


@pytest.mark.parametrize(
    ("centre", "start", "scale"), [thorough(1.0, 1e-20, 1e100), thorough(1e15, 0.0, 1.0), (1e-20, 0.0, 1.0)]
)
def test_a_start_near_the_origin_does_not_set_the_scale_of_the_way(centre, start, scale):
    found = diagnose(lambda x: scale * (x - centre) ** 2 / 2, start)
    assert (found.status, found.minimiser / centre) == ("benign", pytest.approx(1))
    assert np.divide(constants(found), scale) == pytest.approx(1)
