# The entries under `studies:` in the config. The wildcard `study` is a study's folder.
import re

from optscape.pipeline.layout import figure_files, folder_names, table_files
from optscape.pipeline.rules import is_produced
from optscape.studies.outputs import Outputs

study_names = folder_names(project.common.studies)
study_settings = {folder: project.common.studies[name] for folder, name in study_names.items()}
study_outputs = {
    folder: Outputs(study_settings[folder].kind, name, f"figures/studies/{folder}")
    for folder, name in study_names.items()
}
for planned in study_outputs.values():
    project.add(planned.files, "studies")


def named_outputs(wildcards):
    """The files in a study's settings that another rule makes, such as another study's weights."""
    named = (getattr(study_settings[wildcards.study], key, None) for key in ("data", "weights"))
    return [path for path in (os.path.relpath(file) for file in named if file) if is_produced(workflow, path)]


wildcard_constraints:
    study="|".join(map(re.escape, study_names)) or "(?!)",
    study_part="[^/]+",
    study_file=r"summary\.json|weights\.npz",


rule run_study:
    """Run one of the user's studies."""
    input:
        named_outputs,
    output:
        "results/studies/{study}.zip",
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        call=lambda wildcards: f"optscape.studies.{study_settings[wildcards.study].kind}.entry:run_study",
        settings=lambda wildcards: study_settings[wildcards.study],
        device=project.common.device,
        user_code=True,
    script:
        JOB


rule draw_study:
    """Draw one figure of a study."""
    input:
        study="results/studies/{study}.zip",
    output:
        figure_files("{study_part}", "figures/studies/{study}"),
    params:
        call=lambda wildcards: study_outputs[wildcards.study].figures[wildcards.study_part],
        title=lambda wildcards: study_outputs[wildcards.study].title,
    script:
        JOB


rule tabulate_study:
    """Write one table of a study."""
    input:
        study="results/studies/{study}.zip",
    output:
        table_files("{study_part}", "figures/studies/{study}"),
    params:
        call=lambda wildcards: study_outputs[wildcards.study].tables[wildcards.study_part],
        title=lambda wildcards: study_outputs[wildcards.study].title,
    script:
        JOB


rule summarise_study:
    """Write a study's summary or weights."""
    input:
        study="results/studies/{study}.zip",
    output:
        "figures/studies/{study}/{study_file}",
    params:
        call=lambda wildcards: study_outputs[wildcards.study].extras[wildcards.study_file],
    script:
        JOB


rule present_study:
    """Write a study's page, and its section of the report."""
    input:
        unpack(lambda wildcards: study_outputs[wildcards.study].shown),
        study="results/studies/{study}.zip",
    output:
        page="figures/studies/{study}/report.html",
        section="results/sections/{study}.html",
    params:
        call="optscape.studies.page:pages",
        name=lambda wildcards: study_names[wildcards.study],
    script:
        JOB


rule studies:
    """The studies in the config."""
    input:
        project.target("studies"),
