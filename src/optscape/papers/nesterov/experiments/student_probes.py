"""Probe trained students along their gradients."""

from optscape.arrays import Result
from optscape.geometry.line_probe import no_line, probe_line
from optscape.papers.nesterov.experiments.students import restore
from optscape.papers.nesterov.settings.students import Training
from optscape.settings.geometry import Probe


def probe(settings: Probe, training: Training, teacher: Result, students: list[Result]) -> list[Result]:
    """φ, φ″ and the aiming estimate. A student that has diverged gets an empty table."""
    return [_probe(settings, training, teacher, student) for student in students]


def _probe(settings: Probe, training: Training, teacher: Result, student: Result) -> Result:
    summary = student["summary"]
    if summary.status.item() == "diverged":
        line = no_line()
    else:
        regression, checkpoints = restore(training, teacher, student)
        line = probe_line(regression.objective, checkpoints[max(checkpoints)], settings.reach, settings.spacing)
    line.insert(0, "seed", summary.seed.item())
    return {"line": line, "summary": summary}
