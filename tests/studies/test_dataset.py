import jax
import jax.numpy as jnp
import numpy as np
import optax
import pandas as pd
import pytest
from scipy.sparse import csr_array, random_array

from optscape import Dataset, InputError, LinearModel, curvature_profile, solve_optimum, sweep
from optscape.studies.summary import describe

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


def test_a_regulariser_needs_only_a_reverse_derivative():
    ridge = jax.custom_vjp(lambda w: w @ w / 2)
    ridge.defvjp(lambda w: (ridge(w), w), lambda w, back: (back * w,))
    own, built_in = (sweep(DATA, regulariser, curvatures=[1], **SHORT) for regulariser in (ridge, "l2"))
    assert own.optimum == pytest.approx(built_in.optimum)
    assert own.theorem3["smoothness"] == pytest.approx(np.sum(FEATURES**2, axis=1).max() / 4 + 0.001)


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


UNSCALED = Dataset(csr_array(FEATURES * [1e4, 1, 1]), DATA.targets)


def printed(found):
    return "\n".join(f"{label}: {text}" for label, text in describe(found.tables()["summary"]))


def test_given_steps_are_never_changed_and_diverge_aloud():
    found = sweep(UNSCALED, loss="squared", constant_step=0.01, step_scale=0.1, **SHORT)
    standing = found.ranking.set_index("schedule").standing
    assert (standing.pop("theorem3"), set(standing)) == ("best", {"diverged"})
    assert not found.curves["mean"].isna().any()
    assert "--row-scaling" in printed(found)
    assert "--step-scale" not in printed(found)


@pytest.mark.parametrize(("loss", "bend"), [("logistic", 0.25), ("squared", 1)])
def test_unstable_default_steps_are_scaled_and_those_shown_are_those_run(loss, bend):
    found = sweep(UNSCALED, loss=loss, readings={"row_scaling": ["columns"]}, **SHORT)
    smoothness = bend * np.sum(UNSCALED.features.toarray() ** 2, axis=1).max() + 1e-3
    raw, columns = ({name: steps[name] for name in ("constant_step", "step_scale")} for steps in found.steps)
    assert raw == pytest.approx({"constant_step": 0.05 / smoothness, "step_scale": 0.5 / smoothness}, abs=0, rel=1e-12)
    assert columns == {"constant_step": 0.01, "step_scale": 0.1}
    assert (found.ranking["mean"] < found.first_gap).all()
    pd.testing.assert_frame_equal(found.curves, sweep(UNSCALED, loss=loss, **raw, **SHORT).curves)
    assert all(part in printed(found) for part in ("unstable", f"η = {raw['step_scale']:.3g}", "scaling columns"))
    assert "--row-scaling" not in printed(found)


def test_only_the_step_that_was_not_given_is_scaled():
    (steps,) = sweep(UNSCALED, step_scale=0.1, **SHORT).steps
    assert (steps["step_scale"], steps["scaled"], steps["constant_step"] < 1e-8) == (0.1, ["constant_step"], True)


def test_one_long_row_that_does_no_harm_leaves_the_papers_steps():
    features = np.vstack([FEATURES, [100, 0, 0]])
    (steps,) = sweep((features, np.sign(features[:, 0])), **SHORT).steps
    assert (steps["smoothness"] * 0.1 > 2, steps["step_scale"]) == (True, 0.1)


def test_no_schedule_wins_where_all_end_above_their_start():
    start_is_best = (np.vstack([FEATURES, FEATURES]), np.repeat([1, -1], 40))
    found = sweep(start_is_best, row_scaling="columns", **SHORT)
    assert set(found.ranking.standing) == {"worse_than_start"}
    assert "No schedule wins" in printed(found)
    assert "--row-scaling" not in printed(found)


def test_an_intercept_is_a_regularised_one_that_row_scaling_leaves_alone():
    targets = 5 + RNG.normal(size=40)
    found = sweep((FEATURES, targets), loss="squared", strength=0.1, intercept=True, row_scaling="unit", **SHORT)
    design = np.column_stack([FEATURES / np.linalg.norm(FEATURES, axis=1, keepdims=True), np.ones(40)])
    weights = np.linalg.solve(design.T @ design / 40 + 0.1 * np.eye(4), design.T @ targets / 40)
    assert found.optimum == pytest.approx(np.mean((design @ weights - targets) ** 2) / 2 + 0.05 * weights @ weights)
    assert "with an intercept, regularised" in printed(found)
    assert "no intercept" in printed(sweep(DATA, **SHORT))


def test_what_a_file_loses_reaches_the_summary(tmp_path):
    frame = pd.DataFrame(FEATURES, columns=list("abc")).assign(id=range(40), y=DATA.targets)
    frame.loc[40] = [1, np.nan, 1, 40, 1]
    frame.to_csv(tmp_path / "t.csv", index=False)
    found = sweep(tmp_path / "t.csv", missing="drop", **SHORT)
    assert (list(found.left_out), found.dropped_rows, found.optimum) == (["id"], 1, sweep(DATA, **SHORT).optimum)
    assert all(part in printed(found) for part in ("'id' is left out", "1 of 41 rows are dropped"))
    with pytest.raises(InputError, match="no file to read with missing"):
        sweep(DATA, missing="drop")


def test_results_keep_double_precision_where_the_callers_jax_has_single():
    def numbers():
        model = LinearModel(FEATURES, DATA.targets, own := lambda w: jnp.sum(jnp.cosh(w)), 0.1)
        optimum, found = solve_optimum(model), sweep(DATA, own, curvatures=[1], epochs=1, seeds=2)
        profile = curvature_profile(model, optimum.weights, [1e-8, 1e-7])
        return [*model.value(FEATURES[:2].T), optimum.value, *profile.delta, *found.curves["mean"]]

    with jax.enable_x64(False):
        single = numbers()
    assert single == pytest.approx(numbers(), rel=1e-12, abs=0)
    losses = np.logaddexp(0, -DATA.targets[:, None] * (FEATURES @ FEATURES[:2].T)).mean(axis=0)
    assert single[:2] == pytest.approx(losses + 0.1 * np.cosh(FEATURES[:2]).sum(axis=1), rel=1e-14)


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
