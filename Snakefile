# Every figure and table of both papers. docs/pipeline.md describes the rules and the cache.


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/probing.smk"
include: "workflow/rules/trajectories.smk"
include: "workflow/rules/theory.smk"
include: "workflow/rules/geometry.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/plots.smk"
include: "workflow/rules/report.smk"


if workflow.is_main_process:
    with stopping_on_mistakes():
        plan.prepare()


# Before Snakemake removes any output to make it again. A cluster's login node need not have a GPU.
onstart:
    if settings.device == "gpu" and workflow.local_exec:
        if status := subprocess.call([PYTHON, "-P", "-m", "optscape.runtime.device", "gpu"]):
            sys.exit(status)


rule all:
    """Everything in the default build."""
    default_target: True
    input:
        outputs_of(report_figures, paper_tables, geometry_table, ledger, checks, study_outputs, report_page),


rule paper:
    """The figures and tables that the papers print."""
    input:
        outputs_of(paper_figures, paper_tables),


rule theory:
    """The theorems, run and drawn against their bounds."""
    input:
        outputs_of(theory_figures),


rule studies:
    """The studies in the config."""
    input:
        outputs_of(study_outputs),


rule geometry:
    """The measurements that go past the papers."""
    input:
        outputs_of(geometry_figures, geometry_table),


rule worst_case:
    """Theorem 11 beside PEPit's worst case. It needs the extra worst-case."""
    input:
        outputs_of(worst_case_figure),


rule robustness:
    """The experimental claims under the full grid of readings."""
    input:
        outputs_of(full_robustness_figure, full_ledger, full_checks),
