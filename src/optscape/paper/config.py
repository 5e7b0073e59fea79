"""A project's config: from its files and the command line to each paper's typed settings."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from optscape.errors import InputError, nearest
from optscape.pipeline.arguments import config_arguments
from optscape.pipeline.cache.digests import forget, of_file
from optscape.pipeline.cache.receipts import Receipt
from optscape.pipeline.config_files import merge_config
from optscape.settings.base import Device, Part, Section
from optscape.settings.style import Style
from optscape.settings.validation import validate
from optscape.studies.kinds import Studies

RESOLVED = "results/config.json"


class Common(Section):
    """The keys that every project has."""

    device: Device = "cpu"
    studies: Studies = {}
    style: Style = Style()


class Config:
    """Several sections may share a heading, such as `theory`. Each gets the keys that it knows."""

    def __init__(self, values: Mapping[str, Any], sections: Sequence[type[Section]]) -> None:
        shares = _shared_out(values, sections, "")
        self._sections = {section: validate(section, share) for section, share in zip(sections, shares, strict=True)}

    def section(self, section: type[Part]) -> Part:
        if not isinstance(found := self._sections.get(section), section):
            raise InputError(f"the project has no settings {section.__name__}; name them in Project(workflow, ...)")
        return found

    def resolved(self) -> dict[str, Any]:
        """All settings with their defaults, as plain values."""
        whole: dict[str, Any] = {}
        for section in self._sections.values():
            whole = _joined(whole, section.model_dump(mode="json"))
        return whole

    def publish(self, build: Any) -> None:
        text, receipt = json.dumps(self.resolved(), indent=1, ensure_ascii=False), Receipt.path("config")
        if not Receipt.read(receipt).vouches_for(RESOLVED):
            build.replaced.keep(RESOLVED)
        Path(RESOLVED).parent.mkdir(exist_ok=True)
        Path(RESOLVED).unlink(missing_ok=True)
        Path(RESOLVED).write_text(text, encoding="utf-8")
        forget()
        Receipt({"outputs": [RESOLVED]}, {RESOLVED: of_file(RESOLVED)}).write(receipt)


def read_values(build: Any, home: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The Snakefile's config.yaml, under that of the folder being built, under the command line's.

    Returns all the values, and those among them that differ from the two config.yaml.
    """
    for_the_cluster = Path(f".snakemake/optscape/config-{build.next_project()}.json")
    if not build.is_main_process:
        values, overrides = json.loads(for_the_cluster.read_bytes())
        return values, overrides
    files: list[Any] = _config_in(home)
    if not build.modifier.is_main_snakefile():  # A module: the folder and the command line are the outer workflow's.
        values, overrides = merge_config(files, build.config), {}
    else:
        config_arguments(sys.argv[1:])
        given, files = build.config_settings, [*files, *_config_in(Path())]
        values = merge_config([*files, *given.configfiles], given.config)
        overrides = _changes(merge_config(files, {}), values) if given.configfiles or given.config else {}
        given.config_args = []  # Snakemake would pass them to a cluster's job through a shell, and misquote them.

    def save() -> None:
        for_the_cluster.parent.mkdir(parents=True, exist_ok=True)
        for_the_cluster.unlink(missing_ok=True)
        for_the_cluster.write_text(json.dumps([values, overrides], default=str))

    build.on_start.append(save)
    return values, overrides


def _changes(old: Any, new: Any) -> Any:
    if not isinstance(new, dict):
        return new
    old = old if isinstance(old, dict) else {}
    return {key: _changes(old.get(key), value) for key, value in new.items() if old.get(key) != value}


def _config_in(folder: Path) -> list[Path]:
    return [folder / name for name in ("config.yaml", "config.yml") if os.path.exists(folder / name)][:1]


def _shared_out(values: Mapping[str, Any], sections: Sequence[Any], place: str) -> list[dict[str, Any]]:
    shares: list[dict[str, Any]] = [{} for _ in sections]
    for key, value in values.items():
        owners = {
            index: each.model_fields[key].annotation for index, each in enumerate(sections) if key in each.model_fields
        }
        if not owners:
            known = (name for section in sections for name in section.model_fields)
            raise InputError(f"config: {place}{place and ': '}unknown key {key!r}{nearest(key, known)}")
        nested = len(set(owners.values())) > 1 and all(hasattr(owner, "model_fields") for owner in owners.values())
        inner = f"{place}{place and '.'}{key}"
        parts = _shared_out(value, list(owners.values()), inner) if nested and isinstance(value, Mapping) else None
        for position, index in enumerate(owners):
            shares[index][key] = value if parts is None else parts[position]
    return shares


def _joined(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    both = [key for key in first.keys() & second.keys() if isinstance(first[key], dict)]
    return first | second | {key: _joined(first[key], second[key]) for key in both}
