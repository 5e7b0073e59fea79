"""Which students share a job."""

from optscape.settings.config import Config

ON_A_GPU = 250


def student_batches(config: Config, most: int | None = None) -> dict[str, list[int]]:
    """Each job's seeds, by its name: ``3``, or ``0-249``."""
    students = config.students
    size = students.batch if students.batch != "auto" else ON_A_GPU if config.device == "gpu" else 1
    seeds = list(range(min(students.seeds, most or students.seeds)))
    batches = [seeds[first : first + size] for first in range(0, len(seeds), size)]
    return {f"{batch[0]}-{batch[-1]}" if len(batch) > 1 else str(batch[0]): batch for batch in batches}
