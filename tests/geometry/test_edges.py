"""The estimators under changes of units, at extreme strengths, and on input that they must refuse."""

import jax.numpy as jnp
import numpy as np
import pytest
from scipy.sparse import random_array

from optscape import InputError, LinearModel, Regression, curvature_profile, nearest_minimiser, quadratic, solve_optimum
from optscape.geometry.field import length
from optscape.objectives.linear_calculus import DENSE_FEATURES, Calculus

RNG = np.random.default_rng(0)
FEATURES, LABELS, TARGETS = RNG.normal(size=(40, 5)), RNG.choice([-1.0, 1.0], 40), RNG.normal(size=40)
WIDE = random_array((40, 600), density=0.1, rng=RNG).toarray()
SCALES = [1e-100, 1e-10, 1e100]


def l1(weights):
    return jnp.sum(jnp.abs(weights))


def solved(*arguments):
    optimum = solve_optimum(LinearModel(*arguments))
    assert optimum.status == "attained"
    return optimum.value


def reach(model, gap):
    return curvature_profile(model, solve_optimum(model).weights, [gap]).delta[0]


@pytest.mark.parametrize(("regulariser", "degree"), [("none", 0), ("norm", 1), (l1, 1), ("l2", 2)])
def test_the_optimum_does_not_turn_on_the_units_of_features_or_targets(regulariser, degree):
    logistic = solved(FEATURES, LABELS, regulariser, 0.03)
    squared = solved(FEATURES, TARGETS, regulariser, 0.1, "squared")
    for s in SCALES:
        assert solved(s * FEATURES, LABELS, regulariser, 0.03 * s**degree) == pytest.approx(logistic, rel=1e-12)
        value = solved(FEATURES, s * TARGETS, regulariser, 0.1 * s ** (2 - degree), "squared")
        assert value / s**2 == pytest.approx(squared, rel=1e-12)


@pytest.mark.parametrize("features", [FEATURES, WIDE], ids=["tall", "wide"])
@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("strength", [1e-4, 1.0, 1e100])
def test_ridge_regression_has_its_closed_form(features, scale, strength):
    least = strength / 2 * TARGETS @ np.linalg.solve(features @ features.T / 40 + strength * np.eye(40), TARGETS) / 40
    assert solved(features, scale * TARGETS, "l2", strength, "squared") / scale**2 == pytest.approx(least, rel=1e-11)


@pytest.mark.parametrize("regulariser", ["norm", "g", "l2"])
def test_a_crushing_regulariser_leaves_the_loss_at_the_origin_and_a_faint_one_the_plain_loss(regulariser):
    assert solved(FEATURES, LABELS, regulariser, 1e100) == pytest.approx(np.log(2), rel=1e-14)
    assert solved(FEATURES, LABELS, regulariser, 1e-100) == pytest.approx(solved(FEATURES, LABELS, "none"), rel=1e-14)


def test_a_faint_regulariser_still_gives_separable_rows_a_minimiser():
    # With one row x = 1, F = log(1 + exp(−w)) + λw is least at exp(w) = 1/λ − 1.
    assert solved([[1.0]], [1.0], "norm", 1e-30) == pytest.approx(1e-30 * (1 + np.log(1e30)), rel=1e-12, abs=0)


def test_an_exact_fit_and_an_empty_matrix_are_solved():
    assert solved(FEATURES[:, :1], 0.3 * FEATURES[:, 0], "none", 0, "squared") < 1e-30
    assert solved(0 * FEATURES, LABELS, l1, 1.0) == pytest.approx(np.log(2))


@pytest.mark.parametrize("density", [0.02, 0.5])
def test_the_hessian_is_the_same_from_sparse_and_dense_products(density):
    features = random_array((2500, 100), density=density, rng=0).toarray()
    hessian = Calculus(LinearModel(features, np.ones(2500), "l2", 0.1)).hessian(np.zeros(100))
    np.testing.assert_allclose(hessian, features.T @ features / 4 / 2500 + 0.1 * np.eye(100), rtol=1e-12)


