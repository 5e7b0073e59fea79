"""Probe trained students along their gradients."""

from optscape.arrays import Result
from optscape.experiments.students import student_problem
from optscape.geometry.line_probe import no_line, probe_line
from optscape.objectives.flat import Layout
from optscape.settings.students import Probe, Training


def probe(settings: Probe, training: Training, teacher: Result, students: list[Result]) -> list[Result]:
    """φ, φ″ and the aiming estimate. A student that has diverged gets an empty table."""
    return [_probe(settings, training, teacher, student) for student in students]


def _probe(settings: Probe, training: Training, teacher: Result, student: Result) -> Result:
    summary = student["summary"]
    seed = int(summary.seed.item())
    if summary.diverged_at.notna().item():
        line = no_line()
    else:
        regression, start = student_problem(training, teacher, seed)
        weights = Layout.of(start).unflatten(student["checkpoints"][-1])
        line = probe_line(regression.objective, weights, settings.reach, settings.spacing)
    line.insert(0, "seed", seed)
    return {"line": line, "summary": summary}
