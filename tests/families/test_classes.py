"""Each member's conditions, by automatic differentiation at points of all scales."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from optscape import InputError, families

MU, L, EPSILON = 0.03, 2.0, 0.4
SLACK = 1 + 1e-7


def measured(family):
    """The least and largest eigenvalue, the aiming constant and the PL constant, at each point of each member."""
    random = np.random.default_rng(0)
    numbers = random.uniform(*family.box.T, (300, len(family.box)))
    size = jax.eval_shape(lambda each: family.member(each)[1], numbers[0]).size
    offsets = random.normal(size=(60, size)) * 10 ** random.uniform(-5, 1, (60, 1))

    def at(numbers, offset):
        objective, start = family.member(numbers)
        point = objective.projection(start) + offset * jnp.linalg.norm(start - objective.projection(start))
        value, gradient = jax.value_and_grad(objective.function)(point)
        away, eigenvalues = (
            point - objective.projection(point),
            jnp.linalg.eigvalsh(jax.hessian(objective.function)(point)),
        )
        return (
            eigenvalues[0],
            eigenvalues[-1],
            2 * (gradient @ away - value) / (away @ away),
            gradient @ gradient / value / 2,
        )

    return map(np.asarray, jax.jit(jax.vmap(jax.vmap(at, (None, 0)), (0, None)))(numbers, offsets))


def sized(make):
    return [
        *make(dimensions=(1, 2)),
        *(pytest.param(each, marks=pytest.mark.thorough) for each in make(dimensions=(3, 8))),
    ]


@pytest.mark.parametrize("family", sized(lambda **size: families.strongly_convex(MU, L, **size)))
def test_strongly_convex_members_keep_their_curvatures_and_reach_both_ends(family):
    least, largest, _, _ = measured(family)
    assert (least.min(), largest.max()) == pytest.approx((MU, L), rel=1e-7)


@pytest.mark.parametrize("family", sized(lambda **size: families.aiming(MU, L, EPSILON, **size)))
def test_aiming_members_aim_and_some_are_far_from_convex(family):
    least, largest, aiming, _ = measured(family)
    assert -EPSILON * SLACK <= least.min() < -EPSILON / 4
    assert largest.max() <= L * SLACK
    assert aiming.min() >= MU / SLACK


@pytest.mark.parametrize("family", sized(lambda **size: families.pl(MU, L, **size)[:2]))
def test_pl_members_are_pl_and_some_do_not_aim(family):
    least, largest, aiming, pl = measured(family)
    assert max(-least.min(), largest.max()) <= L * SLACK
    assert MU / SLACK <= pl.min() < 1.1 * MU
    assert aiming.min() < 0


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: families.pl(2.0, 1.0), "mu above its smoothness"),
        (lambda: families.smooth_convex(0), "smoothness must be positive"),
        (lambda: families.aiming(0.1, 1.0, -1.0), "negative_curvature must be"),
        (lambda: families.smooth_convex(1.0, dimensions=100), "from 1 to 8"),
        (lambda: families.smooth_convex(1.0, distances=(2, 1)), "the least first"),
        (lambda: families.Family(print, [0, 1]), "list of pairs"),
        (lambda: families.Family(print, [(0, np.inf)]), "must be finite"),
    ],
)
def test_impossible_constants_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
