"""Read config files and merge them. Snakemake's own reader would run the templates in them as Python."""

import json
from collections.abc import Iterable, Mapping
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from optscape.errors import InputError


class _TextLoader(yaml.SafeLoader):
    """Values stay text until their setting's type is known: YAML would read `no` as false, and `010` as 8."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"{key.value!r} is given twice; join the two, or the first would be lost"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
            key.tag = key.tag.replace(":null", ":str")
        return node


def merge_config(files: Iterable[str | Path], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Later files override earlier ones, and `overrides` all of them."""
    merged: dict[str, Any] = {}
    for values in (*map(read_config, files), overrides):
        merged = _merged(merged, values)
    return merged


def read_study(file: str | Path) -> dict[str, Any]:
    """A file with the keys of one study, as they would be read under `studies:`."""
    return _merged({}, read_config(file), ("studies", ""))


def read_config(file: str | Path) -> dict[str, Any]:
    try:
        content = Path(file).read_bytes()
        values = (json.loads(content) if str(file).endswith(".json") else deepcopy(_parsed(content))) or {}
        json.dumps(values, default=str)  # An alias within itself would never end.
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        advice = "; indent with spaces, not tabs" if "'\\t'" in str(error.problem) else ""
        raise InputError(
            f"{file}, line {line}: {' '.join(filter(None, (error.context, error.problem)))}{advice}"
        ) from None
    except (ValueError, TypeError) as error:
        raise InputError(f"{file}: {error}") from None
    except yaml.YAMLError:
        raise InputError(f"{file}: this is not UTF-8 text; save it as UTF-8") from None
    if not isinstance(values, dict):
        raise InputError(f"{file}: should hold settings as `key: value`")
    if "__use_yte__" in values:
        raise InputError(f"{file}: __use_yte__ would have Snakemake run the file as code; give plain values")
    return values


@lru_cache(8)
def _parsed(content: bytes) -> Any:
    """A build reads its config.yaml up to four times."""
    return yaml.load(content, _TextLoader)


def _merged(old: Mapping[str, Any], new: Mapping[str, Any], place: tuple[str, ...] = ()) -> dict[str, Any]:
    """Mappings merge, and lists replace. Case and hyphens count only in the keys that users make up."""
    merged, spellings, names = dict(old), dict[str, str](), _holds_names(place)
    for spelling, value in new.items():
        key = str(spelling) if names else str(spelling).lower().replace("-", "_")
        if spellings.setdefault(key, spelling) != spelling:
            raise InputError(f"config: {spellings[key]!r} and {spelling!r} are the same key")
        before = merged[key] if isinstance(merged.get(key), dict) else None
        if isinstance(value, Mapping):
            merged[key] = _merged(before or {}, value, (*place, key))
        elif value is None and before is not None and key != "studies":
            continue  # A heading with nothing under it.
        else:
            merged[key] = value
    return merged


def _holds_names(place: tuple[str, ...]) -> bool:
    """Of studies, of a comparison's problems and methods, or of a method's settings."""
    match place:
        case ("studies",) | ("studies", _, "problems") | ("studies", _, "methods", *_):
            return True
    return False
