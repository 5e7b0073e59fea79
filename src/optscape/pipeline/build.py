# mypy: allow-subclassing-any
"""Join the cache to Snakemake: a job whose receipt is out of date is forced, and no other is rerun for its dates.

Snakemake has no plugin for that decision, so the workflow and its graph are given subclasses once they exist.
"""

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from snakemake.dag import DAG
from snakemake.logging import logger
from snakemake.workflow import Workflow

from optscape.errors import InputError, stopping_on_mistakes
from optscape.pipeline.cache import digests
from optscape.pipeline.cache.receipts import FOLDER, Receipt
from optscape.pipeline.layout import JOB
from optscape.pipeline.lock import lock_folder
from optscape.pipeline.replaced import MARKER, Replaced, claim_folders
from optscape.pipeline.rules import CallRule, is_produced, receipt_of


class Build(Workflow):
    deleting, projects = False, 0
    style_of: Callable[[Any], Any]
    on_start: list[Callable[[], None]]
    replaced: Replaced | None
    """It is there while files may be deleted: not in a dry run, and not in a cluster's job."""

    @staticmethod
    def adopt(workflow: Any, style_of: Callable[[Any], Any]) -> "Build":
        """`style_of` gives the style for a rule's figures."""
        if not isinstance(workflow, Build):
            workflow.__class__, workflow.style_of, workflow.on_start, workflow.replaced = Build, style_of, [], None
        assert isinstance(workflow, Build)
        return workflow

    def next_project(self) -> int:
        """A workflow has further projects if it uses them as modules."""
        self.projects += 1
        return self.projects

    def _prepare_dag(self, *arguments: Any, **options: Any) -> None:
        """Our lock is the system's, so a killed build leaves none behind, and the same command finishes it."""
        with stopping_on_mistakes():
            for rule in self.rules:
                if str(rule.script) == JOB and not isinstance(rule, CallRule):
                    CallRule.adopt(rule, self.style_of(rule))
        self.dag_settings.force_incomplete = True
        super()._prepare_dag(*arguments, **options | {"nolock": True})
        if self.is_main_process:
            self.dag.__class__, self.dag.reviewed, self.dag.protected = _Graph, set(), set()
            self.persistence.input_changed = partial(_input_changed, self.persistence.input_changed)

    def execute(self, executor_plugin: Any, *arguments: Any, **options: Any) -> Any:
        if not self.is_main_process or executor_plugin.common_settings.dryrun_exec:
            return super().execute(executor_plugin, *arguments, **options)
        with stopping_on_mistakes():
            self._begin()
            for action in self.on_start:
                action()
        try:
            outcome = super().execute(executor_plugin, *arguments, **options)
        finally:
            self._end()
        with stopping_on_mistakes():
            self.dag.refuse_overtaken_jobs()
        return outcome

    def delete_output(self, only_temp: bool = False, dryrun: bool = False) -> None:
        """Also the outputs that no rule makes any more, such as those of a renamed study."""
        self.deleting = not only_temp
        if only_temp:
            return super().delete_output(only_temp, dryrun)  # type: ignore[no-any-return]
        if not dryrun:
            with stopping_on_mistakes():
                self._begin()
        try:
            super().delete_output(only_temp, dryrun)
            for path in sorted(FOLDER.rglob("*.json")):
                self._delete_if_left_over(Receipt.read(path), dryrun)
        finally:
            self._end()
        return None

    def _delete_if_left_over(self, receipt: Receipt, dryrun: bool) -> None:
        for output in receipt.outputs:
            if receipt.vouches_for(output) and not is_produced(self, output) and "inputs" in receipt.key:
                logger.info(f"{'Would delete' if dryrun else 'Deleting'} {output}")
                if not dryrun:
                    _remove(output)

    def _begin(self) -> None:
        lock_folder()
        self.replaced = Replaced()

    def _end(self) -> None:
        if self.replaced and (notice := self.replaced.notice()):
            logger.warning(notice)


