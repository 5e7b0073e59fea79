import numpy as np
import pandas as pd
import pytest
from scipy import stats

from optscape.checks.winners import winner_check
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
    assert set(rank_paired(pd.DataFrame({"a": [1.0], "b": [2.0]})).standing) == {"undecided"}


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_interval_scales_with_the_samples(scale):
    samples = np.random.default_rng(0).normal(size=7)
    assert np.divide(mean_interval(scale * samples), scale) == pytest.approx(mean_interval(samples))


def test_a_nan_in_the_window_counts_as_divergence():
    runs = pd.DataFrame({"seed": 0, "schedule": list("aabb"), "epoch": [1, 2] * 2, "gap": [1, np.nan, 2, 2]})
    assert final_ranking(runs, 2, 2).standing.to_dict() == {"b": "best", "a": "diverged"}


def test_a_large_difference_that_few_seeds_cannot_prove_is_no_tie():
    ranking = rank_paired(pd.DataFrame({"a": [0.02, 0.018, 0.019], "b": [0.1, 1.3, 0.28]}))
    assert set(ranking.standing) == {"undecided"}
    assert winner_check(ranking, "a").outcome == "not_applicable"


@pytest.mark.parametrize("seed", range(20))
def test_standings_follow_scipys_paired_interval(seed):
    rng = np.random.default_rng(seed)
    noise = 10 ** rng.uniform(-2.5, -0.5) * rng.normal(size=(6, 2))
    scores = pd.DataFrame(1 + noise + np.array([0, rng.choice([0, 0.3])]))
    first, second = scores.mean().sort_values().index
    low, high = stats.ttest_rel(scores[second], scores[first]).confidence_interval()
    wanted = ["best", "worse"] if low > 0 else ["tie" if high < 0.1 * scores[first].mean() else "undecided"] * 2
    assert rank_paired(scores).standing.tolist() == wanted


def ranked(**curves):
    rows = [(seed, name, *point) for seed in range(3) for name, gaps in curves.items() for point in enumerate(gaps)]
    return final_ranking(pd.DataFrame(rows, columns=["seed", "schedule", "epoch", "gap"]), 3, 3)


def test_a_run_that_ends_above_its_start_never_wins():
    ranking = ranked(rising=[1, 0.1, 0.2, 1.5], steady=[1, 0.9, 0.9, 0.9], high=[1, 5, 5, 0.5])
    assert ranking.standing.to_dict() == {"steady": "best", "rising": "worse_than_start", "high": "worse_than_start"}
    assert [winner_check(ranking, name).outcome for name in ("steady", "rising")] == ["holds", "violated"]
    assert winner_check(ranked(a=[1, 2, 2, 2], b=[1, 3, 3, 3]), "a").detail.startswith("no winner")


def test_rounding_names_no_winner():
    assert set(ranked(a=[1, 0, 0, 0], b=[1, 2e-16, 2e-16, 2e-16]).standing) == {"tie"}


def test_ratios_tell_apart_scores_that_span_many_powers_of_ten():
    rng = np.random.default_rng(0)
    leader = 10 ** rng.uniform(-14, -9, 10)
    scores = pd.DataFrame(
        {"a": leader, "far": 10 ** rng.uniform(-7, -2, 10), "near": leader * np.resize([1.02, 0.98], 10)}
    )
    assert rank_paired(scores[["a", "far"]]).standing["far"] == "undecided"
    table = rank_paired(scores[["a", "far"]], ratios=True)
    expected = stats.ttest_rel(np.log(scores.far), np.log(scores.a)).confidence_interval()
    assert table.loc["far", ["excess_low", "excess_high"]].tolist() == pytest.approx(list(expected))
    assert table.standing.tolist() == ["best", "worse"]
    assert rank_paired(scores[["a", "near"]], ratios=True).standing.tolist() == ["tie", "tie"]
    assert rank_paired(scores[["a", "far"]], resolution=1.0, ratios=True).standing.tolist() == ["tie", "tie"]
