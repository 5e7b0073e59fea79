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
paper_tables = [
    plan.table("oscillating_constants", "report.paper_tables:oscillating_constants", landscapes=landscapes, race=race),
    plan.table("students", "report.paper_tables:students", students=students),
]


rule draw_figure:
    """Draw one figure as PDF, SVG and PNG, and write the numbers that it shows."""
    input:
        job("figures/{name}"),
    output:
        figure_files("{name}"),
    log:
        "logs/figures/{name}.log",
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
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    shell:
        JOB
