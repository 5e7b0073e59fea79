# A network's study with checkpoints measures each in a job of its own, so that a new one reruns none of the others.
import hashlib
import os
import re

from optscape.errors import stopping_on_mistakes
from optscape.pipeline.rules import is_produced
from optscape.studies.network.settings import PARTS, AtEach, Loss

with stopping_on_mistakes():
    study_checkpoints = {
        folder: {hashlib.sha256(os.fsencode(file)).hexdigest()[:12]: file for file in settings.checkpoints}
        for folder, settings in study_settings.items()
        if settings.kind == "network"
        and settings.checkpoints
        and {"checkpoints", "noise"} & {*(settings.parts or PARTS)}
    }


def study_checkpoint_inputs(wildcards):
    """Its data and its weights, where another rule makes them."""
    named = study_settings[wildcards.study_series].data, study_checkpoints[wildcards.study_series][wildcards.study_key]
    return [path for path in map(os.path.relpath, named) if is_produced(workflow, path)]


wildcard_constraints:
    study_series="|".join(map(re.escape, study_checkpoints)) or "(?!)",


rule study_checkpoint:
    """Measure one checkpoint of a network: its loss, its extreme eigenvalues and its noise."""
    input:
        study_checkpoint_inputs,
    output:
        "results/checkpoints/{study_series}/{study_key}.zip",
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        call="optscape.studies.network.entry:measure_checkpoint",
        loss=lambda wildcards: study_settings[wildcards.study_series].part(Loss),
        wanted=lambda wildcards: AtEach.of(study_settings[wildcards.study_series]),
        file=lambda wildcards: study_checkpoints[wildcards.study_series][wildcards.study_key],
        device=project.common.device,
        user_code=True,
    script:
        JOB


rule study_series:
    """Gather a network's checkpoints, and measure what needs the last one or all of them."""
    input:
        measured=lambda wildcards: [
            f"results/checkpoints/{wildcards.study_series}/{key}.zip"
            for key in study_checkpoints[wildcards.study_series]
        ],
    output:
        "results/studies/{study_series}.zip",
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        call="optscape.studies.network.entry:gather_checkpoints",
        settings=lambda wildcards: study_settings[wildcards.study_series],
        files=lambda wildcards: list(study_checkpoints[wildcards.study_series].values()),
        device=project.common.device,
        user_code=True,
    script:
        JOB


ruleorder: study_series > run_study
