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


rule check_figure_controls:
    """Try the rules that judge Figures 1, 2 and 4 on cases that are known to be false."""
    output:
        project.checks("results/checks/figure_controls.zip"),
    localrule: True
    params:
        call="optscape.papers.nesterov.experiments.controls:check_controls",
    script:
        JOB
