rule search_nesterov_counterexamples:
    """Search whole classes of functions for one on which a deterministic inequality fails."""
    output:
        project.checks("results/theory/nesterov_counterexamples.zip"),
    params:
        call="optscape.papers.nesterov.experiments.counterexamples:search",
        mu=0.01,
        seed=nesterov.theory.lemmas.seed,
    script:
        JOB


rule tabulate_nesterov_tightness:
    """How tight the Nesterov paper's inequalities are: the largest ratio of left to right that the search found."""
    input:
        searches="results/theory/nesterov_counterexamples.zip",
    output:
        project.table("nesterov_tightness"),
    params:
        call="optscape.report.tightness_table:tightness_table",
    script:
        JOB
