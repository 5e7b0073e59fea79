# Every figure and table of both papers. docs/pipeline.md describes the targets and the cache.
from importlib.resources import files

from optscape.paper import JOB, RULES, Project
from optscape.papers.curvature.settings.config import Settings as CurvatureSettings
from optscape.papers.nesterov.settings.config import Settings as NesterovSettings

project = Project(
    workflow,
    NesterovSettings,
    CurvatureSettings,
    papers=[
        files("optscape.papers.nesterov"),
        files("optscape.papers.curvature"),
    ],
    title="Two papers on optimisation landscapes, checked",
)


rule all:
    """Everything in the default build."""
    input:
        project.target(),


rule paper:
    """The figures and tables that the papers print."""
    input:
        project.target("paper"),


rule theory:
    """The theorems, run and drawn against their bounds."""
    input:
        project.target("theory"),


rule geometry:
    """The measurements that go past the papers."""
    input:
        project.target("geometry"),


rule robustness:
    """The experimental claims under the full grid of variants."""
    input:
        project.target("robustness"),


include: "workflow/nesterov/paper.smk"
include: "workflow/curvature/paper.smk"
include: RULES
include: "workflow/robustness.smk"
