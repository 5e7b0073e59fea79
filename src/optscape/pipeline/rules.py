# mypy: allow-subclassing-any
"""What optscape adds to a rule that ends in ``script: JOB``: defaults, and the handing over of its job."""

import os
import pickle
from collections.abc import Iterator
from functools import cache
from typing import Any

from snakemake.rules import Rule

from optscape.errors import InputError
from optscape.pipeline.cache.receipts import Receipt
from optscape.pipeline.job import Files, Job
from optscape.pipeline.layout import job_name

RESOURCES = {"mem_mb": 1000, "runtime": 30}
LEARNED = "read_last_time"
"""The name of the inputs that no rule declares: other jobs' outputs, which this job was seen to read."""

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

    def __reduce__(self) -> Any:
        params = self.job.params
        order = {
            "name": self.job.name,
            "key": self.key,
            "device": self.device,
            "user_code": params.get("user_code") or not str(params["call"]).startswith("optscape."),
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
