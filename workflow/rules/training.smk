from optscape.settings.logistic import Grid
from optscape.settings.students import Training

training = settings.students.part(Training)
students = [
    plan.result(f"students/{seed}", "experiments.students:train", settings=training, seed=seed, teacher=teacher)
    for seed in range(settings.students.seeds)
]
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
    """Fit one student to the teacher's labels."""
    input:
        job("students/{seed}"),
    output:
        "results/students/{seed}.zip",
    log:
        "logs/students/{seed}.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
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
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        JOB
