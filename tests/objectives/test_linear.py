from decimal import Decimal, getcontext

import jax
import numpy as np
import pytest
from scipy.sparse import coo_array, csr_array, csr_matrix

from optscape import InputError, LinearModel
from optscape.objectives.linear import g_penalty, logistic_loss, norm_penalty


def test_g_has_the_reference_values():
    assert g_penalty(np.array([1e-4])) == pytest.approx(8.33333333611e-18, rel=1e-11, abs=0)
    assert g_penalty(np.array([1.0])) == pytest.approx(0.0861612696305, rel=1e-11)


@pytest.mark.parametrize("w", np.geomspace(1e-6, 30, 25))
def test_g_matches_sixty_digit_arithmetic(w):
    getcontext().prec = 60
    exact = Decimal(w).exp() + Decimal(-w).exp() - 2 - Decimal(w) ** 2
    assert g_penalty(np.array([-w])) == pytest.approx(float(exact), rel=1e-14, abs=0)


def test_descent_on_g_diverges_from_the_reference_threshold():
    def step(w):
        return w - 0.1 * 0.001 * float(jax.grad(g_penalty)(np.array([w]))[0])

    assert abs(step(12.42)) < 12.42
    assert abs(step(12.43)) > 12.43


def test_derivatives_at_the_origin():
    assert jax.grad(norm_penalty)(np.zeros(3)).tolist() == [0, 0, 0]
    assert jax.grad(logistic_loss)(0.0, 1.0) == -0.5
    assert jax.grad(jax.grad(logistic_loss))(0.0, 1.0) == 0.25


def test_logistic_loss_matches_numpy_far_out():
    margins = np.array([-1e4, -30, -1, 0, 1, 30, 1e4])
    assert logistic_loss(margins, 1.0) == pytest.approx(np.logaddexp(0, -margins), rel=1e-15, abs=0)


def test_g_overflows_to_infinity():
    with np.errstate(over="ignore"):
        assert g_penalty(np.array([1e200])) == np.inf


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, csr_matrix, coo_array])
def test_features_of_any_form_and_type_become_doubles(form):
    model = LinearModel(form(np.array([[100, 100], [0, 1]], np.int8)), [1, -1])
    assert model.squared_row_norms.tolist() == [20_000, 1]
    assert model.value([0, 0]) == pytest.approx(np.log(2))


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_a_model_keeps_the_data_that_it_was_made_from(form):
    features, targets = form(np.eye(2)), np.array([1.0, 3.0])
    model = LinearModel(features, targets, "none", loss="squared")
    features *= 2
    targets *= 5
    assert model.value(np.ones(2)) == 1


def test_repeated_entries_are_added_up_in_a_copy():
    features = csr_array(([1.0, 2.0], [0, 0], [0, 2]))
    assert LinearModel(features, [1]).features.data.tolist() == [3]
    assert features.data.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.eye(2), [0, 1]), "−1 and \\+1"),
        ((np.eye(2), [[1], [-1]]), "one target a row"),
        ((np.zeros((0, 2)), []), "one target a row"),
        ((np.diag([1, np.nan]), [1, -1]), "NaN"),
        ((np.eye(2), ["a", "b"]), "arrays of numbers"),
        ((np.eye(2), [1, -1], 0.1), "regulariser must be"),
    ],
)
def test_a_model_that_makes_no_sense_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        LinearModel(*arguments)
