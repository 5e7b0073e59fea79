"""Expand a grid of readings into jobs. A reading that another job already computes is not computed again."""

from functools import partial
from typing import Any

from optscape.pipeline.batches import student_batches
from optscape.pipeline.config import Config
from optscape.pipeline.plan import Job, Plan
from optscape.settings.base import Section
from optscape.settings.logistic import Grid, Problem
from optscape.settings.robustness import Axes, LogisticAxes, ReadingGrid, StudentAxes
from optscape.settings.students import Teacher, Training

Reading = tuple[dict[str, Any], list[Job]]


def plan_readings(plan: Plan, name: str, config: Config, grid: ReadingGrid, probes: list[Job]) -> Job:
    """The job that checks each experimental claim under each reading."""
    manifold, race = config.manifold, config.oscillating.race
    families: dict[str, list[Reading]] = {
        "logistic": _logistic(plan, config, grid.logistic),
        "students": _students(plan, config, grid.students, probes),
        "manifold": _single_jobs(plan, "manifold", "experiments.manifold:trajectories", manifold, grid.manifold),
        "race": _single_jobs(plan, "race", "experiments.oscillating:race", race, grid.race),
    }
    return plan.result(
        f"checks/{name}",
        "claims.readings:check_readings",
        window=config.logistic.window,
        readings={family: [values for values, _ in readings] for family, readings in families.items()},
        results={family: [jobs for _, jobs in readings] for family, readings in families.items()},
    )


def _single_jobs(plan: Plan, family: str, function: str, settings: Section, axes: Axes) -> list[Reading]:
    return [
        (values, [plan.shared(f"readings/{family}", function, settings=settings.part(type(settings), **values))])
        for values in axes.readings(dict(settings))
    ]


def _logistic(plan: Plan, config: Config, axes: LogisticAxes) -> list[Reading]:
    logistic, readings = config.logistic, []
    planned = axes.in_epochs(dict(logistic))
    longest = max(values["horizon"] for values in planned)  # Shorter horizons are read off the same runs.
    for values in planned:
        problem, grid = logistic.part(Problem, **values), logistic.part(Grid, **values, epochs=longest)
        optima = plan.shared("readings/optima", "experiments.logistic_optimum:solve", settings=problem)
        run = partial(plan.shared, "readings/logistic", "experiments.logistic:step_sizes", settings=grid)
        readings.append((values, [run(regulariser=name, optima=optima) for name in logistic.regularisers]))
    return readings


def _students(plan: Plan, config: Config, axes: StudentAxes, probes: list[Job]) -> list[Reading]:
    students = config.students
    own, *others = axes.readings({**dict(students), "teacher_seed": students.teacher.seed})
    readings = [(own, probes)]
    for values in others:
        training, labels = (
            students.part(Training, **values),
            students.teacher.part(Teacher, seed=values["teacher_seed"]),
        )
        teacher = plan.shared(
            "readings/teacher", "experiments.teacher:label", settings=labels, initialisation=training.initialisation
        )
        shared = partial(plan.shared, teacher=teacher, device=config.device)
        trained = [
            shared("readings/student", "experiments.students:train", settings=training, seeds=seeds)
            for seeds in student_batches(config, config.robustness.most_students).values()
        ]
        probe = partial(shared, "readings/probe", "experiments.student_probes:probe", settings=students.probe)
        readings.append((values, [probe(training=training, students=[batch]) for batch in trained]))
    return readings
