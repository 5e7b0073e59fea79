"""The Nesterov paper's own checks at a small size: each control is rejected, and each verdict is the derived one."""

import pytest
from shipped import CLAIMS, PAPERS

from optscape.checks.ledger import all_checks, ledger
from optscape.papers.nesterov.experiments.acceleration import accelerate
from optscape.papers.nesterov.experiments.additive_noise import additive_noise
from optscape.papers.nesterov.experiments.controls import check_controls
from optscape.papers.nesterov.experiments.heavy_ball import decay
from optscape.papers.nesterov.experiments.hierarchy import hierarchy
from optscape.papers.nesterov.experiments.landscape_lemmas import check_lemmas
from optscape.papers.nesterov.experiments.multiplicative_noise import keeps_theorem11, multiplicative_noise
from optscape.settings.lemmas import Lemmas


def failures(result):
    """The verdicts other than `reproduced`, once the controls are seen to fail and the failures to be explained."""
    checks, rows = all_checks([result]), ledger([result], list(PAPERS)).set_index("id")
    assert set(checks.outcome[checks.form == "control"]) == {"violated"}
    verdicts = rows.verdict[checks.claim[checks.form == "printed"].unique()]
    failed = verdicts[verdicts != "reproduced"]
    assert all(CLAIMS[name].finding and CLAIMS[name].stands for name in failed.index)
    return failed.rename(lambda name: name.removeprefix("nesterov.")).to_dict()


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.thorough) for seed in range(1, 10))])
def test_the_lemmas_on_the_smallest_cloud(seed):
    corrected = (
        "ex2.smooth",
        "ex3.distance",
        "lemma5",
        "remark17",
        "lemma24.4",
        "lemma24.6",
        "critical.deep",
        "critical.hessian",
    )
    assert failures(check_lemmas(Lemmas(points=200, seed=seed))) == dict.fromkeys(corrected, "corrected")


def test_the_oscillating_function(defaults):
    assert failures(hierarchy(defaults.oscillating, 6, [0.08])) == {"ex1.minimiser": "corrected"}


def test_every_rule_for_the_figures_has_a_control():
    result = check_controls()
    assert failures(result) == {}
    figures = {name for name in CLAIMS if name.startswith(("nesterov.fig1", "nesterov.fig2", "nesterov.fig4"))}
    assert set(result["checks"].query("form == 'control'").claim) == figures


def test_small_multiplicative_noise_keeps_theorem11_only_at_a_smaller_step():
    assert [keeps_theorem11(0.9, eta).outcome for eta in (0.19 / 1.81, 1.0)] == ["holds", "violated"]


@pytest.mark.thorough
def test_the_theorems(defaults):
    theory = defaults.theory
    assert failures(decay(theory.heavy_ball)) == {"thm8": "corrected"}
    assert failures(accelerate(theory.acceleration)) == {}
    assert failures(multiplicative_noise(theory.multiplicative)) == {"needs_agnes": "corrected"}
    assert failures(additive_noise(theory.additive)) == {
        "noise_level.true": "contradicted",
        **dict.fromkeys(["thm14", "thm14.epsilon", "thm14.remark"], "corrected"),
    }
