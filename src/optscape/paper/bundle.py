"""A project as one zip file for reviewers, which builds again and does not say whose it is."""

import mmap
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from optscape.errors import InputError
from optscape.paper.launch import snakemake_command
from optscape.paper.software import add_files, entry, software_files
from optscape.pipeline.cache.places import OURS
from optscape.pipeline.cache.receipts import FOLDER, Receipt
from optscape.pipeline.job import draft_of
from optscape.pipeline.layout import HIDDEN_SOURCES, source_files
from optscape.pipeline.provenance import ANONYMOUS
from optscape.pipeline.replaced import MARKER

_INSTALLED = re.compile(r"/(usr|opt|var|s?bin|nix|snap)/|.*/(\.\w[^/]*|texmf[^/]*|texlive)/")
"""Programs and their own files, such as LaTeX's, which a reviewer installs."""
_LEFTOVERS = (".aux", ".blg", ".fls", ".fdb_latexmk", ".log", ".out", ".synctex.gz")
GUIDE = """\
To build the figures, tables and report again:

    python -m venv .venv
    .venv/bin/pip install --requirement requirements.txt
    .venv/bin/optscape build

Where there is a manuscript.tex, `.venv/bin/optscape build manuscript` also compiles it, with pdflatex.
figures/report.html has the results as they were when this bundle was made.
"""


def vet_bundle(folder: Path, out: Path) -> None:
    if not any((folder / name).is_file() for name in ("Snakefile", "workflow/Snakefile", "config.yaml", "config.yml")):
        raise InputError(f"{folder} has no Snakefile and no config.yaml")
    if out.exists() and not _is_bundle(out):
        raise InputError(f"{out} exists, and is not an earlier bundle; choose another name")
    out.parent.mkdir(parents=True, exist_ok=True)


def build_for_bundle(folder: Path) -> set[str]:
    """Build the project, and its manuscript if that can be done. Return the outputs, which are then all fresh."""
    outputs: set[str] = set()
    has_text = (folder / "manuscript.tex").exists() and shutil.which("pdflatex")
    for targets in ([], *([["manuscript"]] if has_text else [])):
        command = snakemake_command(folder, [*targets, "--quiet", "host", "rules"])
        if subprocess.call(command, stdout=sys.stderr, env=os.environ | {ANONYMOUS: "1"}):
            raise InputError("the build failed, so no bundle was written")
        command = snakemake_command(folder, [*targets, "--summary"])
        summary = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        outputs |= {line.partition("\t")[0] for line in summary.splitlines()}
    return outputs


def write_bundle(folder: Path, out: Path, fresh: set[str]) -> list[str]:
    """Write the zip, and return the names in it. Of what jobs have made, it takes only the `fresh` outputs."""
    receipts = [Receipt.read(path) for path in sorted((folder / FOLDER).rglob("*.json"))]
    left_over = {output for receipt in receipts for output in receipt.outputs} - fresh
    receipts = [receipt for receipt in receipts if fresh.intersection(receipt.outputs)]
    files = {name: path for name, path in _files(folder, receipts).items() if name not in left_over}
    extras = software_files({name for receipt in receipts for name in receipt.versions}) | {"BUILD.txt": GUIDE.encode()}
    if "requirements.txt" in files:  # It may name what no job was seen to load.
        pinned = {line.partition(b"==")[0] for line in extras["requirements.txt"].splitlines()}
        own = (line for line in files["requirements.txt"].read_bytes().splitlines() if b"vendor/optscape-" not in line)
        more = [line for line in own if re.split(rb"[\s<>=!~;]", line.lower())[0] not in pinned and line not in pinned]
        extras["requirements.txt"] += b"".join(line + b"\n" for line in more)
    if faults := [*_outside(folder, receipts), *_hidden(files), *_private(folder, files)]:
        raise InputError("\n".join(["the bundle would not build elsewhere, or would say whose it is:", *faults[:20]]))
    files = {
        name: path for name, path in files.items() if name not in extras and not name.startswith("vendor/optscape-")
    }
    draft = Path(draft_of(str(out)))
    try:
        with ZipFile(draft, "w") as archive:
            add_files(archive, extras)
            for name, path in files.items():
                with (
                    path.open("rb") as source,
                    archive.open(entry(name, os.access(path, os.X_OK)), "w", force_zip64=True) as target,
                ):
                    shutil.copyfileobj(source, target)
        draft.replace(out)
    finally:
        draft.unlink(missing_ok=True)
    return [*extras, *files]


def _files(folder: Path, receipts: list[Receipt]) -> dict[str, Path]:
    """The sources, whatever else a job has read that no job makes, and the outputs for readers."""
    made = {output for receipt in receipts for output in receipt.outputs}
    read = {name for receipt in receipts for name in receipt.files} - made
    files = {
        name: path for name, path in source_files(folder).items() if not (name.endswith(_LEFTOVERS) or _is_bundle(path))
    }
    files |= {name: folder / name for name in read if not name.startswith(("../", OURS)) and (folder / name).is_file()}
    files |= {f"figures/{name}": path for name, path in source_files(folder / "figures").items()}
    markers = (os.path.relpath(path, folder) for path in (folder / "figures").rglob(MARKER))
    files |= {
        name: folder / name for name in markers if any(output.startswith(name.removesuffix(MARKER)) for output in made)
    }
    return dict(sorted(files.items()))


def _is_bundle(path: Path) -> bool:
    if not (path.suffix == ".zip" and is_zipfile(path)):
        return False
    with ZipFile(path) as archive:
        return "BUILD.txt" in archive.namelist()


def _outside(folder: Path, receipts: list[Receipt]) -> Iterator[str]:
    for name in sorted({name for receipt in receipts for name in receipt.files if name.startswith("../")}):
        if (path := (folder / name).resolve()).is_file() and not _INSTALLED.match(str(path)):
            yield f"  a job reads {path}; move it into the project's folder, or link to it from there"


def _hidden(files: dict[str, Path]) -> Iterator[str]:
    """Such a file is among them only because a job has read it, and it may well hold secrets."""
    for name in files:
        if any(part.startswith(".") and part not in (MARKER, *HIDDEN_SOURCES) for part in Path(name).parts):
            yield f"  a job reads the hidden file {name}; rename it if reviewers may see it, or else stop reading it"


def _private(folder: Path, files: dict[str, Path]) -> Iterator[str]:
    places = {str(folder.absolute()), str(folder.resolve()), str(Path.home())} - {"/"}
    known = b"|".join(re.escape(os.fsencode(place)) + rb"\b" for place in places)
    pattern = re.compile(rb"(?<![\w+/.])(?:" + known + rb"|/(?:home|Users)/\w+/)")
    for name, path in files.items():
        if path.stat().st_size:
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                if found := next((match[0] for match in pattern.finditer(content)), None):
                    yield f"  {name} holds the path {os.fsdecode(found)}; use one relative to the project's folder"
