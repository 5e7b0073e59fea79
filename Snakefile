"""Every figure and table of both papers. docs/pipeline.md describes the rules and the cache."""

import os


configfile: os.path.join(workflow.basedir, "config.yaml")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/probing.smk"
include: "workflow/rules/trajectories.smk"
include: "workflow/rules/plots.smk"


rule all:
    """Everything in the default build."""
    default_target: True
    input:
        outputs_of(paper_figures, paper_tables),


rule paper:
    """The figures and tables that the papers print."""
    input:
        outputs_of(paper_figures, paper_tables),
