rule search_curvature_counterexamples:
    """Search whole classes of functions for one on which a deterministic inequality fails."""
    output:
        project.checks("results/theory/curvature_counterexamples.zip"),
    params:
        call="optscape.papers.curvature.experiments.counterexamples:search",
        mu=0.01,
        seed=curvature.theory.lemmas.seed,
    script:
        JOB


rule tabulate_curvature_tightness:
    """How tight the curvature paper's inequalities are: the largest ratio of left to right that the search found."""
    input:
        searches="results/theory/curvature_counterexamples.zip",
    output:
        project.table("curvature_tightness"),
    params:
        call="optscape.report.tightness_table:tightness_table",
    script:
        JOB
