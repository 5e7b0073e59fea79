"""The students' training data."""

from optscape.arrays import Result
from optscape.objectives.networks import MLP
from optscape.papers.nesterov.experiments.labels import teacher_labels
from optscape.papers.nesterov.settings.students import Teacher


def label(settings: Teacher, initialisation: str) -> Result:
    network = MLP([settings.inputs, *[settings.width] * (settings.layers - 1), 1])
    inputs, targets = teacher_labels(network, settings.samples, settings.seed, initialisation)
    return {"inputs": inputs, "targets": targets}
