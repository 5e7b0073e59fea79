"""Compile a manuscript with pdfLaTeX and BibTeX."""

import os
import re
import shutil
import subprocess
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from optscape.errors import InputError, OptscapeWarning

MOST_PASSES = 5


def compile_pdf(source: Path) -> bytes:
    """The same bytes for the same sources. LaTeX's own files go to a scratch folder."""
    if not shutil.which("pdflatex"):
        raise InputError("the manuscript needs pdflatex; install TeX Live, or compile it elsewhere with figures/")
    with TemporaryDirectory() as scratch:
        for folder in re.findall(r"\\include\{(\w[\w/-]*)/", source.read_text(errors="replace")):
            Path(scratch, folder).mkdir(parents=True, exist_ok=True)  # LaTeX makes no folders.
        latex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-file-line-error", "-no-shell-escape"]
        # The PDF's identifier would hash the scratch folder's name.
        latex += [
            f"-output-directory={scratch}",
            f"-jobname={source.stem}",
            rf"\pdftrailerid{{}}\input{{{source.name}}}",
        ]
        notes, before = Path(scratch, source.name).with_suffix(".aux"), None
        for done in range(MOST_PASSES):
            _run(latex, source.parent, source)
            if (after := notes.read_bytes()) == before:
                break
            if not done and rb"\bibdata" in after and rb"\citation" in after:
                _run(["bibtex", notes.stem], notes.parent, source)
            before = after
        log = notes.with_suffix(".log").read_text(errors="replace")
        if missing := dict.fromkeys(re.findall(r"(?:Citation|Reference) `(.*?)' on page", log)):
            warnings.warn(f"{source} cites or refers to what is not there: {', '.join(missing)}", OptscapeWarning, 2)
        return notes.with_suffix(".pdf").read_bytes()


def _run(command: list[str], folder: Path, source: Path) -> None:
    home = f"{source.parent.absolute()}{os.pathsep}"
    paths = {name: home + os.environ.get(name, "") for name in ("BIBINPUTS", "BSTINPUTS")}
    environment = {"SOURCE_DATE_EPOCH": "0"} | os.environ | paths
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise InputError(f"{command[0]} fails on {source}:\n" + "\n".join(done.stdout.splitlines()[-15:]))
