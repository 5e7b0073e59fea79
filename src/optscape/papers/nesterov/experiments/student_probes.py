"""Probe trained students along their gradients."""

from optscape.arrays import Result
from optscape.geometry.rounded_probe import no_rounded_line, probe_in
from optscape.objectives.flat import Layout
from optscape.papers.nesterov.experiments.students import student_problem
from optscape.papers.nesterov.settings.students import Training
from optscape.settings.geometry import Probe


def probe(settings: Probe, training: Training, teacher: Result, students: list[Result]) -> list[Result]:
    """φ, φ″ and the aiming estimate, in each student's own precision. One that has diverged gets an empty table."""
    return [_probe(settings, training, teacher, student) for student in students]


def _probe(settings: Probe, training: Training, teacher: Result, student: Result) -> Result:
    summary = student["summary"].iloc[0]
    if summary.status == "diverged":
        line = no_rounded_line()
    else:
        regression, start = student_problem(training, teacher, int(summary.seed))
        weights = Layout.of(start).unflatten(student["probed_weights"])
        line = probe_in(summary.precision, regression.objective, weights, settings.reach, settings.spacing)
    line.insert(0, "seed", summary.seed)
    return {"line": line.assign(epoch=summary.probed_epoch), "summary": student["summary"]}
