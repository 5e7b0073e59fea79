from optscape.papers.nesterov.batches import megabytes, minutes, student_batches
from optscape.papers.nesterov.settings.oscillating import Landscapes
from optscape.papers.nesterov.settings.students import Teacher, Training

nesterov = project.settings(NesterovSettings)
training = nesterov.students.part(Training)
# The seeds of each job's students, by a name such as 3 or 0-249.
batches = student_batches(nesterov)


def for_students(need):
    """A resource that grows with the students in a job."""
    return lambda wildcards: need(nesterov, len(batches.get(wildcards.seeds, ())))


wildcard_constraints:
    seeds=r"\d+(-\d+)?",


include: "data.smk"
include: "training.smk"
include: "probing.smk"
include: "trajectories.smk"
include: "theory.smk"
include: "counterexamples.smk"
include: "variants.smk"
include: "claims.smk"
include: "figures.smk"
