from optscape.pipeline.batches import megabytes, minutes, student_batches
from optscape.settings.logistic import Grid
from optscape.settings.students import Training

training = settings.students.part(Training)
batches = student_batches(settings)
students = {
    name: plan.result(
        f"students/{name}",
        "experiments.students:train",
        settings=training,
        seeds=seeds,
        teacher=teacher,
        device=settings.device,
    )
    for name, seeds in batches.items()
}
# What every later job on a batch of students is given.
trained = {
    name: {"training": training, "teacher": teacher, "students": [batch], "device": settings.device}
    for name, batch in students.items()
}
logistic_grids = [
    plan.result(
        f"logistic/{regulariser}",
        "experiments.logistic:step_sizes",
        settings=settings.logistic.part(Grid),
        regulariser=regulariser,
        optima=optima,
    )
    for regulariser in settings.logistic.regularisers
]


rule train_student:
    """Fit a student, or a batch of them, to the teacher's labels."""
    input:
        job("students/{seeds}"),
    output:
        "results/students/{seeds}.zip",
    log:
        "logs/students/{seeds}.log",
    priority: 1
    threads: 1
    resources:
        mem_mb=for_students(megabytes),
        runtime=for_students(minutes),
        gpu=gpus("students/{seeds}"),
    shell:
        JOB


rule train_logistic:
    """Run SGD with every step rule and seed, for one regulariser."""
    input:
        job("logistic/{name}"),
    output:
        "results/logistic/{name}.zip",
    log:
        "logs/logistic/{name}.log",
    priority: 2
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        JOB
