"""The students' true aiming constants."""

from optscape.arrays import Result
from optscape.measurements.aiming import measure
from optscape.papers.nesterov.experiments.students import restore
from optscape.papers.nesterov.settings.students import Training
from optscape.settings.geometry import Aiming


def measure_students(settings: Aiming, training: Training, teacher: Result, students: list[Result]) -> list[Result]:
    return [_measure_student(settings, training, teacher, student) for student in students]


def _measure_student(settings: Aiming, training: Training, teacher: Result, student: Result) -> Result:
    tables = measure(settings, *restore(training, teacher, student), training.step_size)
    seed = student["summary"].seed.item()
    return {name: table.assign(seed=seed)[["seed", *table.columns]] for name, table in tables.items()}
