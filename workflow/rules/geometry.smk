geometry = settings.geometry
student_geometry = [
    plan.result(f"aiming/{name}", "experiments.network_aiming:measure_students", settings=geometry.aiming, **batch)
    for name, batch in trained.items()
]
retrained = [
    plan.result(f"retrained/{name}", "experiments.prescribed_momentum:retrain_students", geometry=[measured], **batch)
    for (name, batch), measured in zip(trained.items(), student_geometry)
]
first_batch = next(iter(trained.values()))
survey = plan.result("survey", "experiments.network_surfaces:survey_student", settings=geometry.surfaces, **first_batch)
profiles = [
    plan.result(
        f"curvature/{regulariser}",
        "experiments.curvature_profile:measure",
        settings=geometry.profile,
        problem=settings.logistic.part(Problem),
        regulariser=regulariser,
        optima=optima,
    )
    for regulariser in settings.logistic.regularisers
]
worst_case = plan.result("worst_case", "experiments.worst_case:compare", settings=settings.worst_case)


rule project_student:
    """Find each student's nearest minimisers, and its true aiming constant."""
    input:
        job("aiming/{seeds}"),
    output:
        "results/aiming/{seeds}.zip",
    log:
        "logs/aiming/{seeds}.log",
    threads: 1
    resources:
        mem_mb=for_students(megabytes),
        runtime=for_students(minutes),
        gpu=gpus("aiming/{seeds}"),
    shell:
        JOB


rule retrain_student:
    """Train each student again with the prescribed momentum."""
    input:
        job("retrained/{seeds}"),
    output:
        "results/retrained/{seeds}.zip",
    log:
        "logs/retrained/{seeds}.log",
    threads: 1
    resources:
        mem_mb=for_students(megabytes),
        runtime=for_students(minutes),
        gpu=gpus("retrained/{seeds}"),
    shell:
        JOB


rule survey_student:
    """Measure the first student's Hessian spectrum and loss surfaces."""
    input:
        job("survey"),
    output:
        "results/survey.zip",
    log:
        "logs/survey.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
        gpu=gpus("survey"),
    shell:
        JOB


rule measure_curvature:
    """Measure the curvature against scale, for one regulariser."""
    input:
        job("curvature/{name}"),
    output:
        "results/curvature/{name}.zip",
    log:
        "logs/curvature/{name}.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        JOB


rule solve_worst_case:
    """Solve for Theorem 11's worst case with PEPit."""
    input:
        job("worst_case"),
    output:
        "results/worst_case.zip",
    log:
        "logs/worst_case.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        JOB
