from optscape.settings.oscillating import Landscapes

probes = [
    plan.result(
        f"probes/{seed}",
        "experiments.student_probes:probe",
        settings=settings.students.probe,
        training=training,
        teacher=teacher,
        student=student,
    )
    for seed, student in enumerate(students)
]
landscapes = plan.result(
    "oscillating_landscapes", "experiments.oscillating:landscapes", settings=settings.oscillating.part(Landscapes)
)


rule probe_student:
    """Evaluate one student's loss along its gradient."""
    input:
        job("probes/{seed}"),
    output:
        "results/probes/{seed}.zip",
    log:
        "logs/probes/{seed}.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        JOB


rule probe_oscillating:
    """Evaluate the oscillating function, its derivative and its constants."""
    input:
        job("oscillating_landscapes"),
    output:
        "results/oscillating_landscapes.zip",
    log:
        "logs/oscillating_landscapes.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        JOB
