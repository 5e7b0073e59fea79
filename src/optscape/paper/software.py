"""The files from which someone else installs the same software: pinned versions, and optscape itself as a wheel."""

import base64
import hashlib
import io
import platform
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from optscape.pipeline.cache.digests import version
from optscape.pipeline.cache.places import PACKAGE
from optscape.pipeline.layout import source_files, workflow_folder

WORKFLOW = ("Snakefile", "config.yaml", "workflow", "profiles", "examples")


def software_files(libraries: Iterable[str] = ()) -> dict[str, bytes]:
    """`libraries` are pinned beside those that optscape needs. optscape is on no package index, so it comes along."""
    wheel = f"vendor/optscape-{version('optscape')}-py3-none-any.whl"
    lines = ["# pip install --requirement requirements.txt", f"./{wheel}", *_pins(["optscape", *libraries]), ""]
    python = ".".join(platform.python_version_tuple()[:2])
    return {"requirements.txt": "\n".join(lines).encode(), ".python-version": f"{python}\n".encode(), wheel: _wheel()}


def _pins(libraries: list[str]) -> list[str]:
    found: dict[str, str] = {}
    while libraries:
        name = canonicalize_name(libraries.pop())
        if name not in found and name != "python" and (installed := version(name)):
            found[name] = installed.partition("+")[0]  # A local build's label is on no index.
            needs = map(Requirement, metadata.requires(name) or ())
            libraries += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return [f"{name}=={found[name]}" for name in sorted(found.keys() - {"optscape"})]


def _wheel() -> bytes:
    own, home = metadata.distribution("optscape"), workflow_folder()
    info = f"optscape-{own.version}.dist-info"
    files = {f"optscape/{name}": path.read_bytes() for name, path in source_files(Path(PACKAGE)).items()}
    files |= {f"optscape/_workflow/{name}": path.read_bytes() for name, path in source_files(home, WORKFLOW).items()}
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (own.read_text(name) or "").encode()
    hashes = (base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=") for content in files.values())
    record = [f"{name},sha256={each.decode()},{len(files[name])}" for name, each in zip(files, hashes, strict=True)]
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        add_files(archive, files | {f"{info}/RECORD": "\n".join([*record, f"{info}/RECORD,,", ""]).encode()})
    return buffer.getvalue()


def add_files(archive: ZipFile, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        archive.writestr(entry(name), content)


def entry(name: str, executable: bool = False) -> ZipInfo:
    """It has no date and no owner."""
    info = ZipInfo(name)
    info.compress_type, info.external_attr = ZIP_DEFLATED, (0o100755 if executable else 0o100644) << 16
    return info
