"""The curvature paper's rules, on cases that support each claim and on ones that do not, and its verdicts."""

from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from optscape import CurvatureSchedule, PowerSchedule
from optscape.checks.ledger import ledger
from optscape.objectives.linear import g_penalty, l2_penalty, norm_penalty
from optscape.papers.curvature import claims
from optscape.papers.curvature.experiments import curvature_lemmas, regularisers, step_size_lemmas
from optscape.papers.curvature.experiments.curvature_rates import no_slower
from optscape.papers.curvature.experiments.known_curvatures import keeps_its_rate
from optscape.papers.curvature.lemmas.rates import PrintedSchedule
from optscape.settings.catalogue import read_paper
from optscape.settings.lemmas import Lemmas

PAPER, _ = read_paper(files("optscape.papers.curvature"))


def grids(leads):
    """For each regulariser, the claimed winner ends lower than a constant step by its lead."""
    rng = np.random.default_rng(0)
    for (regulariser, claimed), lead in zip(claims.CLAIMED_WINNERS.items(), leads, strict=True):
        shared = 5 + rng.random(10)
        gaps = {claimed: shared - lead + np.repeat([0.1, -0.09], 5), "constant": shared}
        runs = [
            pd.DataFrame({"regulariser": regulariser, "schedule": name, "seed": range(10), "epoch": 1, "gap": gap})
            for name, gap in gaps.items()
        ]
        yield {"runs": pd.concat(runs, ignore_index=True)}


@pytest.mark.parametrize(("lead", "outcome"), [(1.0, "holds"), (0.0, "not_applicable"), (-1.0, "violated")])
def test_a_claimed_winner_wins_ties_or_loses_and_never_passes_the_control(lead, outcome):
    checks = claims.check_variants("grid", 3, [{"horizon": 1}], list(grids([lead] * 4)))["checks"]
    assert checks.outcome[checks.form == "printed"].tolist() == [outcome] * 5
    assert checks.outcome[checks.form == "control"].tolist() == ["violated" if lead else "not_applicable"] * 5


def test_the_theory_is_not_blamed_for_the_norm():
    findings = dict(claims.logistic_findings(list(grids([1, -1, 1, 1])), 1, 3))
    norm, together = findings["curvature.fig1.norm"], findings["curvature.fig1.all"]
    assert (norm.outcome, norm.brief, together.outcome, together.brief) == ("violated", "constant", "holds", "3 of 3")
    assert norm.detail.startswith("the schedule with the least mean gap is constant")


def test_a_minimiser_needs_a_solver_that_converged():
    statuses = ("attained", "not_attained", "approximate")
    assert [claims.has_minimiser(status, 0).outcome for status in statuses] == ["holds", "violated", "not_applicable"]


@pytest.mark.parametrize(
    ("exponents", "outcome"),
    [([0.75, 0.75], "holds"), ([1, 0.5], "holds"), ([0.5, 1], "violated"), ([0.6, 0.5], "not_applicable")],
)
def test_a_curvature_is_a_lower_bound_at_the_smallest_gap(exponents, outcome):
    check = claims.has_curvature(pd.DataFrame({"gap": [1e-3, 1e-2], "curvature": exponents}), 0.75)
    assert check.outcome == outcome
    assert f"is {exponents[0]:.2f}" in check.detail


@pytest.mark.parametrize(("omega", "exponents", "outcome"), [(2.0, [1, 1], "holds"), (0.5, [0.4, 1], "violated")])
def test_measured_curvature(omega, exponents, outcome):
    columns = {"gap": [1e-3, 1e-2], "delta": 1.0, "curvature": exponents}
    profiles = [
        {"profile": pd.DataFrame({"regulariser": name, "omega": np.nan if name == "norm" else omega, **columns})}
        for name in claims.CURVATURES
    ]
    checks = claims.check_measurements({"optima": pd.DataFrame()}, profiles)["checks"]
    assert checks.outcome.tolist() == [outcome] * 8


@pytest.mark.parametrize(
    ("fitted", "spread", "outcome"),
    [(0.5, 0.01, "holds"), (0.9, 0.01, "holds"), (0.4, 0.01, "violated"), (0.45, 0.08, "not_applicable")],
)
def test_only_a_slower_rate_is_a_violation_and_a_noisy_fit_is_no_answer(fitted, spread, outcome):
    assert no_slower(0.5, fitted + spread * np.tile([1, -1], 4)).outcome == outcome


