"""Figure 3: its training and its probe in both precisions, and the rules of the claims about the students."""

import io
import os
import subprocess
import sys

import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from jax.tree_util import Partial
from shipped import configured

from optscape import MLP, InputError, Nesterov, Objective, Regression
from optscape.geometry.line_probe import difference_estimates
from optscape.geometry.rounded_probe import probe_in
from optscape.measurements.rounded_training import train_in
from optscape.measurements.training import fit
from optscape.objectives.flat import flatten
from optscape.papers.nesterov.claims.geometry import check_geometry, faster_with_prescribed
from optscape.papers.nesterov.claims.students import RULES, student_findings
from optscape.papers.nesterov.experiments import student_probes, students, teacher
from optscape.papers.nesterov.experiments.student_controls import check_controls
from optscape.papers.nesterov.settings.config import StudentAxes
from optscape.papers.nesterov.settings.students import Training
from optscape.papers.nesterov.variants import Grids
from optscape.plots.line_probes import landscape

NETWORK, RNG = MLP([3, 8, 1]), np.random.default_rng(0)
SMALL = Regression(NETWORK, RNG.standard_normal((5, 3)), RNG.standard_normal((5, 1)))
RATES = {"step_size": 0.05, "momentum": 0.9}
CURVES = ["loss", "second_derivative", "aiming"]


def test_float64_training_is_the_runners_and_keeps_the_weights_that_first_reach_the_target():
    (path,) = fit(SMALL, Nesterov.from_momentum(0.05, 0.9), [NETWORK.init(0)], 1100)
    (own,) = train_in("float64", SMALL, [NETWORK.init(0)], 1100, **RATES, target=1e-9)
    assert own.path.values == pytest.approx(path.values, rel=1e-5, abs=1e-20)
    assert list(own.path.kept) == list(path.kept)
    assert flatten(own.path.final) == pytest.approx(flatten(path.final), abs=1e-12)
    assert 0 < own.arrival == np.flatnonzero(path.values <= 1e-9)[0]
    assert SMALL.objective(own.arrived) == pytest.approx(path.values[own.arrival], rel=1e-8, abs=0)


def test_a_batch_has_an_arrival_for_each_start_and_the_end_for_those_that_never_arrive():
    starts = [NETWORK.init(seed) for seed in range(3)]
    alone = [train_in("float64", SMALL, [start], 1100, **RATES, target=1e-9)[0] for start in starts]
    epochs = sorted(each.arrival for each in alone)[1]
    batch = train_in("float64", SMALL, starts, epochs, **RATES, target=1e-9)
    assert [each.arrival for each in batch] == [min(each.arrival, epochs) for each in alone]
    late = max(batch, key=lambda each: each.path.values[each.arrival])
    assert late.path.values.min() > 1e-9
    assert (flatten(late.arrived) == flatten(late.path.final)).all()
    with pytest.raises(InputError, match="past the limit"):
        train_in("float64", SMALL, starts, 10**8, **RATES, target=0)


def test_float32_training_follows_pytorch_down_to_rounding():
    torch = pytest.importorskip("torch")
    weights = [torch.tensor(leaf, dtype=torch.float32, requires_grad=True) for pair in NETWORK.init(0) for leaf in pair]
    inputs, targets = (torch.tensor(data, dtype=torch.float32) for data in (SMALL.inputs, SMALL.targets))
    optimiser, losses = torch.optim.SGD(weights, lr=0.05, momentum=0.9, nesterov=True), []
    for _ in range(1101):
        optimiser.zero_grad()
        outputs = torch.tanh(inputs @ weights[0].T + weights[1]) @ weights[2].T + weights[3]
        loss = ((outputs - targets) ** 2).mean() / 2
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    (own,) = train_in("float32", SMALL, [NETWORK.init(0)], 1100, **RATES, target=0)
    assert flatten(own.path.final).dtype == np.float32
    assert own.path.values[:50] == pytest.approx(losses[:50], rel=1e-3)
    assert own.path.values[-1] == pytest.approx(losses[-1], abs=1e-11)


@pytest.mark.parametrize(
    ("precision", "offset", "decided"),
    [("float64", 1e-5, False), ("float64", 1e-13, True), ("float32", 0.1, False), ("float32", 1e-5, True)],
)
def test_rounding_decides_a_line_once_the_slope_is_as_small_as_rounding_in_the_steep_directions(
    precision, offset, decided
):
    scales = np.append(np.ones(50), 1e-3)
    valley = Objective.of_self_contained(Partial(_bowl, scales, np.full(51, 0.75)))
    line = probe_in(precision, valley, np.append(np.full(50, 0.75), 0.75 + offset), 0.1, 0.01)
    assert set(line.set_by_rounding) == {decided}
    assert line.second_derivative.to_numpy() == pytest.approx(1e-3, rel=0.01)
    assert (line.loss == line.loss.astype("float32")).all() == (precision == "float32")


