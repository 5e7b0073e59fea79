# The entries under `studies:` in the config. Each name here starts with `study`, to keep clear of a paper's own.
import os
import re

from optscape.pipeline.layout import figure_files, folder_names, table_files
from optscape.pipeline.rules import is_produced
from optscape.studies.outputs import Outputs

study_names = folder_names(project.common.studies)
study_settings = {folder: project.common.studies[name] for folder, name in study_names.items()}
study_outputs = {
    folder: Outputs(
        study_settings[folder].kind, name, f"figures/studies/{folder}", getattr(study_settings[folder], "omitted", ())
    )
    for folder, name in study_names.items()
}
for study_output in study_outputs.values():
    project.add(study_output.files, "studies")


def study_inputs(wildcards):
    """The files in a study's settings that another rule makes, such as another study's weights."""
    named = (getattr(study_settings[wildcards.study_folder], key, None) for key in ("data", "weights"))
    return [path for path in (os.path.relpath(file) for file in named if file) if is_produced(workflow, path)]


wildcard_constraints:
    study_folder="|".join(map(re.escape, study_names)) or "(?!)",
    study_part="[^/]+",
    study_file=r"summary\.json|weights\.npz|trials\.csv|numbers\.tex",


rule run_study:
    """Run one of the user's studies."""
    input:
        study_inputs,
    output:
        "results/studies/{study_folder}.zip",
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        call=lambda wildcards: f"optscape.studies.{study_settings[wildcards.study_folder].kind}.entry:run_study",
        settings=lambda wildcards: study_settings[wildcards.study_folder],
        device=project.common.device,
        user_code=True,
    script:
        JOB


include: "checkpoints.smk"
include: "comparisons.smk"


rule draw_study:
    """Draw one figure of a study."""
    input:
        study="results/studies/{study_folder}.zip",
    output:
        figure_files("{study_part}", "figures/studies/{study_folder}"),
    params:
        call=lambda wildcards: study_outputs[wildcards.study_folder].figures[wildcards.study_part],
        title=lambda wildcards: study_outputs[wildcards.study_folder].title,
    script:
        JOB


rule tabulate_study:
    """Write one table of a study."""
    input:
        study="results/studies/{study_folder}.zip",
    output:
        table_files("{study_part}", "figures/studies/{study_folder}"),
    params:
        call=lambda wildcards: study_outputs[wildcards.study_folder].tables[wildcards.study_part],
        title=lambda wildcards: study_outputs[wildcards.study_folder].title,
    script:
        JOB


rule summarise_study:
    """Write a study's summary or weights."""
    input:
        study="results/studies/{study_folder}.zip",
    output:
        "figures/studies/{study_folder}/{study_file}",
    params:
        call=lambda wildcards: study_outputs[wildcards.study_folder].extras[wildcards.study_file],
    script:
        JOB


rule present_study:
    """Write a study's page, and its section of the report."""
    input:
        lambda wildcards: study_outputs[wildcards.study_folder].downloads,
        unpack(lambda wildcards: study_outputs[wildcards.study_folder].shown),
        study="results/studies/{study_folder}.zip",
    output:
        page="figures/studies/{study_folder}/report.html",
        section="results/sections/{study_folder}.html",
    params:
        call="optscape.studies.page:configured_pages",
        name=lambda wildcards: study_names[wildcards.study_folder],
        settings=lambda wildcards: study_settings[wildcards.study_folder].model_dump(mode="json"),
        provenance=lambda wildcards, output: project.provenance(output.page, study_names[wildcards.study_folder]),
    script:
        JOB


rule studies:
    """The studies in the config."""
    input:
        project.target("studies"),
