import sys
from contextlib import contextmanager

from optscape.errors import InputError
from optscape.pipeline.layout import figure_files, table_files
from optscape.pipeline.plan import Plan, lock_folder, outputs_of
from optscape.settings.config import Config, validate

# In another folder (snakemake -d, optscape build), its config.yaml is merged over the defaults.
if os.path.exists("config.yaml") and not os.path.samefile(".", workflow.basedir):

    configfile: "config.yaml"


@contextmanager
def stopping_on_mistakes():
    try:
        yield
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


with stopping_on_mistakes():
    settings = validate(Config, config)
    if workflow.is_main_process:
        lock_folder()

plan = Plan(settings.style)
PYTHON = sys.executable
JOB = "{PYTHON:q} -P -m optscape.pipeline.job {input[0]:q} > {log:q} 2>&1"


def job(name):
    """The inputs of a planned job: its key file, then what it reads."""

    def inputs(wildcards):
        planned = plan[name.format(**wildcards)]
        return [planned.key_file, *planned.key["reads"]]

    return inputs


wildcard_constraints:
    name="[^/]+",
    study="[^/]+",
    file=r"summary\.json|report\.html|weights\.npz",
    seed=r"\d+",