def test_the_loss_that_remains_on_the_line_is_that_of_an_exact_line_search():
    scales, point = np.geomspace(1, 1e-3, 51), 1e-5 * np.random.default_rng(1).standard_normal(51)
    line = probe_in("float64", Objective.of_self_contained(Partial(_bowl, scales, np.zeros(51))), point, 0.1, 0.01)
    gradient = scales * point
    expected = 1 - (gradient @ gradient) ** 2 / (gradient @ (scales * gradient)) / (gradient @ point)
    assert line.remaining.to_numpy() == pytest.approx(expected, rel=1e-6)


def _bowl(scales, centre, x):
    return jnp.sum(scales * (x - centre) ** 2) / 2


def figure3(precision="float64", nudge=0.0, seeds=(2,), **changes):
    """The paper's students, with each label moved by up to the share `nudge`."""
    settings = configured().nesterov.students
    training, labels = settings.part(Training, **changes), teacher.label(settings.teacher, "fan_in")
    labels["targets"] = labels["targets"] * (1 + nudge * np.random.default_rng(0).uniform(-1, 1, (100, 1)))
    trained = [students.train(training, [seed], labels, precision)[0] for seed in seeds]
    return student_probes.probe(settings.probe, training, labels, trained)


def test_rounding_leaves_the_float64_figure_alone():
    (first,), (second,) = (figure3(nudge=nudge, epochs=2500) for nudge in (0, 1e-15))
    assert 0.9e-9 < first["summary"].probed_loss.item() <= 1e-9
    assert first["summary"].probed_epoch.item() == second["summary"].probed_epoch.item() < 2500
    assert not first["line"].equals(second["line"])
    pd.testing.assert_frame_equal(first["line"][CURVES], second["line"][CURVES], rtol=1e-6, atol=0)
    assert not first["line"].set_by_rounding.any()
    assert {line.get_linestyle() for line in landscape([first]).figure.axes[0].lines} == {"-"}


def test_rounding_decides_the_float32_figure_and_is_marked():
    (first,), (second,) = (figure3("float32", nudge, epochs=6000) for nudge in (0, 1e-7))
    assert first["summary"].probed_epoch.item() == 6000
    assert (first["line"].second_derivative / second["line"].second_derivative - 1).abs().max() > 0.01
    assert first["line"].set_by_rounding.all()
    assert landscape([first]).figure.axes[0].lines[0].get_linestyle() == "--"


