geometry = settings.geometry
trained = [{"training": training, "teacher": teacher, "student": student} for student in students]
student_geometry = [
    plan.result(f"aiming/{seed}", "experiments.network_aiming:measure_student", settings=geometry.aiming, **student)
    for seed, student in enumerate(trained)
]
retrained = [
    plan.result(f"retrained/{seed}", "experiments.prescribed_momentum:retrain_student", geometry=measured, **student)
    for seed, (student, measured) in enumerate(zip(trained, student_geometry))
]
survey = plan.result("survey", "experiments.network_surfaces:survey_student", settings=geometry.surfaces, **trained[0])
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
    """Find one student's nearest minimisers, and its true aiming constant."""
    input:
        job("aiming/{seed}"),
    output:
        "results/aiming/{seed}.zip",
    log:
        "logs/aiming/{seed}.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        JOB


rule retrain_student:
    """Train one student again with the prescribed momentum."""
    input:
        job("retrained/{seed}"),
    output:
        "results/retrained/{seed}.zip",
    log:
        "logs/retrained/{seed}.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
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