def test_descent_on_a_quartic_has_the_exponent_of_its_flow():
    # x′ = −4ηx³ gives x² = 1/(4 + 8∫η).
    schedule = CurvatureSchedule(0.75, 1.0, 12.0).steps
    totals = np.cumsum(schedule(np.arange(100_000)))
    check = keeps_its_rate(lambda x: 4 * x**3, schedule)
    assert check.outcome == "violated"
    assert check.measured == pytest.approx(np.log10((4 + 8 * totals[-1]) / (4 + 8 * totals[9999])), abs=1e-3)


@pytest.mark.parametrize(("multiple", "outcome"), [(0.1, "violated"), (0.4, "violated"), (0.5, "holds")])
def test_on_a_parabola_the_multiple_of_the_steps_sets_the_exponent(multiple, outcome):
    check = keeps_its_rate(lambda x: x, PowerSchedule(multiple, 1.0, 1.0), 10_000)
    assert (check.outcome, check.measured) == (outcome, pytest.approx(2 * multiple, abs=1e-3))


def test_without_noise_the_slowest_fall_of_the_steps_is_best():
    exponents = step_size_lemmas.worst_case_exponents([0.25, 0.5], 0.0)
    assert exponents == pytest.approx({p: 1 - p for p in exponents}, abs=0.03)


def test_the_worst_convex_rate_is_the_slower_of_noise_and_drift():
    exponents = step_size_lemmas.worst_case_exponents([0.25, 0.5, 0.75], 1.0)
    assert exponents == pytest.approx({p: min(p, 1 - p) for p in exponents}, abs=0.07)
    assert [step_size_lemmas.fastest_power(exponents, p).outcome for p in (0.5, 0.75)] == ["holds", "violated"]


def test_the_properties_of_g_fail_for_another_penalty():
    def failures(penalty):
        checks = regularisers.g_checks(penalty, np.random.default_rng(0), 100)
        return {claim.rpartition(".")[2] for claim, _, check in checks if check.outcome != "holds"}

    assert failures(g_penalty) == {"smooth"}
    assert failures(l2_penalty) - {"bregman"} == {"shape", "sharp", "smaller"}
    assert failures(lambda w: g_penalty(w) - l2_penalty(w)) >= {"convex", "bregman"}
    assert [regularisers.smooth_at_zero(each).outcome for each in (l2_penalty, norm_penalty)] == ["holds", "violated"]


def test_worked_cases_and_limits():
    schedule, t = CurvatureSchedule(1.0, 0.5, 1.0), np.array([1.0, 50.0])
    terms = 4 / (t + 8), 16 / (t + 8), 4 * (2 * t + 8) / ((t + 8) * t)
    assert curvature_lemmas.worked_case(schedule, t, *terms).outcome == "holds"
    assert curvature_lemmas.worked_case(schedule, t, terms[0], terms[1] / 2, terms[2]).outcome == "violated"
    assert [curvature_lemmas.twice_as_slow(schedule, mu, t).outcome for mu in (1.0, 2.0)] == ["holds", "violated"]
    assert [step_size_lemmas.forgets_the_start(schedule, t).outcome for t in (1e20, 1e3)] == ["holds", "violated"]


def test_the_worked_case_of_one_half_follows_from_the_printed_theorem():
    t = np.array([1.0, 50.0])
    formulas = curvature_lemmas.half_formulas(0.3, t, 8 * 5.0, 32, 2)
    assert curvature_lemmas.worked_case(PrintedSchedule(0.5, 0.3, 5.0), t, *formulas).outcome == "holds"


@pytest.mark.thorough
def test_no_verdict_on_a_lemma_turns_on_the_seed_and_each_failure_is_explained():
    settings = Lemmas(points=200, seed=7)
    results = [curvature_lemmas.check_lemmas(settings), regularisers.regularisers(settings)]
    checks = pd.concat(result["checks"] for result in results)
    assert set(checks.outcome[checks.form == "control"]) == {"violated"}
    assert set(checks.outcome[checks.form == "corrected"]) == {"holds"}
    verdicts = ledger(results, [PAPER]).set_index("id").verdict
    failed = {name: PAPER.by_id[name] for name in verdicts.index[verdicts.isin(["corrected", "contradicted"])]}
    corrections = {name for name, claim in PAPER.by_id.items() if claim.correction}
    assert set(failed) == corrections | {"curvature.g.smooth", "curvature.norm.smooth"}
    assert all(claim.finding and claim.stands for claim in failed.values())
    assert all("rank" in claim.model_fields_set for claim in failed.values() if claim.role == "claim")
