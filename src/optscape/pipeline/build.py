# mypy: allow-subclassing-any
"""Join the cache to Snakemake's workflow.

Snakemake has no plugin for deciding what is stale, so the workflow and its graph are given subclasses once they exist.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from snakemake.logging import logger
from snakemake.workflow import Workflow

from optscape.errors import stopping_on_mistakes
from optscape.pipeline.cache.receipts import FOLDER, Receipt
from optscape.pipeline.graph import Graph
from optscape.pipeline.layout import JOB
from optscape.pipeline.lock import lock_folder
from optscape.pipeline.replaced import MARKER, Replaced
from optscape.pipeline.rules import CallRule, is_produced
from optscape.pipeline.starter import Starter
from optscape.runtime.process import collect_seldom


class Build(Workflow):
    deleting, projects = False, 0
    style_of: Callable[[Any], Any]
    on_start: list[Callable[[], None]]
    starter: Starter | None = None
    replaced: Replaced | None
    """It is there while files may be deleted: not in a dry run, and not in a cluster's job."""

    @staticmethod
    def adopt(workflow: Any, style_of: Callable[[Any], Any]) -> "Build":
        """`style_of` gives the style for a rule's figures."""
        if not isinstance(workflow, Build):
            workflow.__class__, workflow.style_of, workflow.on_start, workflow.replaced = Build, style_of, [], None
            collect_seldom()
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
            Graph.adopt(self.dag)

    def execute(self, executor_plugin: Any, *arguments: Any, **options: Any) -> Any:
        if not self.is_main_process or executor_plugin.common_settings.dryrun_exec:
            return super().execute(executor_plugin, *arguments, **options)
        with stopping_on_mistakes():
            self._begin()
            for action in self.on_start:
                action()
        self.starter = Starter()
        try:
            outcome = super().execute(executor_plugin, *arguments, **options)
        finally:
            self.starter.close()
            self._end()
        with stopping_on_mistakes():
            self.dag.vet_undeclared_reads()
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


def _remove(file: str) -> None:
    """With the folders that it leaves empty."""
    os.unlink(file)
    folder = os.path.dirname(file)
    while "/" in folder and set(os.listdir(folder)) <= {MARKER}:
        with suppress(FileNotFoundError):
            os.unlink(os.path.join(folder, MARKER))
        os.rmdir(folder)
        folder = os.path.dirname(folder)