@pytest.mark.thorough
def test_the_float64_figure_is_the_same_with_other_instructions():
    program = (
        "import pandas, papers.test_students as test;"
        "print(pandas.concat(each['line'] for each in test.figure3(seeds=range(5))).to_csv())"
    )
    environment = os.environ | {"XLA_FLAGS": "--xla_cpu_max_isa=SSE4_2", "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True)
    other, own = pd.read_csv(io.StringIO(done.stdout)), pd.concat(each["line"] for each in figure3(seeds=range(5)))
    np.testing.assert_allclose(other[[*CURVES, "epoch"]], own[[*CURVES, "epoch"]], rtol=1e-6)


def test_the_grid_has_both_precisions_and_reuses_both_figures_students():
    grids = Grids(configured().nesterov)
    assert {each["precision"] for each in grids.values["grid"]["students"]} == {"float64", "float32"}
    assert {"results/probes/4.zip", "results/probes_float32/4.zip"} < set(grids.inputs["grid"]["probes"])
    assert StudentAxes(initialisation=[], loss_factor=[], teacher_seed=[]).precision == ["float64", "float32"]


def findings(*shapes, loss=1e-10, remaining=0.5, rounded=False):
    t = np.arange(-101, 102) * 0.01
    lines = pd.concat(
        difference_estimates(t, loss + shape(t)).assign(seed=seed, remaining=remaining, set_by_rounding=rounded)
        for seed, shape in enumerate(shapes)
    )
    found = student_findings(lines, pd.DataFrame({"final_loss": [loss] * len(shapes)}))
    return {claim.removeprefix("nesterov.fig3."): check for claim, check in found}


def saturating(t):
    return np.log(np.cosh(t))


def test_each_rule_accepts_curves_for_which_its_claim_is_true():
    found = findings(saturating, lambda t: 3 * saturating(t))
    assert {name for name, check in found.items() if check.outcome != "holds"} == {"flat"}
    assert all(check.brief for check in found.values())
    assert findings(lambda t: t**4)["flat"].outcome == "holds"


def test_curves_that_rounding_decides_can_bear_a_claim_out_but_not_refute_it():
    found = findings(saturating, saturating, rounded=True)
    assert (found["aiming"].outcome, found["varied"].outcome) == ("holds", "not_applicable")
    assert "rounding decides the direction for 2 of 2" in found["varied"].detail


def test_curvatures_vary_if_they_differ_by_more_than_their_quotients_err():
    def steep(t):
        return t**2 + 10 * t**4  # At the spacing 0.01, its quotient is 0.1% above its φ″(0) of 2.

    assert findings(np.square, steep)["varied"].outcome == "violated"
    assert findings(np.square, lambda t: 1.01 * steep(t))["varied"].outcome == "holds"


def test_the_aiming_estimate_lies_below_a_parabolas_curvature_only_if_the_grid_has_a_lower_point():
    t = np.arange(-101, 102) * 0.01
    near, far = (difference_estimates(t, (t + shift) ** 2 / 2).dropna() for shift in (0.001, 0.02))
    np.testing.assert_allclose(near.aiming, 1)
    np.testing.assert_allclose(far.aiming, 1 - 0.02**2 / far.t**2, atol=1e-9)


def test_each_rule_rejects_its_negative_control():
    checks = check_controls()["checks"]
    assert set(checks.claim) == {f"nesterov.fig3.{name}" for name in ("final_loss", *RULES)}
    assert (set(checks.form), set(checks.outcome)) == ({"control"}, {"violated"})


def test_the_aiming_rule_needs_more_than_a_mean_above_its_least_term():
    found = findings(saturating, lambda t: t**2 + t**4 + 0.1 * t**3)["aiming"]
    assert (found.outcome, found.brief) == ("violated", "1 of 2")


def test_generally_convex_allows_exceptions_but_not_a_majority_of_them():
    def bump(t):
        return 1 - np.cos(30 * t)

    assert findings(saturating, saturating, bump)["convex"].outcome == "holds"
    assert findings(saturating, bump, bump)["convex"].outcome == "violated"
    assert findings(bump)["flat"].outcome == "violated"


def test_stalled_students_get_a_cell_for_every_claim_and_no_answer():
    found = findings(saturating, saturating, loss=1e-6)
    assert found.pop("final_loss").outcome == "violated"
    assert {name: (check.outcome, check.brief) for name, check in found.items()} == dict.fromkeys(
        RULES, ("not_applicable", "not near")
    )


def geometry(gains=(2, 2.1, 1.9), **changes):
    point = {"seed": 0, "failure": "", "epoch": 5, "rank": 10, "residuals": 10, "largest_eigenvalue": 1.0}
    point |= {"cosine": 0.95, "aiming": 0.1, "least_eigenvalue": -0.1, "residual": 1e-19, "radius": 1e-3}
    point |= {"mu": 0.1, "allowed_curvature": 1.5, **changes}
    rays = pd.DataFrame([point | {"direction": "worst"}, point | {"direction": "random", "cosine": 0.2}])
    student = {"summary": pd.DataFrame([point]), "rays": rays, "training": pd.DataFrame([point])}
    curves = [{"curve": pd.DataFrame({"loss": [1.0], "prescribed_loss": [10.0**-gain]})} for gain in gains]
    checks = check_geometry([student], curves)["checks"]
    assert len(checks) == 6
    failing = checks[checks.outcome != "holds"]
    return dict(zip(failing.claim.str.removeprefix("nesterov.students."), failing.outcome, strict=True))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, {}),
        ({"rank": 9}, {"rank": "violated", "aiming": "not_applicable"}),
        ({"least_eigenvalue": -1e-17}, {"negative": "not_applicable"}),
        ({"aiming": 0.0}, {"aiming": "violated"}),
        ({"radius": 0.3, "aiming": -1.0}, {"negative": "not_applicable", "aiming": "not_applicable"}),
        ({"cosine": 0.5}, {"proxy": "violated"}),
        ({"cosine": np.nan}, {"proxy": "not_applicable"}),
        ({"allowed_curvature": 0.05}, {"curvature": "violated"}),
        ({"gains": (-2, -2.1, -1.9)}, {"momentum": "violated"}),
        ({"failure": "it diverged"}, dict.fromkeys(("rank", "negative", "aiming", "proxy"), "not_applicable")),
    ],
)
def test_each_rule_on_the_true_geometry_rejects_a_case_that_is_false(changes, expected):
    assert geometry(**changes) == expected


def test_a_mixed_record_of_the_prescribed_momentum_is_a_tie():
    curves = [pd.DataFrame({"loss": [1.0], "prescribed_loss": [ratio]}) for ratio in (0.1, 5, 0.5)]
    assert faster_with_prescribed(curves).outcome == "not_applicable"
