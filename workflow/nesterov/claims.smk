rule check_captions:
    """Check what the captions say."""
    input:
        landscapes="results/oscillating_landscapes.zip",
        race="results/race.zip",
        manifold="results/manifold.zip",
    output:
        project.checks("results/checks/captions.zip"),
    localrule: True
    params:
        call="optscape.papers.nesterov.claims.captions:check_captions",
        frequencies={"printed": nesterov.oscillating.printed_frequency, "corrected": nesterov.oscillating.frequency},
    script:
        JOB


rule check_geometry:
    """Check the claims about the students' true geometry."""
    input:
        students=expand("results/aiming/{seeds}.zip", seeds=batches),
        retrained=expand("results/retrained/{seeds}.zip", seeds=batches),
    output:
        project.checks("results/checks/geometry.zip"),
    localrule: True
    params:
        call="optscape.papers.nesterov.claims.geometry:check_geometry",
    script:
        JOB


rule check_student_controls:
    """Try the rules of Figure 3's claims on cases that are known to be false."""
    output:
        project.checks("results/checks/student_controls.zip"),
    localrule: True
    params:
        call="optscape.papers.nesterov.experiments.student_controls:check_controls",
    script:
        JOB


rule check_nesterov_variants:
    """Check each experimental claim under each variant of a grid."""
    input:
        unpack(lambda wildcards: nesterov_grids.inputs[wildcards.grid]),
    output:
        "results/checks/nesterov_{grid}.zip",
    localrule: True
    params:
        call="optscape.papers.nesterov.claims.variants:check_variants",
        grid="robustness.{grid}",
        variants=lambda wildcards: nesterov_grids.values[wildcards.grid],
        students=lambda wildcards: nesterov_grids.counts[wildcards.grid],
    script:
        JOB


project.checks("results/checks/nesterov_grid.zip", "grid")
project.checks("results/checks/nesterov_full.zip", "full", default=False)
