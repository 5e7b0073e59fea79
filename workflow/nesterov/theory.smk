rule run_heavy_ball:
    """Solve the heavy-ball equation, against Theorems 6 and 8."""
    output:
        project.checks("results/theory/heavy_ball.zip"),
    group:
        "theorems"
    params:
        call="optscape.papers.nesterov.experiments.heavy_ball:decay",
        settings=nesterov.theory.heavy_ball,
    script:
        JOB


rule run_acceleration:
    """Count the steps of Nesterov's method, against Theorem 11."""
    output:
        project.checks("results/theory/acceleration.zip"),
    group:
        "theorems"
    params:
        call="optscape.papers.nesterov.experiments.acceleration:accelerate",
        settings=nesterov.theory.acceleration,
    script:
        JOB


rule run_additive:
    """Run ensembles under additive noise, against Theorems 13 and 14."""
    output:
        project.checks("results/theory/additive.zip"),
    group:
        "theorems"
    params:
        call="optscape.papers.nesterov.experiments.additive_noise:additive_noise",
        settings=nesterov.theory.additive,
        device=nesterov.device,
    script:
        JOB


rule run_multiplicative:
    """Run ensembles under multiplicative noise, against Theorem 15."""
    output:
        project.checks("results/theory/multiplicative.zip"),
    group:
        "theorems"
    params:
        call="optscape.papers.nesterov.experiments.multiplicative_noise:multiplicative_noise",
        settings=nesterov.theory.multiplicative,
        device=nesterov.device,
    script:
        JOB


rule run_hierarchy:
    """Find where each condition holds for the oscillating function."""
    output:
        project.checks("results/theory/hierarchy.zip"),
    group:
        "theorems"
    params:
        call="optscape.papers.nesterov.experiments.hierarchy:hierarchy",
        settings=nesterov.oscillating.part(Landscapes),
        race_frequency=nesterov.oscillating.race.frequency,
        race_epsilons=nesterov.oscillating.race.epsilons,
    script:
        JOB


rule run_landscape_lemmas:
    """Try the lemmas on clouds of points."""
    output:
        project.checks("results/theory/landscape_lemmas.zip"),
    group:
        "theorems"
    params:
        call="optscape.papers.nesterov.experiments.landscape_lemmas:check_lemmas",
        settings=nesterov.theory.lemmas,
    script:
        JOB


rule solve_worst_case:
    """Solve for Theorem 11's worst case with PEPit."""
    output:
        "results/worst_case.zip",
    params:
        call="optscape.papers.nesterov.experiments.worst_case:compare",
        settings=nesterov.worst_case,
    script:
        JOB
