import numpy as np

from optscape.checks.check import all_of, at_most, equal, fact, not_applicable, unmet


def test_a_bound_reports_its_worst_point():
    check = at_most("x", [1, 5, 3], [2, 4, 1], at=[10, 20, 30])
    assert (check.outcome, check.measured, check.limit) == ("violated", 3, 1)
    assert "at 30" in check.detail


def test_nan_and_overflow_are_violations_and_no_points_are_no_answer():
    assert {at_most("x", bad, 1.0).outcome for bad in (np.nan, np.inf)} == {"violated"}
    assert equal("x", np.nan, 1.0).outcome == "violated"
    assert at_most("x", [], []).outcome == "not_applicable"


def test_sampling_error_excuses_only_what_it_can_explain():
    noise = np.random.default_rng(0).normal(size=(100, 1000))
    assert {at_most("x", 1 + 0.1 * row, 1.0, errors=0.1).outcome for row in noise} == {"holds"}
    check = at_most("x", 1.3 + 0.1 * noise[0], 1.0, errors=0.1)
    assert check.outcome == "violated"
    assert 1 < check.low < check.measured < check.high


def test_hypotheses_come_first_and_a_violation_beats_the_rest():
    assert (unmet({"a": True, "b": False}) or fact(False, "")).detail == "it needs b"
    assert all_of(fact(True, ""), not_applicable(""), fact(False, "")).outcome == "violated"


def test_a_point_that_is_too_noisy_to_tell_is_counted_and_not_quoted():
    check = at_most("f ≤ 1", [0.5, 1.7, 1.01], 1.0, errors=[0.01, 1.0, 0.01], at=[1, 2, 3], unit="step")
    assert (check.outcome, check.measured) == ("holds", 1.01)
    assert check.detail.startswith("f ≤ 1: holds within sampling error")
    assert check.detail.endswith("at step 3 (tightest of 3, apart from 1 too noisy to tell)")
    assert at_most("f ≤ 1", [0.5, 9.0], 1.0, errors=[0.01, 1.0]).outcome == "violated"
