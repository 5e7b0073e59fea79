import numpy as np
import pytest
from scipy.sparse import random_array

from optscape import GradientDescent, LinearModel, PowerSchedule, run, sparse_sgd
from optscape.methods.row_noise import RowNoise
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
