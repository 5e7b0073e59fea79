"""Train a student again, with the momentum that Theorem 11 prescribes for its measured aiming constant."""

from optscape.arrays import Result
from optscape.measurements.training import retrain
from optscape.papers.nesterov.experiments.students import student_problem
from optscape.papers.nesterov.settings.students import Training


def retrain_students(
    training: Training, teacher: Result, students: list[Result], geometry: list[Result]
) -> list[Result]:
    return [_retrain_student(training, teacher, *each) for each in zip(students, geometry, strict=True)]


def _retrain_student(training: Training, teacher: Result, student: Result, geometry: Result) -> Result:
    regression, start = student_problem(training, teacher, int(student["summary"].seed.item()))
    curve = student["curve"].assign(momentum=training.momentum)
    return retrain(regression, start, training.step_size, curve, geometry["training"].mu.iloc[-1])
