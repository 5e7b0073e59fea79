# What every project includes, as RULES: its studies, verdicts, named numbers, report and manuscript.

from optscape.paper import JOB, Project

project = Project.of(workflow)


include: "studies.smk"


rule write_checks:
    """Gather every check of every claim."""
    input:
        results=project.target(kind="checks"),
    output:
        project.add("figures/checks.csv"),
    params:
        call="optscape.checks.ledger:all_checks",
    script:
        JOB


rule write_ledger:
    """Give each claim its verdict."""
    input:
        results=project.target(kind="checks"),
    output:
        project.add("figures/claims.csv"),
    params:
        call="optscape.checks.ledger:ledger",
        papers=project.papers,
    script:
        JOB


rule write_numbers:
    """Write the named numbers and the verdicts as LaTeX macros."""
    input:
        numbers=project.target(kind="numbers"),
        claims="figures/claims.csv",
    output:
        project.add("figures/numbers.tex"),
    params:
        call="optscape.report.numbers:macros",
    script:
        JOB


rule write_report:
    """Gather the verdicts, figures, tables and studies in one page."""
    input:
        project.target(kind="figure"),
        project.target(kind="table"),
        ledger="figures/claims.csv",
        checks="figures/checks.csv",
        figures=project.target(kind="figure", suffix=".png"),
        tables=project.target(kind="table", suffix=".csv"),
        studies=expand("results/sections/{study_folder}.html", study_folder=study_outputs),
    output:
        project.add("figures/report.html"),
    params:
        call="optscape.report.page:full_page",
        title=lambda wildcards: project.title,
        papers=project.papers,
        captions=lambda wildcards: project.captions(),
        config=lambda wildcards: project.config.resolved(),
        provenance=lambda wildcards: project.provenance(),
    script:
        JOB


rule manuscript:
    """Compile manuscript.tex with the figures, tables and named numbers. It needs LaTeX."""
    input:
        project.target(),
        source="manuscript.tex",
    output:
        "manuscript.pdf",
    localrule: True
    params:
        call="optscape.report.manuscript:compile_pdf",
        user_code=True,
    script:
        JOB