@pytest.mark.parametrize("scale", SCALES)
def test_delta_of_least_squares_has_its_closed_form_in_any_units(scale):
    exact = 2e-4 / (np.linalg.eigvalsh(FEATURES.T @ FEATURES / 40)[0] + 0.1)
    by_features = reach(LinearModel(scale * FEATURES, TARGETS, "l2", 0.1 * scale**2, "squared"), 1e-4) * scale**2
    by_targets = reach(LinearModel(FEATURES, scale * TARGETS, "l2", 0.1, "squared"), 1e-4 * scale**2) / scale**2
    assert (by_features, by_targets) == pytest.approx((exact, exact), rel=1e-6)


def test_a_feature_in_small_units_does_not_pass_for_a_repeated_one():
    features = np.column_stack([1e-8 * FEATURES[:, 0], FEATURES[:, 1:4], FEATURES[:, 1]])
    exact = 2e-4 * 1e16 * np.linalg.inv(FEATURES[:, :4].T @ FEATURES[:, :4] / 40)[0, 0]
    assert reach(LinearModel(features, TARGETS, "none", 0, "squared"), 1e-4) == pytest.approx(exact, rel=1e-6)


def test_the_closed_form_for_wide_data_is_what_the_search_without_a_hessian_finds():
    size = DENSE_FEATURES + 1
    features = random_array((40, size), density=0.01, rng=0).toarray()
    wide = LinearModel(features, LABELS, "l2", 0.1)
    tall = LinearModel(np.tile(features, (size // 40 + 1, 1)), np.tile(LABELS, size // 40 + 1), "l2", 0.1)
    assert reach(tall, 1e-3) == pytest.approx(reach(wide, 1e-3), rel=1e-5)


@pytest.mark.parametrize(
    ("objective", "point", "gaps", "message"),
    [
        (quadratic([0.01, 1]), [1, 1], [1e-3], "no minimiser"),
        (quadratic([0, 1]), [0, 0], [1e-3], "one minimiser"),
        (lambda x: 1 + x**2, 0.0, [1e-20], "lost in the rounding"),
        (lambda x: (x - 1e8) ** 2, 1e8, [1e-20], "within rounding"),
        (jnp.log, 0.0, [1e-3], "infinite at the minimiser"),
        (LinearModel(FEATURES, LABELS), np.zeros(5), [1e-3], "no minimiser"),
        (LinearModel(FEATURES, LABELS), np.zeros(4), [1e-3], "each of 5 features"),
    ],
)
def test_a_profile_that_would_mean_nothing_is_refused(objective, point, gaps, message):
    with pytest.raises(InputError, match=message):
        curvature_profile(objective, point, gaps)


@pytest.mark.parametrize("scale", [1e-170, 1e170])
def test_features_that_cannot_be_squared_are_refused(scale):
    with pytest.raises(InputError, match="rescale"):
        solve_optimum(LinearModel(scale * FEATURES, LABELS))


@pytest.mark.parametrize("scale", [0.0, 1e-200, 1e200])
def test_lengths_survive_squares_out_of_range(scale):
    assert length(scale * np.array([-3.0, 4.0])) == pytest.approx(5 * scale, rel=1e-15, abs=0)
    assert length(np.array([[-scale], [2.0]])).tolist() == [scale, 2]


def test_the_projection_fits_huge_weights_and_stays_at_the_origin():
    inputs = FEATURES[:3]
    regression, start = Regression(lambda w, x: x @ w, inputs, np.zeros(3)), 1e6 * TARGETS[:5]
    assert nearest_minimiser(regression, start).distance == pytest.approx(
        length(np.linalg.pinv(inputs) @ inputs @ start)
    )
    still = nearest_minimiser(regression, np.zeros(5))
    assert (still.failure, still.distance) == (None, 0)


def test_tiny_targets_do_not_count_as_fitted_from_the_start():
    found = nearest_minimiser(Regression(lambda w, x: x @ w**2, np.full((1, 1), 1e-20), np.full(1, 1e-20)), [3.0])
    assert found.point == pytest.approx([1.0], rel=1e-9)
