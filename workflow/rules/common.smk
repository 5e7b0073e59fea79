import os
import subprocess
import sys

from optscape.errors import stopping_on_mistakes
from optscape.pipeline.arguments import config_arguments
from optscape.pipeline.config_files import load_config, load_resolved, save_resolved
from optscape.pipeline.layout import figure_files, table_files
from optscape.pipeline.lock import lock_folder
from optscape.pipeline.plan import Plan, outputs_of

# In another folder (snakemake -d, optscape build), its config.yaml is merged over the defaults.
own_config = [name for name in ("config.yaml", "config.yml") if os.path.exists(name)]
config_files = [os.path.join(workflow.basedir, "config.yaml"), *own_config[:1]]

with stopping_on_mistakes():
    if workflow.is_main_process:
        config_arguments(sys.argv[1:])
        given = workflow.config_settings
        settings = load_config([*config_files, *given.configfiles], given.config)
        lock_folder()
        save_resolved(settings)
        # Jobs on a cluster read the saved config. Snakemake would pass --config through a shell, and misquote it.
        given.config_args = []
    else:
        settings = load_resolved()

plan = Plan(settings.style)
PYTHON = sys.executable
JOB = "{PYTHON:q} -P -m optscape.pipeline.job {input[0]:q} > {log:q} 2>&1"


def job(name):
    """The inputs of a planned job: its key file, then what it reads."""

    def inputs(wildcards):
        planned = plan[name.format(**wildcards)]
        return [planned.key_file, *planned.key["reads"]]

    return inputs


def gpus(name):
    """The resource gpu of a planned job."""
    return lambda wildcards: 1 if plan[name.format(**wildcards)].device == "gpu" else None


def for_students(need):
    """A resource that grows with the students in a job."""
    return lambda wildcards: need(settings, len(batches.get(wildcards.seeds, ())))


wildcard_constraints:
    name="[^/]+",
    study="[^/]+",
    file=r"summary\.json|report\.html|weights\.npz",
    seeds=r"\d+(-\d+)?",
