rule run_regularisers:
    """Try Theorem 2 on the regulariser G."""
    output:
        project.checks("results/theory/regularisers.zip"),
    group:
        "theorems"
    params:
        call="optscape.papers.curvature.experiments.regularisers:regularisers",
        settings=curvature.theory.lemmas,
    script:
        JOB


rule run_curvature_lemmas:
    """Try the lemmas and the worked cases."""
    output:
        project.checks("results/theory/curvature_lemmas.zip"),
    group:
        "theorems"
    params:
        call="optscape.papers.curvature.experiments.curvature_lemmas:check_lemmas",
        settings=curvature.theory.lemmas,
    script:
        JOB


rule run_rates:
    """Run SGD at each curvature, against Theorem 3."""
    output:
        project.checks("results/theory/rates.zip"),
    group:
        "theorems"
    params:
        call="optscape.papers.curvature.experiments.curvature_rates:rates",
        settings=curvature.theory.rates,
        device=curvature.device,
    script:
        JOB
