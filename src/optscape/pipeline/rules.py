# mypy: allow-subclassing-any
"""What optscape adds to a rule that ends in ``script: JOB``: defaults, and the handing over of its job."""

import os
import pickle
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.rules import Rule
from snakemake.shell import shell

from optscape.errors import InputError
from optscape.pipeline.cache.receipts import Receipt
from optscape.pipeline.job import Files, Job
from optscape.pipeline.layout import job_name

RESOURCES = {"mem_mb": 1000, "runtime": 30}
LEARNED = "read_last_time"
"""The name of the inputs that no rule declares: other jobs' outputs, which this job was seen to read."""
FEWEST_TO_FORK = 5
"""With fewer jobs to do, a starter would cost more than it saves."""
_POOLS = ("OMP_NUM", "GOTO_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "NUMEXPR_NUM")

receipt_of = cache(lambda name: Receipt.read(Receipt.path(name)))


class CallRule(Rule):
    style: Any

    @staticmethod
    def adopt(rule: Any, style: Any) -> None:
        """Fill in what each such rule would otherwise repeat."""
        if "call" not in rule.params.keys() or not rule.output:  # noqa: SIM118
            raise InputError(
                f'rule {rule.name} has `script: JOB`, so it needs an output and a param call="module:function"'
            )
        if len(rule.params) != len(rule.params.keys()):
            raise InputError(f"rule {rule.name} has a param without a name; its function gets them by name")
        rule.__class__, rule.style = CallRule, style
        outputs = [str(output) for output in rule.output]
        if not rule.log:
            rule.log_modifier = rule.workflow.modifier.path_modifier
            rule.set_log(f"logs/{job_name(outputs)}.log")
        for name, amount in (RESOURCES | ({"gpu": 1} if rule.params.get("device") == "gpu" else {})).items():
            if name not in rule.resources:
                rule.resources[name] = amount
        if outputs[0].startswith("figures/") and rule.group is None:  # A cluster's queue would take longer.
            rule.workflow.localrules(rule.name)
        if rule.workflow.is_main_process:
            rule.set_input(**{LEARNED: lambda wildcards: sorted(rule._read_from_other_jobs(wildcards))})
            if sys.platform == "linux" and not rule._has_own_setting():
                rule._as_script, rule.run_func = rule.run_func, rule._run

    def _has_own_setting(self) -> bool:
        """Whether Snakemake does more for the script than to start it."""
        places = self.conda_env, self.container_img, self.env_modules, self.shadow_depth, self.benchmark
        return any(places) or "shell_exec" in self.resources or bool(shell._process_prefix or shell._process_suffix)

    def _run(self, *arguments: Any) -> None:
        """Fork the job from the build's starter if that is like it: our own code, on one thread of the CPU."""
        _, _, params, _, threads, resources, log = arguments[:7]
        order, starter, succeeded = params.optscape_order, self.workflow.starter, None
        if starter and threads == 1 and order.is_plain and self.workflow.dag.plain_jobs >= FEWEST_TO_FORK:
            environment = os.environ | {f"{pool}_THREADS": "1" for pool in _POOLS}
            if folder := resources.get("tmpdir"):
                environment |= dict.fromkeys(("TMPDIR", "TMP", "TEMPDIR", "TEMP"), folder)
            succeeded = starter.run((order, str(log[0])), environment)
        if succeeded is None:
            self._as_script(*arguments)
        elif not succeeded:
            raise WorkflowError(f"{order.job.params['call']} has failed")

    def _read_from_other_jobs(self, wildcards: Any) -> Iterator[str]:
        receipt = receipt_of(job_name([str(output) for output in self.expand_output(dict(wildcards.items()))[0]]))
        for name in receipt.undeclared() & receipt.files.keys():
            paths = (name, os.path.relpath(os.path.realpath(name)))
            if path := next((path for path in paths if is_produced(self.workflow, path)), None):
                yield path

    def expand_params(self, wildcards: Any, input: Any, output: Any, job: Any, omit_callable: bool = False) -> Any:
        """The script gets one param, which it can unpack without the paper's modules. Receipts compare the others."""
        params = super().expand_params(wildcards, input, output, job, omit_callable)[0]
        if omit_callable:
            return params, []
        folders = [self.basedir.get_path_or_uri(secret_free=True), self.workflow.basedir, os.getcwd()]
        call = Job(_by_name(input), _by_name(output), dict(params.items()), self.style)
        order = _Order(call, list(dict.fromkeys(map(str, folders))), self.name)
        return type(params)(
            fromdict={name: _Shown(value) for name, value in params.items()} | {"optscape_order": order}
        ), []


class _Shown:
    """A param for a rule's `message`. It does not travel to the script."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __repr__(self) -> str:
        return str(self._value)

    def __reduce__(self) -> Any:
        return str, ()


class _Order:
    """A job on its way to the script. It is packed only if it runs, when Snakemake pickles the params."""

    def __init__(self, job: Job, folders: list[str], rule: str) -> None:
        self.job, self._folders, self._rule = job, folders, rule

    @property
    def key(self) -> dict[str, Any]:
        try:
            return self.job.key
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InputError(
                f"rule {self._rule} has a param that cannot be sent to its job ({error}); "
                "define classes and functions in a module, and import them"
            ) from None

    @property
    def device(self) -> str:
        return str(self.job.params.get("device", "cpu"))

    @property
    def user_code(self) -> bool:
        return bool(self.job.params.get("user_code")) or not str(self.job.params["call"]).startswith("optscape.")

    @property
    def is_plain(self) -> bool:
        return self.device == "cpu" and not self.user_code

    def __reduce__(self) -> Any:
        order = {
            "name": self.job.name,
            "key": self.key,
            "device": self.device,
            "user_code": self.user_code,
            "folders": self._folders,
            "job": pickle.dumps(self.job),
        }
        return dict, (order,)


def is_produced(workflow: Any, path: str) -> bool:
    return any(rule.is_producer(path) for rule in workflow.rules)


def _by_name(files: Any) -> Files:
    groups: dict[str, Any] = {}
    for name, paths in files._allitems():
        if name is None:
            groups.setdefault("", []).append(str(paths))
        elif name != LEARNED:
            groups[name] = str(paths) if isinstance(paths, str) else [str(path) for path in paths]
    return groups
