paper_figures = [
    plan.figure(
        "oscillating_landscape",
        "plots.oscillating:landscape",
        frequency=settings.oscillating.frequency,
        landscapes=landscapes,
    ),
    plan.figure(
        "oscillating_landscape_as_printed",
        "plots.oscillating:landscape",
        frequency=settings.oscillating.printed_frequency,
        landscapes=landscapes,
    ),
    plan.figure("manifold_trajectories", "plots.manifold:trajectories", manifold=manifold),
    plan.figure("student_landscape", "plots.students:landscape", probes=probes),
    plan.figure("oscillating_race", "plots.oscillating:race", race=race),
    plan.figure(
        "logistic_step_sizes", "plots.step_sizes:step_sizes", window=settings.logistic.window, grids=logistic_grids
    ),
]
theory_figures = [
    plan.figure("heavy_ball_decay", "plots.heavy_ball:decay", result=theory_results["heavy_ball"]),
    plan.figure(
        "nesterov_acceleration",
        "plots.acceleration:acceleration",
        tolerance=theory.acceleration.tolerance,
        result=theory_results["acceleration"],
    ),
    plan.figure("additive_noise", "plots.noise:additive", result=theory_results["additive"]),
    plan.figure("multiplicative_noise", "plots.noise:multiplicative", result=theory_results["multiplicative"]),
    plan.figure("geometry_hierarchy", "plots.hierarchy:hierarchy", result=theory_results["hierarchy"]),
    plan.figure("regularisers", "plots.regularisers:regularisers", result=theory_results["regularisers"]),
    plan.figure("curvature_rates", "plots.rates:rates", result=theory_results["rates"]),
]
geometry_figures = [
    plan.figure("student_geometry", "plots.network_geometry:geometry", networks=student_geometry, retrained=retrained),
    plan.figure("student_spectrum", "plots.network_spectrum:spectrum", survey=survey, networks=student_geometry),
    plan.figure("student_surfaces", "plots.network_spectrum:surfaces", survey=survey),
    plan.figure("curvature_profile", "plots.curvature_profile:profile", profiles=profiles),
]
worst_case_figure = plan.figure("worst_case", "plots.worst_case:worst_case", result=worst_case)
robustness_figure = plan.figure("claim_robustness", "plots.robustness:robustness", readings=readings)
full_robustness_figure = plan.figure("claim_robustness_full", "plots.robustness:robustness", readings=full_readings)
paper_tables = [
    plan.table("oscillating_constants", "report.paper_tables:oscillating_constants", landscapes=landscapes, race=race),
    plan.table("students", "report.paper_tables:students", students=list(students.values())),
]

geometry_table = plan.table("student_geometry", "report.geometry_tables:network_geometry", networks=student_geometry)


rule draw_figure:
    """Draw one figure as PDF, SVG and PNG, and write the numbers that it shows."""
    input:
        job("figures/{name}"),
    output:
        figure_files("{name}"),
    log:
        "logs/figures/{name}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
        runtime=5,
    shell:
        JOB


rule write_table:
    """Write one table as CSV and LaTeX."""
    input:
        job("figures/tables/{name}"),
    output:
        table_files("{name}"),
    log:
        "logs/figures/tables/{name}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    shell:
        JOB
