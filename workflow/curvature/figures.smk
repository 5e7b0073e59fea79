rule draw_logistic_step_sizes:
    """Figure 1."""
    input:
        grids=expand("results/logistic/{regulariser}.zip", regulariser=regularisers),
    output:
        project.figure("logistic_step_sizes", "paper"),
    params:
        call="optscape.plots.step_sizes:step_sizes",
        window=curvature.logistic.window,
    script:
        JOB


rule draw_regularisers:
    """Theorem 2."""
    input:
        result="results/theory/regularisers.zip",
    output:
        project.figure("regularisers", "theory"),
    params:
        call="optscape.papers.curvature.plots.regularisers:regularisers",
    script:
        JOB


rule draw_curvature_rates:
    """Theorem 3."""
    input:
        result="results/theory/rates.zip",
    output:
        project.figure("curvature_rates", "theory"),
    params:
        call="optscape.papers.curvature.plots.rates:rates",
    script:
        JOB


rule draw_curvature_profile:
    """The curvature, measured."""
    input:
        profiles=expand("results/curvature/{regulariser}.zip", regulariser=regularisers),
    output:
        project.figure("curvature_profile", "geometry"),
    params:
        call="optscape.plots.curvature_profile:profile",
    script:
        JOB
