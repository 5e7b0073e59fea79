manifold = plan.result("manifold", "experiments.manifold:trajectories", settings=settings.manifold)
race = plan.result("race", "experiments.oscillating:race", settings=settings.oscillating.race)


rule run_manifold:
    """Run Nesterov's method on the ellipse of minimisers."""
    input:
        job("manifold"),
    output:
        "results/manifold.zip",
    log:
        "logs/manifold.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        JOB


rule run_race:
    """Race gradient descent and Nesterov's method on the oscillating function."""
    input:
        job("race"),
    output:
        "results/race.zip",
    log:
        "logs/race.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        JOB
