"""Expand a grid of readings into jobs. A reading that another job already computes is not computed again."""

from typing import Any

from optscape.pipeline.plan import Job, Plan
from optscape.settings.config import Config
from optscape.settings.logistic import Grid, Problem
from optscape.settings.manifold import Manifold
from optscape.settings.oscillating import Race
from optscape.settings.robustness import LogisticAxes, ReadingGrid, StudentAxes
from optscape.settings.students import Teacher, Training

Reading = tuple[dict[str, Any], list[Job]]


def plan_readings(plan: Plan, name: str, config: Config, grid: ReadingGrid, probes: list[Job]) -> Job:
    """The job that checks each experimental claim under each reading."""
    manifold, race = config.manifold, config.oscillating.race
    families: dict[str, list[Reading]] = {
        "logistic": _logistic(plan, config, grid.logistic),
        "students": _students(plan, config, grid.students, probes),
        "manifold": [
            (
                r,
                [
                    plan.shared(
                        "readings/manifold", "experiments.manifold:trajectories", settings=manifold.part(Manifold, **r)
                    )
                ],
            )
            for r in grid.manifold.readings(dict(manifold))
        ],
        "race": [
            (r, [plan.shared("readings/race", "experiments.oscillating:race", settings=race.part(Race, **r))])
            for r in grid.race.readings(dict(race))
        ],
    }
    return plan.result(
        f"checks/{name}",
        "claims.readings:check_readings",
        window=config.logistic.window,
        readings={family: [values for values, _ in readings] for family, readings in families.items()},
        results={family: [jobs for _, jobs in readings] for family, readings in families.items()},
    )


def _logistic(plan: Plan, config: Config, axes: LogisticAxes) -> list[Reading]:
    logistic, readings = config.logistic, []
    longest = round(logistic.epochs * max([1, *axes.horizon]))  # Shorter horizons are read off the same runs.
    for values in axes.readings({**dict(logistic), "horizon": 1}):
        problem, grid = logistic.part(Problem, **values), logistic.part(Grid, **values, epochs=longest)
        optima = plan.shared("readings/optima", "experiments.logistic_optimum:solve", settings=problem)
        jobs = [
            plan.shared(
                "readings/logistic", "experiments.logistic:step_sizes", settings=grid, regulariser=name, optima=optima
            )
            for name in logistic.regularisers
        ]
        readings.append((values | {"horizon": max(round(values["horizon"] * logistic.epochs), 1)}, jobs))
    return [reading for index, reading in enumerate(readings) if reading not in readings[:index]]


def _students(plan: Plan, config: Config, axes: StudentAxes, probes: list[Job]) -> list[Reading]:
    students = config.students
    own, *others = axes.readings({**dict(students), "teacher_seed": students.teacher.seed})
    readings = [(own, probes)]
    for values in others:
        labels, training = (
            students.teacher.part(Teacher, seed=values["teacher_seed"]),
            students.part(Training, **values),
        )
        teacher = plan.shared(
            "readings/teacher", "experiments.teacher:label", settings=labels, initialisation=training.initialisation
        )
        trained = [
            plan.shared("readings/student", "experiments.students:train", settings=training, seed=seed, teacher=teacher)
            for seed in range(min(students.seeds, config.robustness.most_students))
        ]
        probing = {"settings": students.probe, "training": training, "teacher": teacher}
        probe = "experiments.student_probes:probe"
        readings.append((values, [plan.shared("readings/probe", probe, **probing, student=each) for each in trained]))
    return readings