class _Graph(DAG):
    reviewed: set[Any]
    protected: set[Any]

    async def update_needrun(self, create_inventory: bool = False) -> None:
        """Snakemake asks again after each checkpoint."""
        with stopping_on_mistakes():
            self._review([job for level in self.toposorted() for job in level if _is_call(job)])
        await super().update_needrun(create_inventory)
        if self.workflow.replaced:
            with stopping_on_mistakes():
                self._protect()

    def _review(self, jobs: list[Any]) -> None:
        causes = Counter[str]()
        digests.forget()
        for job in jobs:
            if job not in self.reviewed and not any(file.flags.get("checkpoint_target") for file in job.input):
                self.reviewed.add(job)
                receipt = receipt_of(job.params.optscape_order.job.name)
                if cause := receipt.change(job.params.optscape_order.key):
                    self.forcefiles.update(job.output)
                    causes[cause] += bool(receipt.key)
                else:
                    _settle_dates(job)
        digests.remember()
        for cause, count in (+causes).most_common(10):
            logger.info(f"{count} {'job is' if count == 1 else 'jobs are'} stale: {cause}")

    def _protect(self) -> None:
        """Before Snakemake removes any output."""
        at_risk = list(self.jobs if self.workflow.deleting else self.needrun_jobs())
        orders = [job.params.optscape_order for job in at_risk if _is_call(job) and job not in self.protected]
        self.protected.update(at_risk)
        if self.workflow.local_exec and not self.workflow.deleting and any(order.device == "gpu" for order in orders):
            _require_gpu()  # A cluster's login node needs none.
        receipts = {output: receipt_of(order.job.name) for order in orders for output in order.job.written}
        foreign = [file for file, receipt in receipts.items() if os.path.exists(file) and not receipt.vouches_for(file)]
        claim_folders(list(receipts), [file for file in foreign if not receipts[file].key])
        for file in foreign:
            self.workflow.replaced.keep(file)

    def refuse_overtaken_jobs(self) -> None:
        """A job may read or look for another job's output without declaring it, before that is made."""
        if not (made := {os.path.realpath(output) for job in self.finished_jobs for output in job.output}):
            return
        made |= set(map(os.path.dirname, made)) - {os.getcwd()}
        digests.forget()
        for job in filter(_is_call, self.jobs):
            receipt = Receipt.read(Receipt.path(job.params.optscape_order.job.name))
            own = {os.path.dirname(output) for output in receipt.outputs}
            for name in receipt.undeclared() - own:
                if os.path.realpath(name) in made and receipt.has_changed(name):
                    raise InputError(
                        f"{job.output[0]} was computed from {name}, which this build has since replaced. "
                        "Build again, or make it an input of that rule"
                    )


def _is_call(job: Any) -> bool:
    return isinstance(job.rule, CallRule)


def _input_changed(compare: Callable[..., Any], job: Any, *places: Any, **named: Any) -> Any:
    """Receipts compare a call's inputs. Snakemake would count those that were learned from its last run."""
    return () if _is_call(job) else compare(job, *places, **named)


def _require_gpu() -> None:
    if status := subprocess.call([sys.executable, "-P", "-m", "optscape.runtime.device", "gpu"]):
        sys.exit(status)


def _settle_dates(job: Any) -> None:
    """A copy or a checkout can leave a fresh output older than an input. Dating it now needs no ownership."""
    with suppress(OSError):
        newest = max(os.stat(file).st_mtime_ns for file in (JOB, *job.input))
        for output in job.output:
            if os.stat(output).st_mtime_ns < newest:
                os.utime(output)


def _remove(file: str) -> None:
    """With the folders that it leaves empty."""
    os.unlink(file)
    folder = os.path.dirname(file)
    while "/" in folder and set(os.listdir(folder)) <= {MARKER}:
        with suppress(FileNotFoundError):
            os.unlink(os.path.join(folder, MARKER))
        os.rmdir(folder)
        folder = os.path.dirname(folder)
