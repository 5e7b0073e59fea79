from optscape.settings.logistic import Problem

teacher = plan.result(
    "teacher",
    "experiments.teacher:label",
    settings=settings.students.teacher,
    initialisation=settings.students.initialisation,
)
optima = plan.result("logistic_optima", "experiments.logistic_optimum:solve", settings=settings.logistic.part(Problem))


rule label_inputs:
    """Draw the inputs, and label them with a random teacher network."""
    input:
        job("teacher"),
    output:
        "results/teacher.zip",
    log:
        "logs/teacher.log",
    priority: 2  # The longest chains start first, so that no core waits for them at the end.
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        JOB


rule solve_logistic:
    """Find F* on the mushroom records for each regulariser."""
    input:
        job("logistic_optima"),
    output:
        "results/logistic_optima.zip",
    log:
        "logs/logistic_optima.log",
    priority: 2
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        JOB
