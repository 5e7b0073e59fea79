from optscape.settings.oscillating import Landscapes

probes = [
    plan.result(f"probes/{name}", "experiments.student_probes:probe", settings=settings.students.probe, **batch)
    for name, batch in trained.items()
]
landscapes = plan.result(
    "oscillating_landscapes", "experiments.oscillating:landscapes", settings=settings.oscillating.part(Landscapes)
)


rule probe_student:
    """Evaluate each student's loss along its gradient."""
    input:
        job("probes/{seeds}"),
    output:
        "results/probes/{seeds}.zip",
    log:
        "logs/probes/{seeds}.log",
    priority: 1
    threads: 1
    resources:
        mem_mb=for_students(megabytes),
        runtime=for_students(minutes),
        gpu=gpus("probes/{seeds}"),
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
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        JOB
