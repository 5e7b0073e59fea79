import numpy as np
import pandas as pd
import pytest

from optscape import Hessian
from optscape.objectives.flat import Layout
from optscape.papers.curvature.experiments import logistic
from optscape.papers.curvature.settings.logistic import Grid
from optscape.papers.nesterov.experiments import manifold, oscillating, student_probes, students, teacher
from optscape.papers.nesterov.experiments.network_aiming import measure_students
from optscape.papers.nesterov.settings.manifold import Manifold
from optscape.papers.nesterov.settings.oscillating import Race
from optscape.papers.nesterov.settings.students import Training
from optscape.settings.geometry import Aiming


def test_the_limits_on_the_ellipse_lie_the_reference_distance_apart(defaults):
    def apart(settings):
        ends = manifold.trajectories(settings)["paths"].groupby("step_size")[["x", "y"]].last()
        return np.linalg.norm(ends.diff().iloc[1])

    assert apart(defaults.manifold) == pytest.approx(0.647, abs=5e-4)
    assert apart(defaults.manifold.part(Manifold, start=(1, 0.48))) < 0.002


@pytest.mark.parametrize(("mu", "winners"), [("aiming", ["nesterov", "gd", "gd"]), ("pl", ["nesterov"] * 3)])
def test_the_race_has_the_reference_winners(defaults, mu, winners):
    result = oscillating.race(defaults.oscillating.race.part(Race, mu=mu))
    peaks = result["curves"].query("step >= 450").groupby(["epsilon", "method"]).value.max().unstack()
    assert peaks.idxmin(axis=1).tolist() == winners
    assert not result["panels"].theorem_applies.any()


def test_the_unregularised_grid_has_the_reference_gaps(defaults):
    optima = {"optima": pd.DataFrame({"regulariser": ["none"], "optimum": [0.0]})}
    curves = logistic.step_sizes(defaults.logistic.part(Grid), "none", optima)["curves"].query("epoch == 100")
    assert curves.schedule.tolist() == ["constant", "h=0", "h=0.25", "h=0.5", "h=0.75", "h=1"]
    assert curves["mean"].tolist() == pytest.approx([1.58e-3, 8.53e-4, 1.05e-3, 1.37e-3, 1.92e-3, 2.97e-3], rel=0.02)
    assert ((curves.low < curves["mean"]) & (curves["mean"] < curves.high)).all()


@pytest.fixture(scope="module")
def trained(defaults):
    training, labels = defaults.students.part(Training), teacher.label(defaults.students.teacher, "fan_in")
    return training, labels, students.train(training, [0], labels)[0]


def test_a_students_least_eigenvalue_repeats_exactly_though_lanczos_restarts(trained):
    training, labels, student = trained
    regression, start = students.student_problem(training, labels, 0)
    hessian = Hessian(regression.objective, Layout.of(start).unflatten(student["checkpoints"][7]))
    assert len({hessian.eigenvalues("least", tolerance=1e-4).residuals[0] for _ in range(2)}) == 1


def test_a_full_size_student_has_the_reference_geometry(trained):
    training, labels, student = trained
    assert student["checkpoints"].shape[1] == 10571
    last = {name: student[name][-1:] for name in ("checkpoints", "checkpoint_epochs")}
    (measured,) = measure_students(Aiming(distances=[0.01], directions=1), training, labels, [student | last])
    row = measured["summary"].iloc[0]
    assert (row["rank"], row.failure) == (100, "")
    assert row.fitted_loss < 1e-25
    assert row.cosine > 0.99
    assert 1 <= row.aiming / row.smallest_normal_eigenvalue < 1.07


def test_a_student_that_diverges_says_so_and_is_not_probed(defaults):
    training = defaults.students.part(Training, step_size=100.0, layers=2, epochs=400)
    labels = teacher.label(defaults.students.teacher, "fan_in")
    student = students.train(training, [0], labels)[0]
    assert 0 < student["summary"].diverged_at.item() < 400
    assert student["summary"].status.item() == "diverged"
    assert student_probes.probe(defaults.students.probe, training, labels, [student])[0]["line"].empty
