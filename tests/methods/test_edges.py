"""Coefficients, schedules and the heavy ball at their edges."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from optscape import Agnes, InputError, Nesterov, PowerSchedule, heavy_ball, quadratic

BOWL = quadratic([1.0])


@pytest.mark.parametrize("sigma", [0.0, 1e-200])
def test_without_noise_and_at_mu_equal_to_l_agnes_has_no_momentum(sigma):
    assert Agnes(1.0, 1.0, sigma).coefficients() == Nesterov(1.0, 1.0).coefficients() == (1, 1, 0)


def test_agnes_at_its_longest_step_has_no_alpha():
    assert Agnes(0.1, 1.0, 3.0).coefficients() == pytest.approx((0.1, 0, 0.9 / 1.1))


def test_coefficients_can_be_compiled_with_a_jax_step_size():
    for step_size in (jnp.asarray(0.2), PowerSchedule(0.2, 1.0)):
        assert jax.jit(Agnes(step_size, 0.01, 2.0).coefficients)(0).alpha == pytest.approx(0.03673469388)


def test_a_schedule_of_whole_numbers_does_not_wrap_around():
    assert PowerSchedule(1, 4, 1)(np.array([2**16 - 1, 10**5 - 1])) == pytest.approx(
        [2.0**-64, 1e-20], rel=1e-15, abs=0
    )


@pytest.mark.parametrize("scale", [1e-100, 1.0, 1e100])
def test_the_critically_damped_ball_follows_its_closed_form_at_any_scale_of_f(scale):
    times = np.array([3.0, 0.0, 1.0, 1.0])
    position, velocity = heavy_ball(quadratic([scale]), 2 * scale**0.5, [1.0], times / scale**0.5)
    assert position[:, 0] == pytest.approx((1 + times) * np.exp(-times), rel=1e-9)
    assert velocity[:, 0] / scale**0.5 == pytest.approx(-times * np.exp(-times), rel=1e-9)


def test_the_ball_finds_a_minimiser_right_beside_the_origin():
    position = heavy_ball(lambda x: (x - 1e-100) ** 2 / 2, 2.0, 0.0, [5.0])[0]
    assert position.item() / 1e-100 == pytest.approx(1 - 6 * np.exp(-5), rel=1e-9)


def test_the_ball_stays_put_at_a_minimiser_or_for_no_time():
    assert not np.any(heavy_ball(BOWL, 0.0, [0.0], [0, 1]))
    assert np.ravel(heavy_ball(BOWL, 1.0, [2.0], [0])).tolist() == [2, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Agnes(lambda n: 0.1 * (n + 1), 1.0, 1.0).coefficients(np.arange(6)), "α is negative"),
        (lambda: Agnes(1e-300, 1.0, 1e200), "α is negative"),
        (lambda: Nesterov(1e200, 1e200), "not finite"),
        (lambda: PowerSchedule(1.0, 400.0, 1e-3), "double precision"),
        (lambda: heavy_ball(BOWL, -1.0, [1.0], [1]), "friction"),
        (lambda: heavy_ball(BOWL, 1.0, [1.0], []), "times must be"),
        (lambda: heavy_ball(BOWL, 1.0, [1.0], [-1]), "times must be"),
        (lambda: heavy_ball(jnp.sqrt, 1.0, -1.0, [1]), "at the start"),
    ],
)
def test_input_that_makes_no_sense_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
