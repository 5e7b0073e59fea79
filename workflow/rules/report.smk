from optscape.pipeline.receipts import version

report_figures = [*paper_figures, *theory_figures, *geometry_figures, *further_figures, robustness_figure]
report_page = plan.text(
    "figures/report.html",
    "report.page:full_page",
    config=settings,
    versions={
        library: version(library)
        for library in "optscape python jax jaxlib numpy scipy numba pandas matplotlib snakemake".split()
    },
    ledger=ledger,
    checks=checks,
    figures={os.path.basename(figure.name): figure for figure in report_figures},
    tables={os.path.basename(table.name): table for table in [*paper_tables, geometry_table]},
    studies=study_sections,
)


rule write_report:
    """Gather the verdicts, figures, tables and studies in one page."""
    input:
        job("figures/report.html"),
    output:
        "figures/report.html",
    log:
        "logs/figures/report.html.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
        runtime=5,
    shell:
        JOB
