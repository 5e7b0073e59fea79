# mypy: allow-subclassing-any
"""Snakemake's graph of jobs, with our cache: a job whose receipt is out of date is forced, and no other reruns."""

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from snakemake.dag import DAG
from snakemake.exceptions import MissingInputException, WorkflowError
from snakemake.logging import logger

from optscape.errors import InputError, stopping_on_mistakes
from optscape.pipeline.cache import digests
from optscape.pipeline.cache.receipts import was_made
from optscape.pipeline.layout import JOB
from optscape.pipeline.replaced import claim_folders
from optscape.pipeline.rules import CallRule, is_produced, receipt_of


class Graph(DAG):
    reviewed: set[Any]
    protected: set[Any]
    unbuildable: dict[str, Exception]
    plain_jobs = 0
    masks_nothing = False

    @staticmethod
    def adopt(dag: Any) -> None:
        dag.__class__, dag.reviewed, dag.protected, dag.unbuildable = Graph, set(), set(), {}
        persistence = dag.workflow.persistence
        persistence.input_changed = partial(_input_changed, persistence.input_changed)

    async def update_(self, job: Any, *arguments: Any, **options: Any) -> None:
        """Snakemake drops a job that cannot run without a word, if its output is there from before."""
        try:
            await super().update_(job, *arguments, **options)
        except (MissingInputException, WorkflowError) as error:
            self.unbuildable |= dict.fromkeys(map(str, job.output), error)
            raise

    async def update_needrun(self, create_inventory: bool = False) -> None:
        """Snakemake asks again after each checkpoint."""
        with stopping_on_mistakes(), digests.sharing():
            self._refuse_leftovers({str(file) for job in self.jobs for file in job.input})
            self._review([job for level in self.toposorted() for job in level if _is_call(job)])
        self.masks_nothing = any(file.is_ancient for job in self.jobs for file in job.input)
        await super().update_needrun(create_inventory)
        self.masks_nothing = False
        if self.workflow.replaced:
            with stopping_on_mistakes():
                self._protect()

    def bfs(self, *arguments: Any, **options: Any) -> Any:
        """Snakemake assumes that all behind a stale job reruns, and so misses one behind an `ancient` input."""
        return () if self.masks_nothing else super().bfs(*arguments, **options)

    def _refuse_leftovers(self, read: set[str]) -> None:
        """An earlier build's output that nothing can make again would stay as it is, whatever changed."""
        if not read or self.workflow.dag_settings.allowed_rules:
            return
        read -= {str(output) for job in self.jobs for output in job.output}
        for file in sorted(filter(was_made, read)):
            if file not in self.unbuildable and is_produced(self.workflow, file):
                continue
            if cause := self.unbuildable.get(file):
                raise InputError(f"{file} cannot be made again. {cause}")
            raise InputError(
                f"{file} is used, but it is left from an earlier build, and no rule makes it any more. "
                "Use its new name, or move it to keep it as data"
            )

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
        for cause, count in (+causes).most_common(10):
            logger.info(f"{count} {'job is' if count == 1 else 'jobs are'} stale: {cause}")

    def _protect(self) -> None:
        """Before Snakemake removes any output."""
        at_risk = list(self.jobs if self.workflow.deleting else self.needrun_jobs())
        orders = [job.params.optscape_order for job in at_risk if _is_call(job) and job not in self.protected]
        self.protected.update(at_risk)
        self.plain_jobs += sum(order.is_plain for order in orders)
        if self.workflow.local_exec and not self.workflow.deleting and any(order.device == "gpu" for order in orders):
            _require_gpu()  # A cluster's login node needs none.
        receipts = {output: receipt_of(order.job.name) for order in orders for output in order.job.written}
        foreign = [file for file, receipt in receipts.items() if os.path.exists(file) and not receipt.vouches_for(file)]
        claim_folders(list(receipts), [file for file in foreign if not receipts[file].key])
        for file in foreign:
            self.workflow.replaced.keep(file)

    def vet_undeclared_reads(self) -> None:
        """After a build: a job may have read another's output before that was made, or one that is left over."""
        made = {os.path.realpath(output) for job in self.finished_jobs for output in job.output}
        made |= set(map(os.path.dirname, made)) - {os.getcwd()}
        if made:
            digests.forget()
            receipt_of.cache_clear()
        receipts = {job: receipt_of(job.params.optscape_order.job.name) for job in filter(_is_call, self.jobs)}
        self._refuse_leftovers({name for each in receipts.values() for name in each.undeclared() & each.files.keys()})
        for job, receipt in receipts.items():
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
