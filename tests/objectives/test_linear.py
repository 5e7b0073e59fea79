from decimal import Decimal, getcontext

import jax
import numpy as np
import pytest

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
