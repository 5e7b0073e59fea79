from optscape.pipeline.readings import plan_readings

captions = plan.result(
    "checks/captions",
    "claims.captions:check_captions",
    frequencies={"printed": settings.oscillating.printed_frequency, "corrected": settings.oscillating.frequency},
    landscapes=landscapes,
    race=race,
    manifold=manifold,
    optima=optima,
)
readings = plan_readings(plan, "readings", settings, settings.robustness.grid, probes)
full_readings = plan_readings(plan, "full_readings", settings, settings.robustness.full, probes)

measured = plan.result(
    "checks/geometry",
    "claims.geometry:check_geometry",
    students=student_geometry,
    retrained=retrained,
    profiles=profiles,
)

settled = [captions, measured, *theory_results.values()]
checks = plan.text("figures/checks.csv", "claims.ledger:all_checks", results=[*settled, readings])
ledger = plan.text(
    "figures/claims.csv", "claims.ledger:ledger", results=[*settled, readings], grid_name="robustness.grid"
)
full_checks = plan.text("figures/checks_full.csv", "claims.ledger:all_checks", results=[*settled, full_readings])
full_ledger = plan.text(
    "figures/claims_full.csv",
    "claims.ledger:ledger",
    results=[*settled, full_readings],
    grid_name="robustness.full",
    checks_file="checks_full.csv",
)


rule run_reading:
    """Repeat an experiment under another reading of its omitted settings."""
    input:
        job("readings/{name}"),
    output:
        "results/readings/{name}.zip",
    log:
        "logs/readings/{name}.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
        gpu=gpus("readings/{name}"),
    shell:
        JOB


rule check_claims:
    """Check the claims that rest on the experiments' tables."""
    input:
        job("checks/{name}"),
    output:
        "results/checks/{name}.zip",
    log:
        "logs/checks/{name}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    shell:
        JOB


rule write_ledger:
    """Write the verdicts, or the checks behind them."""
    input:
        job("figures/{name}.csv"),
    output:
        "figures/{name}.csv",
    log:
        "logs/figures/{name}.csv.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    shell:
        JOB
