"""A Snakemake workflow that builds and checks one paper, or several."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from optscape.errors import InputError, nearest, stopping_on_mistakes
from optscape.paper.config import Common, Config, read_values
from optscape.pipeline.layout import BUILT, JOB, figure_files, folder_name, table_files, workflow_folder
from optscape.pipeline.provenance import build_command, git_revision, provenance
from optscape.settings.base import Part, Section
from optscape.settings.catalogue import Caption, Captions, Paper, read_paper
from optscape.settings.variants import Variants

__all__ = ["JOB", "RULES", "Project", "Variants"]

RULES = str(workflow_folder() / "workflow/report.smk")
"""The rules that every project includes: studies, verdicts, named numbers, the report and the manuscript."""
ALL = "all"
_GLOBAL = "_optscape_project"


class Project:
    """Make one at the top of a Snakefile. It reads config.yaml, and gives the rules that end in `JOB` their cache.

    Args:
        workflow: Snakemake's own object of that name.
        sections: The classes of the settings in config.yaml. `device`, `studies` and `style` are always there.
        papers: The folders that hold a claims.toml. By default that is the Snakefile's own.
        title: That of the report. By default it is the first paper's.

    The methods `figure`, `table`, `checks` and `numbers` return a rule's outputs, and make them part of the report and
    of the target `all`. Further arguments name more targets; with ``default=False``, only those.
    """

    def __init__(
        self, workflow: Any, *sections: type[Section], papers: Sequence[str | Path] = (".",), title: str = ""
    ) -> None:
        from optscape.pipeline.build import Build  # It loads all of Snakemake, which no job needs.

        self._workflow, self._globals = workflow, workflow.globals
        self._globals[_GLOBAL] = self
        self._outputs: dict[tuple[str, str], tuple[list[str], set[str]]] = {}
        self.home = Path(workflow.current_basedir.get_path_or_uri(secret_free=True))
        build = Build.adopt(workflow, lambda rule: rule.module_globals.get(_GLOBAL, self).common.style)
        with stopping_on_mistakes():
            values, self._overrides = read_values(build, self.home)
            self.config = Config(values, [*sections, Common])
            described = [read_paper(self.home / folder) for folder in papers]
            self.papers: list[Paper] = [paper for paper, _ in described]
            self._captions = [captions for _, captions in described]
            if len(self.claims) < sum(len(paper.claims) for paper in self.papers):
                raise InputError("two papers have a claim of one name; give each claims.toml an id of its own")
        if workflow.modifier.is_main_snakefile():
            build.on_start.append(lambda: self.config.publish(build))
        self.common = self.settings(Common)
        self.title = title or next((paper.title for paper in self.papers), "Studies")

    @staticmethod
    def of(workflow: Any) -> "Project":
        """The project of the Snakefile that is being read."""
        with stopping_on_mistakes():
            if _GLOBAL not in workflow.globals:
                raise InputError("make a Project(workflow, ...) before `include: RULES`")
        project: Project = workflow.globals[_GLOBAL]
        return project

    def settings(self, section: type[Part]) -> Part:
        """The config's values for one of the classes that the project was given."""
        return self.config.section(section)

    def figure(self, name: str, *targets: str, default: bool = True) -> list[str]:
        """figures/NAME as PDF, SVG and PNG, and the numbers that it shows."""
        return self._add("figure", name, figure_files(name), targets, default)

    def table(self, name: str, *targets: str, default: bool = True) -> list[str]:
        """figures/tables/NAME as CSV and LaTeX."""
        return self._add("table", name, table_files(name), targets, default)

    def checks(self, path: str, *targets: str, default: bool = True) -> str:
        """A .zip that holds a `check_table`, alone or under the name `checks`."""
        return self._add("checks", path, [path], targets, default)[0]

    def numbers(self, name: str) -> str:
        """A dictionary of named numbers, for figures/numbers.tex."""
        return self._add("numbers", name, [f"results/numbers/{name}.json"], (), True)[0]

    def add(self, files: str | Sequence[str], *targets: str, default: bool = True) -> list[str]:
        """Any other outputs, as of a rule with its own `shell:`."""
        files = [files] if isinstance(files, str) else list(files)
        return self._add("file", " ".join(files), files, targets, default)

    def target(self, name: str = ALL, kind: str | None = None, suffix: str = "") -> Callable[[Any], list[str]]:
        """The input of a target's rule. It is a function, so the rules below it count too."""
        return lambda _: [
            file
            for (own_kind, _), (files, targets) in self._outputs.items()
            if name in targets and kind in (None, own_kind)
            for file in files
            if file.endswith(suffix)
        ]

    @property
    def claims(self) -> dict[str, Any]:
        return {name: claim for paper in self.papers for name, claim in paper.by_id.items()}

    def provenance(self, page: str = "", study: str | None = None) -> dict[str, Any]:
        """How to make the report again, or else the `page` of one `study`, which few of the settings concern."""
        overrides = self._overrides
        if study is not None:
            own = {name: entry for name, entry in (overrides.get("studies") or {}).items() if name == study}
            overrides = {key: overrides[key] for key in ("device", "style") if key in overrides}
            overrides |= {"studies": own} if own else {}
        command = build_command([page] if page else [], overrides)
        return provenance("Run this in the project's folder:", command, self._revision)

    @cached_property
    def _revision(self) -> dict[str, Any]:
        """Only a page's rule asks for it, and only once."""
        from optscape.pipeline.rules import is_produced

        sources = ["Snakefile", "workflow/Snakefile", "config.yaml", "config.yml"]
        return git_revision(sources, lambda file: file.split("/")[0] in BUILT or is_produced(self._workflow, file))

    def captions(self) -> Captions:
        """A figure or table that no captions.toml describes has the docstring of its rule."""
        figures: dict[str, Caption] = {}
        tables: dict[str, str] = {}
        stated: dict[str, Any] = {}
        rules = [rule for rule in self._workflow.rules if rule.module_globals is self._globals]
        said = {
            os.path.basename(rule.output[0]): " ".join((rule.docstring or "").split()) for rule in rules if rule.output
        }
        for (kind, name), (files, _) in self._outputs.items():
            if kind == "figure":
                figures[name] = Caption(caption=said.get(os.path.basename(files[0]), ""))
            elif kind == "table":
                tables[name] = said.get(os.path.basename(files[0]), "")
        with stopping_on_mistakes():
            for name, claim in self.claims.items():
                if claim.figure and claim.figure not in figures:
                    raise InputError(
                        f"the claim {name} names no figure of ours, {claim.figure!r}{nearest(claim.figure, figures)}"
                    )
        for paper, given in zip(self.papers, self._captions, strict=True):
            whose = (paper.name or paper.title) * (len(self.papers) > 1)
            figures |= {name: _attributed(caption, whose) for name, caption in given.figures.items()}
            tables, stated = tables | given.tables, stated | given.stated
        return Captions(figures=figures, tables=tables, stated=stated)

    def _add(self, kind: str, name: str, files: list[str], targets: Sequence[str], default: bool) -> list[str]:
        with stopping_on_mistakes():
            if (kind, name) in self._outputs:
                raise InputError(f"two rules make the {kind} {name!r}; give each a name of its own")
            if "{" in name or (kind in ("figure", "table", "numbers") and folder_name(name) != name):
                raise InputError(
                    f"the {kind} {name!r} needs a plain name without wildcards; for several, write the rule in a loop"
                )
        self._outputs[kind, name] = files, {*targets, *([ALL] if default else [])}
        return files


def _attributed(caption: Caption, whose: str) -> Caption:
    """A title with a number, as in "Lemma 4", must say which paper's it is."""
    if whose.casefold() in caption.title.casefold() or not re.search(r"\d", caption.title):
        return caption
    before, bracket, after = caption.title.rpartition("(")
    title = (
        f"{before}({whose}, {after}" if bracket and re.match(r"[A-Z][a-z]+ \d", after) else f"{whose}: {caption.title}"
    )
    return caption.model_copy(update={"title": title})
