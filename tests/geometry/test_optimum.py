import jax.numpy as jnp
import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse import csr_array, random_array
from sklearn.linear_model import Lasso, LogisticRegression

from optscape import LinearModel, solve_optimum
from optscape.objectives.linear_calculus import Calculus


def test_the_mushrooms_have_the_shape_of_the_libsvm_file(records):
    assert records.features.shape == (8124, 112)
    assert set(records.features.sum(axis=1)) == {21}


@pytest.mark.parametrize(
    ("regulariser", "value", "norm", "least_eigenvalue"),
    [
        ("norm", 0.017123890342559, 13.71767691, 7.28986e-5),
        ("g", 0.031558530556548, 9.01412466, 4.50744e-5),
        ("l2", 0.050301979486148, 7.34790084, 1e-3),
    ],
)
def test_optima_on_the_mushrooms_have_the_reference_values(records, regulariser, value, norm, least_eigenvalue):
    model = LinearModel(records.features, records.targets, regulariser, 1e-3)
    optimum = solve_optimum(model)
    assert (optimum.status, optimum.value) == ("attained", pytest.approx(value, abs=2e-15))
    assert np.linalg.norm(optimum.weights) == pytest.approx(norm, abs=1e-7)
    assert np.linalg.eigvalsh(Calculus(model).hessian(optimum.weights))[0] == pytest.approx(least_eigenvalue, rel=1e-5)


def test_the_plain_loss_on_the_mushrooms_has_no_minimiser(records):
    optimum = solve_optimum(LinearModel(records.features, records.targets, "none"))
    assert (optimum.status, optimum.value) == ("not_attained", 0)


@pytest.mark.parametrize("seed", range(8))
def test_existence_of_a_minimiser_agrees_with_a_linear_program(seed):
    rng = np.random.default_rng(seed)
    features = (rng.random((60, 8)) < np.linspace(0.6, 0.05, 8)) * rng.lognormal(0, 3, 8)
    targets = rng.choice([-1.0, 1.0], 60)
    signed = targets[:, None] * features
    separation = -linprog(-signed.sum(0), np.vstack([-signed, signed]), np.repeat([0, 1], 60), bounds=(None, None)).fun
    status = solve_optimum(LinearModel(csr_array(features), targets, "none")).status
    assert status == ("not_attained" if separation > 1e-6 else "attained")


def test_a_wide_sparse_problem_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    features, targets = random_array((200, 3000), density=0.01, rng=rng, format="csr"), rng.choice([-1.0, 1.0], 200)
    model = LinearModel(features, targets, "l2", 1e-3)
    peer = LogisticRegression(C=1 / (200 * 1e-3), fit_intercept=False, tol=1e-12, solver="newton-cg")
    assert solve_optimum(model).value == pytest.approx(model.value(peer.fit(features, targets).coef_[0]), rel=1e-12)


def test_a_users_l1_regulariser_agrees_with_the_lasso():
    rng = np.random.default_rng(0)
    features, targets = rng.normal(size=(50, 10)), rng.normal(size=50)
    model = LinearModel(csr_array(features), targets, lambda w: jnp.sum(jnp.abs(w)), 0.1, "squared")
    peer = Lasso(0.1, fit_intercept=False, tol=1e-14).fit(features, targets).coef_
    optimum = solve_optimum(model)
    assert (peer == 0).any()
    assert (optimum.status, optimum.value) == ("attained", pytest.approx(float(model.value(peer)), rel=1e-10))


def test_a_regulariser_that_is_not_convex_gives_only_an_upper_bound():
    model = LinearModel(csr_array(np.eye(2)), np.ones(2), lambda w: jnp.sum(w**2 / (0.01 + w**2)), 0.02)
    assert solve_optimum(model).status == "approximate"


def test_a_strong_norm_penalty_has_its_minimum_at_the_origin(records):
    assert solve_optimum(LinearModel(records.features, records.targets, "norm", 10.0)).value == pytest.approx(np.log(2))


def test_rare_words_do_not_slow_newtons_method_on_g(monkeypatch):
    monkeypatch.setattr("optscape.geometry.optimum.MOST_NEWTON_STEPS", 23)  # Undamped steps need 29.
    monkeypatch.delattr("optscape.geometry.optimum._solve_across_kinks")
    rng = np.random.default_rng(0)
    words = (20_000 ** rng.random(80_000)).astype(int)
    counts = csr_array((np.ones(80_000), (np.arange(80_000) // 80, words)))
    model = LinearModel(counts, np.where(rng.random(1000) < 0.05, 1, -1), "g")
    optimum = solve_optimum(model)
    assert optimum.status == "attained"
    assert np.abs(Calculus(model).value_and_gradient(optimum.weights)[1]).max() < 1e-9
