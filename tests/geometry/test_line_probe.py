import jax.numpy as jnp
import numpy as np
import pytest

from optscape import Objective
from optscape.geometry.line_probe import probe_line


def test_estimators_have_the_reference_values_and_mask_the_origin():
    line = probe_line(Objective(lambda x: jnp.tanh(x) ** 2 / 2), 1e-13)
    half = line[np.isclose(line.t, 0.5)].iloc[0]
    assert (half.aiming, half.second_derivative) == pytest.approx((0.5993831600, 0.2826182533), abs=1e-9)
    assert line.t[line.aiming.isna()].tolist() == [0]
    assert (line.t.min(), line.t.max(), len(line)) == (-1, 1, 201)


@pytest.mark.parametrize(
    ("function", "point", "expected"),
    [
        (lambda x: 7 + x @ x, [1e-6, 0.0], True),
        (lambda x: 1e-80 * x @ x, [1e-6, 0.0], True),
        (lambda x: x @ x, [0.05, 0.0], False),
        (lambda x: x[0] ** 2 + 1e-4 * x[1] ** 2, [1e-3, 2.0], False),
        (lambda x: x[0] ** 2 + jnp.cos(x[1]), [1e-4, 1e-8], False),
    ],
    ids=["a minimum of 7", "tiny values", "on a slope", "on a valley's floor", "at a saddle"],
)
def test_the_line_knows_whether_it_passes_through_a_minimiser(function, point, expected):
    assert set(probe_line(Objective(function), point).at_minimiser) == {expected}
