"""The jobs behind the grids of variants. A variant that equals the configured settings is not computed again."""

from typing import Any

from optscape.papers.nesterov.batches import student_batches
from optscape.papers.nesterov.settings.config import Settings
from optscape.papers.nesterov.settings.students import Initialisation, Precision, Teacher, Training
from optscape.settings import Whole
from optscape.settings.variants import CONFIGURED, Variants


class Labelling(Teacher):
    initialisation: Initialisation


class Schooling(Training):
    teacher_seed: Whole
    precision: Precision


class Grids:
    """`teachers`, `students`, `manifolds` and `races` have the settings by variant. The rest is by the grid's name."""

    def __init__(self, settings: Settings) -> None:
        students = settings.students
        self.teachers = Variants(students.teacher.part(Labelling, initialisation=students.initialisation))
        self.students = Variants(students.part(Schooling, teacher_seed=students.teacher.seed, precision="float64"))
        self._figures = {CONFIGURED: "probes", self.students.add(precision="float32"): "probes_float32"}
        self.manifolds, self.races = Variants(settings.manifold), Variants(settings.oscillating.race)
        self.batches = student_batches(settings, settings.robustness.most_students)
        self._all_batches = student_batches(settings)
        self.values: dict[str, dict[str, list[dict[str, Any]]]] = {}
        self.inputs: dict[str, dict[str, list[str]]] = {}
        self.counts: dict[str, list[int]] = {}
        for name in ("grid", "full"):
            grid = getattr(settings.robustness, name)
            values = self.values[name] = {
                "students": grid.students.variants(dict(self.students[CONFIGURED])),
                "manifold": grid.manifold.variants(dict(settings.manifold)),
                "race": grid.race.variants(dict(settings.oscillating.race)),
            }
            probes = [self._probes(self.students.add(**each)) for each in values["students"]]
            self.counts[name] = [sum(each.values()) for each in probes]
            self.inputs[name] = {
                "probes": [file for each in probes for file in each],
                "manifolds": [_file("manifold", self.manifolds.add(**each)) for each in values["manifold"]],
                "races": [_file("race", self.races.add(**each)) for each in values["race"]],
            }
        self._teachers = {
            name: _file("teacher", self.teachers.add(seed=each.teacher_seed, initialisation=each.initialisation))
            for name, each in self.students.items()
        }

    def teacher_file(self, wildcards: Any) -> str:
        return self._teachers[wildcards.variant]

    def training(self, wildcards: Any) -> Training:
        return self.students[wildcards.variant].part(Training)

    def _probes(self, variant: str) -> dict[str, int]:
        """The files, each with its number of students. Those of Figure 3's two versions serve here too."""
        if folder := self._figures.get(variant):
            return {f"results/{folder}/{name}.zip": len(seeds) for name, seeds in self._all_batches.items()}
        return {f"results/variants/probes/{variant}/{name}.zip": len(seeds) for name, seeds in self.batches.items()}


def _file(experiment: str, variant: str) -> str:
    return f"results/{experiment}.zip" if variant == CONFIGURED else f"results/variants/{experiment}/{variant}.zip"
