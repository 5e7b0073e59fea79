"""Negative controls for the checks that live beside their experiments."""

import numpy as np
import pandas as pd
import pytest

from optscape import CurvatureSchedule, PowerSchedule
from optscape.objectives.linear import g_penalty, l2_penalty
from optscape.papers.curvature.experiments.curvature_lemmas import (
    linear_v_stalls,
    steps_fall_like_a_root,
    twice_as_slow,
    worked_case,
)
from optscape.papers.curvature.experiments.curvature_rates import no_slower
from optscape.papers.curvature.experiments.regularisers import g_checks
from optscape.papers.nesterov.experiments import additive_noise
from optscape.papers.nesterov.experiments.acceleration import square_root_law


@pytest.mark.parametrize(("exponent", "outcome"), [(0.5, "holds"), (0.7, "violated")])
def test_the_square_root_law(exponent, outcome):
    table = pd.DataFrame([{"gd": k, "nesterov": k**exponent} for k in (10.0, 1000.0)], [10.0, 1000.0])
    assert [square_root_law(table, tolerance).outcome for tolerance in (1e-10, 0.5)] == [outcome, "not_applicable"]


def test_the_remark_after_theorem14_has_the_reference_blow_up():
    printed = additive_noise.starts_smaller(PowerSchedule(1.0, 1.0, 10.0), 1.0, 100.0)
    assert (printed.outcome, printed.measured) == ("violated", pytest.approx(4e62, rel=0.1))
    shifted = [additive_noise.starts_smaller(PowerSchedule(1.0, 2.0, shift), 1.0, 100.0) for shift in (11.1, 10.9)]
    assert [check.outcome for check in shifted] == ["holds", "violated"]


@pytest.mark.parametrize(("fitted", "outcome"), [(0.5, "holds"), (0.9, "holds"), (0.4, "violated")])
def test_only_a_slower_rate_is_a_violation(fitted, outcome):
    assert no_slower(0.5, fitted + 0.01 * np.random.default_rng(0).normal(size=8)).outcome == outcome


def test_a_fit_too_noisy_to_tell_is_no_answer():
    assert no_slower(0.14, 0.1 * np.tile([1, -1], 4)).outcome == "not_applicable"


def test_the_properties_of_g_fail_for_another_penalty():
    def failures(penalty):
        checks = g_checks(penalty, np.random.default_rng(0), 100)
        return {claim.rpartition(".")[2] for claim, _, check in checks if check.outcome != "holds"}

    assert failures(g_penalty) == {"smooth"}
    assert failures(l2_penalty) - {"bregman"} == {"shape", "sharp", "smaller"}
    assert failures(lambda w: g_penalty(w) - l2_penalty(w)) >= {"convex", "bregman"}


def test_worked_cases_and_limits():
    schedule, t = CurvatureSchedule(1.0, 0.5, 1.0), np.array([1.0, 50.0])
    terms = 4 / (t + 8), 16 / (t + 8), 4 * (2 * t + 8) / ((t + 8) * t)
    assert worked_case(schedule, t, *terms).outcome == "holds"
    assert worked_case(schedule, t, terms[0], terms[1] / 2, terms[2]).outcome == "violated"
    assert [twice_as_slow(schedule, mu, t).outcome for mu in (1.0, 2.0)] == ["holds", "violated"]
    assert [linear_v_stalls(v, 2.0).outcome for v in (lambda eta: 2 * eta, np.sqrt)] == ["holds", "violated"]
    assert [steps_fall_like_a_root(CurvatureSchedule(h, 1, 5)).outcome for h in (1e-6, 0.1)] == ["holds", "violated"]
