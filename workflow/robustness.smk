# Each paper checks its experimental claims under two grids of variants: `grid` for the ledger, and `full` on request.


wildcard_constraints:
    grid="grid|full",
    variant="[^/]+",


def full_checks(wildcards):
    usual, replaced = project.target(kind="checks")(wildcards), project.target("grid")(wildcards)
    return [file for file in usual if file not in replaced] + project.target("full")(wildcards)


rule draw_claim_robustness:
    """Each experimental claim under each variant of the omitted settings, with what was measured: for the logistic
    study, the best schedule. The configured variant is in italics. Students that stall above a loss of 1e-8 are not near
    their minimisers, and curves that rounding decides cannot refute a claim, so such cells give no answer."""
    input:
        results=project.target("grid"),
    output:
        project.figure("claim_robustness"),
    params:
        call="optscape.plots.robustness:claim_robustness",
        papers=project.papers,
    script:
        JOB


use rule draw_claim_robustness as draw_claim_robustness_full with:
    input:
        results=project.target("full"),
    output:
        project.figure("claim_robustness_full", "robustness", default=False),


use rule write_checks as write_full_checks with:
    input:
        results=full_checks,
    output:
        project.add("figures/checks_full.csv", "robustness", default=False),


use rule write_ledger as write_full_ledger with:
    input:
        results=full_checks,
    output:
        project.add("figures/claims_full.csv", "robustness", default=False),
    params:
        checks_file="checks_full.csv",
