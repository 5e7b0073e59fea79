rule train_student:
    """Fit a student, or a batch of them, to the teacher's labels."""
    input:
        teacher="results/teacher.zip",
    output:
        "results/students/{seeds}.zip",
    priority: 1
    resources:
        mem_mb=for_students(megabytes),
        runtime=for_students(minutes),
    params:
        call="optscape.papers.nesterov.experiments.students:train",
        settings=training,
        seeds=lambda wildcards: batches[wildcards.seeds],
        precision="float64",
        device=nesterov.device,
    script:
        JOB


use rule train_student as train_student_float32 with:
    output:
        "results/students_float32/{seeds}.zip",
    group:
        "variants"
    params:
        precision="float32",


rule retrain_student:
    """Train each student again with the prescribed momentum."""
    input:
        teacher="results/teacher.zip",
        students=["results/students/{seeds}.zip"],
        geometry=["results/aiming/{seeds}.zip"],
    output:
        "results/retrained/{seeds}.zip",
    resources:
        mem_mb=for_students(megabytes),
        runtime=for_students(minutes),
    params:
        call="optscape.papers.nesterov.experiments.prescribed_momentum:retrain_students",
        training=training,
        device=nesterov.device,
    script:
        JOB
