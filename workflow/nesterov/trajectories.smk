rule run_manifold:
    """Run Nesterov's method on the ellipse of minimisers."""
    output:
        "results/manifold.zip",
    localrule: True
    params:
        call="optscape.papers.nesterov.experiments.manifold:trajectories",
        settings=nesterov.manifold,
    script:
        JOB


rule run_race:
    """Race gradient descent and Nesterov's method on the oscillating function."""
    output:
        "results/race.zip",
    localrule: True
    params:
        call="optscape.papers.nesterov.experiments.oscillating:race",
        settings=nesterov.oscillating.race,
    script:
        JOB
