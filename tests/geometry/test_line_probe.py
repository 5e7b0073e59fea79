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
