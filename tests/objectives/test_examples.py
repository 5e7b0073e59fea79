import jax
import numpy as np
import pytest

from optscape import InputError, ellipse, oscillating, quadratic
from optscape.objectives import examples

KNOWN = {
    "oscillating": (oscillating(0.075, 6), 1),
    "ellipse": (ellipse(), 2),
    "diagonal": (quadratic([0.0, 0.5, 2.0]), 3),
    "singular": (quadratic([[1.0, 1.0], [1.0, 1.0]]), 2),
    "sphere": (examples.sphere_distance(), 3),
    "product": (examples.product_valley(), 2),
    "rippled": (examples.rippled_valley(0.4), 2),
    "power": (examples.power(4), 1),
}


@pytest.mark.parametrize(("objective", "size"), KNOWN.values(), ids=KNOWN)
def test_contract_of_every_example(objective, size):
    points = np.random.default_rng(0).normal(size=(40, size))
    nearest = np.asarray(jax.vmap(objective.projection)(points))
    assert np.asarray(jax.vmap(objective.function)(nearest)) == pytest.approx(objective.minimum, abs=1e-25)
    distances = np.linalg.norm(points[:, None] - nearest, axis=-1)
    assert (distances.diagonal() <= distances.min(axis=1) + 1e-12).all()
    differences = [(objective(points[0] + 1e-6 * e) - objective(points[0] - 1e-6 * e)) / 2e-6 for e in np.eye(size)]
    assert objective.gradient(points[0]) == pytest.approx(differences, abs=1e-7)


def test_oscillating_function_is_zero_not_nan_at_the_origin():
    assert (oscillating(0.2, 6)(0.0), oscillating(0.2, 6).gradient(0.0)) == (0, 0)


def test_closest_point_on_the_ellipse_has_the_reference_value():
    assert np.asarray(ellipse().projection(np.ones(2))) == pytest.approx([0.8389776982, 0.4647788761], abs=1e-10)


@pytest.mark.parametrize("point", [(0, 0), (0.5, 0), (-1.2, 0), (3, 0), (0.5, 1e-200), (0.5, -1e-9), (0, 0.1)])
def test_closest_point_on_the_axes_matches_a_dense_search(point):
    angle = np.linspace(0, 2 * np.pi, 400_001)
    best = np.hypot(2**0.5 * np.cos(angle) - point[0], 3**-0.5 * np.sin(angle) - point[1]).min()
    nearest = np.asarray(ellipse().projection(np.array(point, float)))
    assert np.linalg.norm(nearest - point) == pytest.approx(best, abs=1e-9)
    assert ellipse()(nearest) < 1e-28


def test_an_indefinite_quadratic_is_refused():
    with pytest.raises(InputError, match="no minimum"):
        quadratic([1.0, -1.0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: oscillating(1.5, 2), "one minimiser"),
        (lambda: quadratic([]), "square matrix"),
        (lambda: quadratic([[1, 2, 3]]), "square matrix"),
        (lambda: quadratic([np.nan]), "NaN"),
        (lambda: quadratic([1, 2])([1.0]), "takes 2 numbers"),
        (lambda: ellipse()([1.0, 1.0, 1.0]), "start of shape"),
    ],
)
def test_an_example_that_makes_no_sense_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
