"""A student's spectrum and loss surfaces."""

from optscape.arrays import Result
from optscape.measurements.surfaces import survey
from optscape.papers.nesterov.experiments.students import restore
from optscape.papers.nesterov.settings.students import Training
from optscape.settings.geometry import Surfaces


def survey_student(settings: Surfaces, training: Training, teacher: Result, students: list[Result]) -> Result:
    """Of the first student. If it has diverged, it is surveyed at its start, and `epoch` says so."""
    regression, checkpoints = restore(training, teacher, students[0])
    tables = survey(settings, regression.objective, checkpoints[max(checkpoints)])
    tables["spectrum"]["epoch"] = max(checkpoints)
    return tables
