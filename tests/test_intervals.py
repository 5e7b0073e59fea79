import numpy as np
import pandas as pd
import pytest
from scipy import stats

from optscape.intervals import final_ranking, mean_interval, rank_paired


def test_the_interval_is_scipys():
    samples = np.random.default_rng(0).normal(size=7)
    assert mean_interval(samples)[1:] == pytest.approx(stats.ttest_1samp(samples, 0).confidence_interval())


def test_pairing_finds_a_small_steady_lead_under_large_shared_noise():
    rng = np.random.default_rng(0)
    shared = 100 * rng.normal(size=10)
    scores = pd.DataFrame({"a": shared + 1 + 0.01 * rng.normal(size=10), "b": shared, "c": np.inf})
    assert rank_paired(scores).standing.to_dict() == {"b": "best", "a": "worse", "c": "diverged"}


def test_equal_methods_are_rarely_told_apart():
    rng = np.random.default_rng(0)
    split = [(rank_paired(pd.DataFrame(rng.normal(size=(10, 6)))).standing == "worse").any() for _ in range(200)]
    assert np.mean(split) <= 0.08


def test_one_seed_decides_nothing():
    assert set(rank_paired(pd.DataFrame({"a": [1.0], "b": [2.0]})).standing) == {"tie"}


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_interval_scales_with_the_samples(scale):
    samples = np.random.default_rng(0).normal(size=7)
    assert np.divide(mean_interval(scale * samples), scale) == pytest.approx(mean_interval(samples))


def test_a_nan_in_the_window_counts_as_divergence():
    runs = pd.DataFrame({"seed": 0, "schedule": list("aabb"), "epoch": [1, 2] * 2, "gap": [1, np.nan, 2, 2]})
    assert final_ranking(runs, 2, 2).standing.to_dict() == {"b": "best", "a": "diverged"}
