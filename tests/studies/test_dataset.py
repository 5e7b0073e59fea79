import jax.numpy as jnp
import numpy as np
import optax
import pytest
from scipy.sparse import csr_array, random_array

from optscape import Dataset, InputError, sweep

RNG = np.random.default_rng(0)
FEATURES = RNG.normal(size=(40, 3))
DATA = Dataset(csr_array(FEATURES), np.where(FEATURES[:, 0] + RNG.normal(size=40) > 0, 1.0, -1.0))
SHORT = {"epochs": 5, "seeds": 3}


def test_ridge_regression_has_its_closed_form_and_theorem3s_steps():
    targets = RNG.normal(size=40)
    found = sweep(Dataset(DATA.features, targets), loss="squared", strength=0.1, **SHORT)
    weights = np.linalg.solve(FEATURES.T @ FEATURES / 40 + 0.1 * np.eye(3), FEATURES.T @ targets / 40)
    assert found.optimum == pytest.approx(np.mean((FEATURES @ weights - targets) ** 2) / 2 + 0.05 * weights @ weights)
    assert found.theorem3["first_step"] == pytest.approx(0.5 / (np.sum(FEATURES**2, axis=1).max() + 0.1))
    assert found.theorem3["scale"] == pytest.approx(4 / 0.1)
    assert found.ranking["mean"].is_monotonic_increasing
    assert found.profile.curvature.dropna().to_numpy() == pytest.approx(1, abs=1e-5)


def test_a_users_regulariser_and_optimiser_see_the_built_ins_samples():
    built_in = sweep(DATA, "l2", curvatures=[1], **SHORT).curves.set_index(["schedule", "epoch"])["mean"]
    own = sweep(DATA, lambda w: jnp.sum(w**2) / 2, optimiser=optax.sgd(0.01), curvatures=[1], **SHORT)
    gaps = own.curves.set_index(["schedule", "epoch"])["mean"]
    assert gaps["h=1"].tolist() == pytest.approx(built_in["h=1"].tolist(), rel=1e-9)
    assert gaps["own"].tolist() == pytest.approx(built_in["constant"].tolist(), rel=1e-9)
    assert own.theorem3["basis"].startswith("heuristic")


def test_a_users_norm_runs_like_the_built_in_despite_its_nan_slope_at_zero():
    own, built_in = (sweep(DATA, regulariser, curvatures=[1], **SHORT) for regulariser in (jnp.linalg.norm, "norm"))
    assert own.optimum == pytest.approx(built_in.optimum)
    assert own.curves["mean"].tolist() == pytest.approx(built_in.curves["mean"].tolist(), rel=1e-3)


def test_an_l1_penalty_on_arrays_in_memory_gets_its_curvature():
    found = sweep(
        (FEATURES, np.where(DATA.targets > 0, "b", "a")),
        lambda w: jnp.abs(w).sum(),
        strength=0.05,
        curvatures=[1],
        **SHORT,
    )
    assert found.status == "attained"
    assert found.profile.curvature.iloc[0] == pytest.approx(1, abs=0.01)
    with pytest.raises(InputError, match="one target a row"):
        sweep((FEATURES, DATA.targets[1:]))


def test_separable_data_have_no_minimiser_and_no_theorem3():
    found = sweep(Dataset(DATA.features, np.sign(FEATURES[:, 0])), "none", **SHORT)
    assert (found.status, found.optimum, found.profile.empty) == ("not_attained", 0, True)
    assert "theorem3" not in set(found.ranking.schedule)
    assert "No minimiser" in found.notes[0]


def test_unscaled_features_diverge_aloud_and_theorem3_survives():
    found = sweep(Dataset(DATA.features * 1e4, DATA.targets), loss="squared", **SHORT)
    standing = found.ranking.set_index("schedule").standing
    assert (standing.pop("theorem3"), set(standing)) == ("best", {"diverged"})
    assert not found.curves["mean"].isna().any()
    assert "--row-scaling" in found.notes[0]


def test_readings_are_the_sweeps_with_those_settings():
    grid = sweep(DATA, readings={"counter": ["iteration"], "horizon": [0.4, 2]}, **SHORT).readings
    assert grid.groupby(["counter", "horizon"], sort=False).ngroups == 3
    alone = sweep(DATA, counter="iteration", epochs=10, seeds=3).ranking
    assert grid.query("horizon == 10")["mean"].tolist() == alone["mean"].tolist()


def test_too_much_work_is_refused_before_it_starts():
    wide = Dataset(random_array((5000, 10**5), density=1e-4, rng=RNG, format="csr"), RNG.choice([-1.0, 1.0], 5000))
    for options in ({"regulariser": "g"}, {"optimiser": optax.adam(0.1)}, {"seeds": 1000}):
        with pytest.raises(InputError, match="past the limit"):
            sweep(wide, **options)
