rule draw_oscillating_landscape:
    """Figure 1, at the frequency that makes its caption true."""
    input:
        landscapes="results/oscillating_landscapes.zip",
    output:
        project.figure("oscillating_landscape", "paper"),
    params:
        call="optscape.papers.nesterov.plots.oscillating:landscape",
        frequency=nesterov.oscillating.frequency,
    script:
        JOB


rule draw_oscillating_landscape_as_printed:
    """Figure 1, at the printed frequency."""
    input:
        landscapes="results/oscillating_landscapes.zip",
    output:
        project.figure("oscillating_landscape_as_printed", "paper"),
    params:
        call="optscape.papers.nesterov.plots.oscillating:landscape",
        frequency=nesterov.oscillating.printed_frequency,
    script:
        JOB


rule draw_manifold_trajectories:
    """Figure 2."""
    input:
        manifold="results/manifold.zip",
    output:
        project.figure("manifold_trajectories", "paper"),
    params:
        call="optscape.papers.nesterov.plots.manifold:trajectories",
    script:
        JOB


rule draw_student_landscape:
    """Figure 3, where each student first reaches the paper's losses."""
    input:
        probes=expand("results/probes/{seeds}.zip", seeds=batches),
    output:
        project.figure("student_landscape", "paper"),
    params:
        call="optscape.plots.line_probes:landscape",
    script:
        JOB


rule draw_student_landscape_float32:
    """Figure 3, by the paper's protocol in float32."""
    input:
        probes=expand("results/probes_float32/{seeds}.zip", seeds=batches),
    output:
        project.figure("student_landscape_float32", "paper"),
    params:
        call="optscape.plots.line_probes:landscape",
    script:
        JOB


rule draw_oscillating_race:
    """Figure 4."""
    input:
        race="results/race.zip",
    output:
        project.figure("oscillating_race", "paper"),
    params:
        call="optscape.papers.nesterov.plots.oscillating:race",
    script:
        JOB


rule draw_heavy_ball_decay:
    """Theorems 6 and 8."""
    input:
        result="results/theory/heavy_ball.zip",
    output:
        project.figure("heavy_ball_decay", "theory"),
    params:
        call="optscape.papers.nesterov.plots.heavy_ball:decay",
    script:
        JOB


rule draw_nesterov_acceleration:
    """Theorem 11 and Remark 12."""
    input:
        result="results/theory/acceleration.zip",
    output:
        project.figure("nesterov_acceleration", "theory"),
    params:
        call="optscape.papers.nesterov.plots.acceleration:acceleration",
        tolerance=nesterov.theory.acceleration.tolerance,
    script:
        JOB


rule draw_additive_noise:
    """Theorems 13 and 14."""
    input:
        result="results/theory/additive.zip",
    output:
        project.figure("additive_noise", "theory"),
    params:
        call="optscape.papers.nesterov.plots.noise:additive",
    script:
        JOB


rule draw_multiplicative_noise:
    """Theorem 15."""
    input:
        result="results/theory/multiplicative.zip",
    output:
        project.figure("multiplicative_noise", "theory"),
    params:
        call="optscape.papers.nesterov.plots.noise:multiplicative",
    script:
        JOB


rule draw_geometry_hierarchy:
    """Examples 1 and 25."""
    input:
        result="results/theory/hierarchy.zip",
    output:
        project.figure("geometry_hierarchy", "theory"),
    params:
        call="optscape.papers.nesterov.plots.hierarchy:hierarchy",
    script:
        JOB


rule draw_student_geometry:
    """The students' true aiming constant."""
    input:
        networks=expand("results/aiming/{seeds}.zip", seeds=batches),
        retrained=expand("results/retrained/{seeds}.zip", seeds=batches),
    output:
        project.figure("student_geometry", "geometry"),
    params:
        call="optscape.plots.network_geometry:geometry",
    script:
        JOB


rule draw_student_spectrum:
    """The students' Hessians."""
    input:
        survey="results/survey.zip",
        networks=expand("results/aiming/{seeds}.zip", seeds=batches),
    output:
        project.figure("student_spectrum", "geometry"),
    params:
        call="optscape.plots.network_spectrum:spectrum",
    script:
        JOB


rule draw_student_surfaces:
    """The first student's loss surfaces."""
    input:
        survey="results/survey.zip",
    output:
        project.figure("student_surfaces", "geometry"),
    params:
        call="optscape.plots.network_surfaces:surfaces",
    script:
        JOB


rule draw_worst_case:
    """Theorem 11 beside PEPit's worst case."""
    input:
        result="results/worst_case.zip",
    output:
        project.figure("worst_case", "worst_case", default=False),
    params:
        call="optscape.papers.nesterov.plots.worst_case:worst_case",
    script:
        JOB


rule tabulate_oscillating_constants:
    """The constants of every panel of Figures 1 and 4."""
    input:
        landscapes="results/oscillating_landscapes.zip",
        race="results/race.zip",
    output:
        project.table("oscillating_constants", "paper"),
    params:
        call="optscape.papers.nesterov.tables:oscillating_constants",
    script:
        JOB


rule tabulate_students:
    """The students' final losses."""
    input:
        students=expand("results/students/{seeds}.zip", seeds=batches),
    output:
        project.table("students", "paper"),
    params:
        call="optscape.papers.nesterov.tables:students",
    script:
        JOB


rule tabulate_student_geometry:
    """Each student's nearest minimiser."""
    input:
        networks=expand("results/aiming/{seeds}.zip", seeds=batches),
    output:
        project.table("student_geometry", "geometry"),
    params:
        call="optscape.report.network_table:network_geometry",
    script:
        JOB


rule name_student_numbers:
    """The range of the students' final losses, as macros."""
    input:
        students=expand("results/students/{seeds}.zip", seeds=batches),
    output:
        project.numbers("students"),
    localrule: True
    params:
        call="optscape.papers.nesterov.tables:student_numbers",
    script:
        JOB


rule worst_case:
    """Theorem 11 beside PEPit's worst case. It needs the extra worst-case."""
    input:
        project.target("worst_case"),
