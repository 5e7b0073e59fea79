"""Where a study came from: its inputs, its options, and the command that makes its page again."""

import os
import shlex
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from optscape.data.user_code import is_reference
from optscape.pipeline.provenance import git_revision, provenance
from optscape.settings.flattening import flattened
from optscape.studies.calls import INPUTS, from_here


class Origin(NamedTuple):
    """`inputs` and `options` are labelled lines."""

    inputs: list[tuple[str, str]]
    options: list[tuple[str, str]]
    provenance: dict[str, Any]


def from_settings(settings: Mapping[str, Any], made: dict[str, Any]) -> Origin:
    """`settings` are the plain values of a study's keys. A key that is not set is left out."""
    given = {key: value for key, value in flattened(settings) if key != "kind" and value not in (None, [])}
    lines = [(key, from_here(value) if isinstance(value, str) else _plain(value)) for key, value in given.items()]
    inputs = [(key, text) for key, text in lines if key.rpartition(".")[2] in INPUTS or is_reference(text)]
    return Origin(inputs, [line for line in lines if line not in inputs], made)


def from_command_line(settings: Mapping[str, Any], folder: os.PathLike[str] | None) -> Origin:
    """Of the command that is running, which writes to the `folder`."""
    arguments, origin = list(map(from_here, sys.argv[1:])), from_settings(settings, {})
    files = [text.rpartition(":")[0] if is_reference(text) else text for _, text in origin.inputs]
    command = shlex.join(["optscape", *arguments])
    return origin._replace(provenance=_made("Run this in the same folder:", command, files, folder))


def from_python(study: Any, folder: os.PathLike[str]) -> Origin:
    """Of what a `recorded` function has returned. Of anything else, only the script is known."""
    name, arguments = getattr(study, "_call", ("", {}))
    given = ", ".join(f"{key}={argument.code}" for key, argument in arguments.items() if not argument.is_default)
    script = from_here(getattr(sys.modules["__main__"], "__file__", ""))
    scripts = [script] if script.endswith(".py") and not os.path.isabs(script) else []
    lines = [f"study = optscape.{name}({given})"] if name else []
    lines.append(f"optscape.save_study(study, {from_here(os.fspath(folder))!r})")
    running = shlex.join(["python", *scripts, *map(from_here, sys.argv[1:])])
    how = f"Run {running} in the same folder. It made these calls:" if scripts else "Run this in Python:"
    return Origin(
        [(key, argument.text) for key, argument in arguments.items() if argument.is_input],
        [(key, argument.text) for key, argument in arguments.items() if not argument.is_input],
        _made(how, "\n".join(lines), scripts, folder),
    )


def _made(how: str, command: str, sources: list[str], folder: os.PathLike[str] | None) -> dict[str, Any]:
    written = () if folder is None else (os.path.relpath(folder) + os.sep,)
    return provenance(how, command, git_revision(sources, lambda file: file.startswith(written)))


def _plain(value: Any) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(_plain, value)) + "]"
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")
