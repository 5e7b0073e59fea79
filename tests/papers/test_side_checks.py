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
from optscape.papers.nesterov.experiments import additive_noise, multiplicative_noise
from optscape.papers.nesterov.experiments.acceleration import square_root_law


@pytest.mark.parametrize(("exponent", "outcome"), [(0.5, "holds"), (0.7, "violated")])
def test_the_square_root_law(exponent, outcome):
    rows = [(name, k, k**power) for name, power in (("gd", 1), ("nesterov", exponent)) for k in (10.0, 1000.0)]
    table = pd.DataFrame(rows, columns=["method", "condition", "steps"])
    assert [square_root_law(table, tolerance).outcome for tolerance in (1e-10, 0.5)] == [outcome, "not_applicable"]


@pytest.mark.parametrize(("nesterov", "outcome"), [(0.5, "holds"), (2.0, "violated")])
def test_noise_levels(nesterov, outcome):
    floors = pd.DataFrame(
        {"method": ["nesterov", "gd"], "step_size": 1.0, "exact": [nesterov, 1], "bound": [nesterov, 1]}
    )
    assert [check.outcome for *_, check in additive_noise.floor_checks(floors, 0.01)] == [outcome, outcome, "holds"]
    assert additive_noise.floor_checks(floors.assign(exact=0.0), 0.01)[-1][-1].outcome == "violated"


def test_the_remark_after_theorem14_has_the_reference_blow_up():
    printed = additive_noise.stays_stable(PowerSchedule(1.0, 1.0, 10.0), 1.0, 100.0)
    assert (printed.outcome, printed.measured) == ("violated", pytest.approx(4e62, rel=0.1))
    assert additive_noise.stays_stable(PowerSchedule(1.0, 2.0, 11.0), 1.0, 100.0).outcome == "holds"


@pytest.mark.parametrize(("factor", "outcomes"), [(0.97, ["holds", "violated"]), (0.99, ["violated", "holds"])])
def test_mean_square_rates(factor, outcomes):
    checks = multiplicative_noise.accelerated_rate, multiplicative_noise.loses_acceleration
    assert [check(factor, 0.01, 2.0).outcome for check in checks] == outcomes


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
