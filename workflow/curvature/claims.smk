rule check_measurements:
    """Check that minimisers exist, and the measured curvature."""
    input:
        optima="results/logistic_optima.zip",
        profiles=expand("results/curvature/{regulariser}.zip", regulariser=regularisers),
    output:
        project.checks("results/checks/curvature.zip"),
    localrule: True
    params:
        call="optscape.papers.curvature.claims:check_measurements",
    script:
        JOB


rule check_curvature_variants:
    """Check the claimed winners under each variant of a grid."""
    input:
        runs=lambda wildcards: curvature_grids.inputs[wildcards.grid],
    output:
        "results/checks/curvature_{grid}.zip",
    localrule: True
    params:
        call="optscape.papers.curvature.claims:check_variants",
        grid="robustness.{grid}",
        window=curvature.logistic.window,
        variants=lambda wildcards: curvature_grids.values[wildcards.grid],
    script:
        JOB


project.checks("results/checks/curvature_grid.zip", "grid")
project.checks("results/checks/curvature_full.zip", "full", default=False)
