rule probe_student:
    """Evaluate each student's loss along its gradient."""
    input:
        teacher="results/teacher.zip",
        students=["results/students/{seeds}.zip"],
    output:
        "results/probes/{seeds}.zip",
    priority: 1
    resources:
        mem_mb=for_students(megabytes),
        runtime=for_students(minutes),
    params:
        call="optscape.papers.nesterov.experiments.student_probes:probe",
        settings=nesterov.students.probe,
        training=training,
        device=nesterov.device,
    script:
        JOB


use rule probe_student as probe_student_float32 with:
    input:
        teacher="results/teacher.zip",
        students=["results/students_float32/{seeds}.zip"],
    output:
        "results/probes_float32/{seeds}.zip",
    group:
        "variants"


rule project_student:
    """Find each student's nearest minimisers, and its true aiming constant."""
    input:
        teacher="results/teacher.zip",
        students=["results/students/{seeds}.zip"],
    output:
        "results/aiming/{seeds}.zip",
    resources:
        mem_mb=for_students(megabytes),
        runtime=for_students(minutes),
    params:
        call="optscape.papers.nesterov.experiments.network_aiming:measure_students",
        settings=nesterov.geometry.aiming,
        training=training,
        device=nesterov.device,
    script:
        JOB


rule survey_student:
    """Measure the first student's Hessian spectrum and loss surfaces."""
    input:
        teacher="results/teacher.zip",
        students=[f"results/students/{next(iter(batches))}.zip"],
    output:
        "results/survey.zip",
    params:
        call="optscape.papers.nesterov.experiments.network_surfaces:survey_student",
        settings=nesterov.geometry.surfaces,
        training=training,
        device=nesterov.device,
    script:
        JOB


rule probe_oscillating:
    """Evaluate the oscillating function, its derivative and its constants."""
    output:
        "results/oscillating_landscapes.zip",
    localrule: True
    params:
        call="optscape.papers.nesterov.experiments.oscillating:landscapes",
        settings=nesterov.oscillating.part(Landscapes),
    script:
        JOB
