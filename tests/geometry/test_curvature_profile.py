import jax.numpy as jnp
import numpy as np
import pytest
from scipy.sparse import csr_array

from optscape import InputError, LinearModel, curvature_profile, solve_optimum


@pytest.mark.parametrize("p", [2, 3, 4, 8])
def test_a_power_of_the_norm_has_curvature_two_over_p(p):
    profile = curvature_profile(lambda w: jnp.linalg.norm(w) ** p, np.zeros(3))
    assert profile.curvature.dropna().to_numpy() == pytest.approx(2 / p, abs=1e-6)
    assert profile.delta.to_numpy() == pytest.approx(profile.gap ** (2 / p), rel=1e-6)


def test_the_search_finds_the_diagonal_of_a_sum_of_quartics():
    profile = curvature_profile(lambda w: jnp.sum(w**4), np.zeros(5), [1e-3, 1e-2])
    assert profile.delta.to_numpy() == pytest.approx(np.sqrt(5 * profile.gap), rel=1e-5)


@pytest.mark.parametrize(("regulariser", "expected"), [("norm", 0.02743669), ("l2", 0.002)])
def test_delta_on_the_mushrooms_has_the_reference_values(records, regulariser, expected):
    model = LinearModel(records.features, records.targets, regulariser)
    assert curvature_profile(model, solve_optimum(model).weights, [1e-6]).delta[0] == pytest.approx(expected, rel=1e-6)


def test_gs_curvature_on_the_mushrooms_falls_with_scale_as_in_the_reference(records):
    model = LinearModel(records.features, records.targets, "g")
    profile = curvature_profile(model, solve_optimum(model).weights, np.logspace(-6, 0, 7))
    assert profile.delta[0] == pytest.approx(0.04667497, rel=1e-6)
    # At large gaps the search is global only by restarts: each δ is good to a few per cent.
    assert profile.slope[[0, 2, 4, 5]].tolist() == pytest.approx([1.01, 0.75, 0.59, 0.48], abs=0.035)
    assert profile.curvature.max() == 1


def test_repeated_columns_do_not_count_as_distance():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(30, 2)) @ [[1, 0, 1], [0, 1, 0]]
    model = LinearModel(csr_array(features), rng.normal(size=30), "none", loss="squared")
    softest = np.linalg.eigvalsh(features.T @ features / 30)[1]
    assert curvature_profile(model, solve_optimum(model).weights, [1e-3]).delta[0] == pytest.approx(2e-3 / softest)


def test_a_flat_direction_is_refused():
    with pytest.raises(InputError, match="one minimiser"):
        curvature_profile(lambda w: jnp.tanh(w[0]) ** 2, np.zeros(1), [2.0])
