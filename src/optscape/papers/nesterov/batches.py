"""Which students share a job, and what such a job needs."""

import math

from optscape.papers.nesterov.settings.config import Settings

MOST_STUDENTS, MOST_WEIGHTS = 250, 4 * 10**6
"""In a GPU's automatic batch."""


def student_batches(config: Settings, most: int | None = None) -> dict[str, list[int]]:
    """Each job's seeds, by its name: ``3``, or ``0-249``."""
    automatic = min(max(MOST_WEIGHTS // config.students.weights, 1), MOST_STUDENTS) if config.device == "gpu" else 1
    size = automatic if config.students.batch == "auto" else config.students.batch
    seeds = list(range(config.students.seeds))[:most]
    batches = [seeds[first : first + size] for first in range(0, len(seeds), size)]
    return {f"{batch[0]}-{batch[-1]}" if len(batch) > 1 else str(batch[0]): batch for batch in batches}


def megabytes(config: Settings, count: int) -> int:
    """For so many students' checkpoints, activations and curves, with their copies."""
    students = config.students
    activations = students.layers * students.width * students.teacher.samples
    each = 550 * config.students.weights + 50 * activations + 200 * students.epochs
    return (4000 if config.device == "gpu" else 1000) + math.ceil(count * each / 1e6)


def minutes(config: Settings, count: int) -> int:
    """Generous: a minute for each student of the paper's size."""
    return 30 + math.ceil(
        count * config.students.weights * config.students.teacher.samples * config.students.epochs / 1e10
    )
