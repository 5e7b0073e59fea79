import jax.numpy as jnp
import numpy as np
import pytest
from scipy.optimize import least_squares

from optscape.geometry.field import Field, length, unit
from optscape.geometry.minimisers import find_minimisers
from optscape.objectives.flat import flat_function


def test_far_points_get_their_nearest_factorisation():
    """The factorisations near UVᵀ are (UA)(VA⁻ᵀ)ᵀ, so a search over A finds the nearest one independently."""
    rng = np.random.default_rng(1)
    left, right = (np.linalg.qr(rng.normal(size=(rows, 2)))[0] * [2.5, 1.5] for rows in (4, 3))
    function, centre, _ = flat_function(lambda p: jnp.sum((p[0] @ p[1].T - left @ right.T) ** 2) / 2, (left, right))
    points = centre + 2 * unit(rng.normal(size=(24, 14)))

    def offset(entries, point):
        mixing = entries.reshape(2, 2)
        return point - np.r_[(left @ mixing).ravel(), (right @ np.linalg.inv(mixing).T).ravel()]

    offsets = [least_squares(offset, np.eye(2).ravel(), args=[point], ftol=1e-14).fun for point in points]
    nearest = find_minimisers(Field(function, 14), centre, 1.0).nearest(points)
    assert length(points - nearest - offsets) == pytest.approx(0, abs=1e-4)
