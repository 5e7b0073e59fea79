rule solve_logistic:
    """Find F* on the mushroom records for each regulariser."""
    output:
        "results/logistic_optima.zip",
    priority: 2  # The longest chains start first, so that no core waits for them at the end.
    params:
        call="optscape.papers.curvature.experiments.logistic_optimum:solve",
        settings=curvature.logistic.part(Problem),
    script:
        JOB


rule train_logistic:
    """Run SGD with every step rule and seed, for one regulariser."""
    input:
        optima="results/logistic_optima.zip",
    output:
        "results/logistic/{regulariser}.zip",
    priority: 2
    params:
        call="optscape.papers.curvature.experiments.logistic:step_sizes",
        settings=curvature.logistic.part(Grid),
        regulariser="{regulariser}",
    script:
        JOB


rule measure_curvature:
    """Measure the curvature against scale, for one regulariser."""
    input:
        optima="results/logistic_optima.zip",
    output:
        "results/curvature/{regulariser}.zip",
    params:
        call="optscape.papers.curvature.experiments.curvature_profile:measure",
        settings=curvature.geometry.profile,
        problem=curvature.logistic.part(Problem),
        regulariser="{regulariser}",
    script:
        JOB
