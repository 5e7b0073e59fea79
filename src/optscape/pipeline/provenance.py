"""What a page needs to say how it can be made again: a command, the versions and the commit."""

import json
import os
import shlex
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from optscape.pipeline.cache.digests import version

REPORTED = "optscape python jax jaxlib optax numpy scipy numba pandas matplotlib snakemake"
ANONYMOUS = "SNAKEMAKE_OPTSCAPE_ANONYMOUS"
"""While this variable is set, no page names a commit, by which a reviewer could find its authors.

The cache passes over variables with this prefix, so setting it outdates only the pages.
"""


def provenance(how: str, command: str, revision: Mapping[str, Any]) -> dict[str, Any]:
    """`how` is a sentence that leads to the `command`, and `revision` comes from `git_revision`."""
    versions = {library: version(library) for library in REPORTED.split()}
    return {"how": how, "command": command, "versions": versions, **revision}


def build_command(targets: Sequence[str], overrides: Mapping[str, Any]) -> str:
    """`overrides` are the settings that the build was given beyond its config.yaml."""
    settings = [f"{key}={json.dumps(value, ensure_ascii=False, default=str)}" for key, value in overrides.items()]
    return shlex.join(["optscape", "build", *targets, *(["--config", *settings] if settings else [])])


def git_revision(sources: Sequence[str], is_output: Callable[[str], bool]) -> dict[str, Any]:
    """The working folder's `commit`, if git tracks any of the `sources`, and whether a tracked file is `modified`.

    Outputs do not count as modified, since otherwise each build would outdate its own report.
    """
    here = Path.cwd()
    in_git = any((folder / ".git").exists() for folder in (here, *here.parents))
    if in_git and not os.environ.get(ANONYMOUS) and sources and _git("ls-files", "--", *sources):
        commit, changes = _git("rev-parse", "--verify", "HEAD"), _git("diff", "--name-only", "--relative", "-z", "HEAD")
        return {"commit": commit.strip(), "modified": not all(map(is_output, filter(None, changes.split("\0"))))}
    return {"commit": "", "modified": False}


def _git(*arguments: str) -> str:
    """Empty if git is not installed, or fails, as it does before the first commit."""
    command = ["git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", *arguments]
    try:
        return os.fsdecode(subprocess.run(command, capture_output=True, check=True).stdout)
    except (OSError, subprocess.CalledProcessError):
        return ""
