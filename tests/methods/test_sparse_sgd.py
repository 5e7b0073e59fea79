import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from optscape import GradientDescent, InputError, LinearModel, PowerSchedule, run, sparse_sgd
from optscape.methods.row_noise import RowNoise
from optscape.methods.sgd_kernel import epoch_kernel
from optscape.objectives.linear_calculus import finite_sum

ONE_PASS = {"none": 0.385233673917, "norm": 0.386910309034, "g": 0.385251351044, "l2": 0.386389418960}


def small_model(regulariser, loss="logistic", strength=0.05):
    rng = np.random.default_rng(0)
    features = random_array((30, 9), density=0.3, rng=rng, data_sampler=rng.standard_normal, format="csr")
    return LinearModel(features, rng.choice([-1.0, 1.0], 30), regulariser, strength, loss)


@pytest.mark.parametrize(("regulariser", "expected"), ONE_PASS.items())
def test_one_pass_over_the_mushrooms_has_the_reference_value(records, regulariser, expected):
    model = LinearModel(records.features, records.targets, regulariser, 1e-3)
    values = sparse_sgd(model, [PowerSchedule(0.1, 2 / 3)], np.zeros(112), epochs=1, seeds=1, sampling="file")
    assert values.ravel() == pytest.approx([np.log(2), expected], abs=1e-12)


@pytest.mark.parametrize(
    ("regulariser", "loss", "strength", "spread"),
    [
        ("none", "squared", 0.05, 1),
        ("norm", "logistic", 0.05, 0),
        ("g", "logistic", 0.05, 2),  # Weights on both sides of the series' range.
        ("l2", "logistic", 0.05, 1),
        ("l2", "logistic", 10.0, 1),  # The first step shrinks w to exactly 0.
    ],
)
def test_the_kernel_agrees_with_the_general_runner(regulariser, loss, strength, spread):
    model, start = small_model(regulariser, loss, strength), spread * np.random.default_rng(1).normal(size=9)
    schedules = [PowerSchedule(0.1, exponent, period=7) for exponent in np.linspace(0, 1, 9)]
    values = sparse_sgd(model, schedules, start, epochs=4, seeds=3, sampling="independent")
    objective = finite_sum(model)
    for index in (0, 5, 8):
        options = {"noise": RowNoise(30), "runs": 3, "every": 30, "keep_runs": True}
        path = run(objective, GradientDescent(schedules[index]), start, 120, **options)
        assert values[index] == pytest.approx(path.run_values.T, rel=1e-11)


def test_a_schedule_that_diverges_leaves_its_neighbours_alone():
    model, tame = small_model("l2", "squared"), PowerSchedule(0.05, 0.0)
    values = sparse_sgd(model, [PowerSchedule(1e6, 0.0), tame], np.zeros(9), 5, 2, "shuffled")
    assert np.isposinf(values[0, :, -1]).all()
    assert values[1] == pytest.approx(sparse_sgd(model, [tame], np.zeros(9), 5, 2, "shuffled")[0], rel=1e-12)


def plain_sgd(model, step_size, start, epochs, slope):
    """Row after row in extended precision, without lazy scaling or series."""
    rows, w = model.features.toarray().astype(np.longdouble), start.astype(np.longdouble)
    for _ in range(epochs):
        for x, y in zip(rows, model.targets, strict=True):
            w = w - step_size * (model.strength * slope(w) - y * x / (1 + np.exp(y * (x @ w))))
    return model.value(w.astype(float))


@pytest.mark.parametrize("size", [1e-6, 1e-2, 1.0, 1.999, 2.001, 5.0, 30.0, 300.0, 700.0])
def test_g_is_accurate_for_every_weight(size):
    # Without data, one step takes a quarter off the weight, so G itself shows any error in its slope.
    slope = (
        2 * (np.sinh(np.longdouble(size)) - size) if size > 0.1 else size**3 / 3 * (1 + size**2 / 20 + size**4 / 840)
    )
    model = LinearModel(np.zeros((1, 2)), [0.0], "g", 1.0, "squared")
    values = sparse_sgd(model, [float(size / 4 / slope)], np.array([size, -size]), 1, 1, "file")
    assert values[0, 0, 1] == pytest.approx(model.value(np.full(2, 0.75 * size)), rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("regulariser", "strength", "step_size"),
    [
        ("l2", 1.0, 0.5),
        ("l2", 1.0, 1.0),
        ("l2", 1.0, 1 - 1e-13),
        ("l2", 1.0, 1.5),
        ("l2", 1e-3, 5.0),
        ("norm", 0.1, 0.5),
    ],
)
def test_lazy_scaling_survives_long_epochs_and_large_steps(regulariser, strength, step_size):
    # Within one epoch the scale falls by up to 10⁻³⁹⁰⁰⁰, hits 0, or changes its sign in every step.
    rng = np.random.default_rng(2)
    features = random_array((3000, 20), density=0.2, rng=rng, format="csr")
    model, start = LinearModel(features, rng.choice([-1.0, 1.0], 3000), regulariser, strength), rng.normal(size=20)
    expected = plain_sgd(model, step_size, start, 2, lambda w: w if regulariser == "l2" else w / np.sqrt(w @ w))
    assert sparse_sgd(model, [step_size], start, 2, 7, "file")[0, :, -1] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("margin", [-1e6, -40.0, -1.0, 0.0, 1e-9, 40.0, 600.0])
def test_the_kernels_loss_is_exact_for_tiny_and_huge_margins(margin):
    model = LinearModel(np.linspace(1, 1.1, 700)[:, None], np.ones(700), "none")
    expected = np.logaddexp(0, -margin * np.linspace(1, 1.1, 700)).mean()
    assert sparse_sgd(model, [0.0], np.array([margin]), 1, 1, "file")[0, 0, 1] == pytest.approx(
        expected, rel=1e-13, abs=0
    )


@pytest.mark.parametrize(
    ("schedule", "start", "message"),
    [(-1.0, np.zeros(9), "negative"), (0.1, np.zeros(8), "9 finite weights"), (0.1, np.full(9, np.nan), "finite")],
)
def test_bad_arguments_are_named(schedule, start, message):
    with pytest.raises(InputError, match=message):
        sparse_sgd(small_model("l2"), [schedule], start, 1, 1, "file")


def test_an_index_past_the_last_feature_never_reaches_the_kernel():
    with pytest.raises(InputError, match="indices"):
        LinearModel(csr_array(([1.0, 1.0], [1, 2], [0, 1, 2]), shape=(2, 2)), [1, -1])


def test_no_two_kernels_share_a_file_in_numbas_cache():
    kernels = [epoch_kernel(name, loss) for name in ONE_PASS for loss in ("logistic", "squared")]
    assert len({kernel._cache._cache_file._index_path for kernel in kernels}) == 8


def test_the_kernel_is_built_where_numba_has_nowhere_to_write(monkeypatch):
    def read_only(locator):
        raise PermissionError

    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", read_only)
    monkeypatch.setattr("optscape.methods.sparse_sgd.epoch_kernel", epoch_kernel.__wrapped__)
    values = sparse_sgd(LinearModel([[1.0]], [1.0], "none", loss="squared"), [0.5], [0.0], 2, 1, "file")
    assert values.ravel().tolist() == [1 / 2, 1 / 8, 1 / 32]
