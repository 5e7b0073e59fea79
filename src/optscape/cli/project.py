"""The commands that start, build and pack a project."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from optscape.cli.options import (
    Directory,
)


def build(context: typer.Context, directory: Directory = Path()) -> None:
    """Build a folder's own Snakefile, or else the shipped papers. Other arguments go to Snakemake."""
    from optscape.paper.launch import snakemake_command

    os.execv(sys.executable, snakemake_command(directory, context.args))


def init(
    directory: Annotated[Path, Argument(metavar="DIR")],
    paper: Annotated[bool, Option("--paper", help="Start a paper with its own rules, claims and manuscript.")] = False,
) -> None:
    """Start a folder to edit: one small study of each kind, or a small paper."""
    from optscape.paper.launch import start_project

    names = start_project(directory, paper)
    print(f"Wrote {', '.join(names)}.\nNext, in {directory}: optscape build{'' if paper else ' studies'}")


def bundle(
    out: Annotated[Path, Option(metavar="FILE.zip", help="The file to write.")], directory: Directory = Path()
) -> None:
    """Build a project, and pack its sources, data, pinned versions and outputs for reviewers."""
    from optscape.paper.bundle import build_for_bundle, vet_bundle, write_bundle

    vet_bundle(directory, out)
    names = write_bundle(directory, out, build_for_bundle(directory))
    print(f"Wrote {len(names)} files to {out}.")
    if "manuscript.tex" in names and "manuscript.pdf" not in names:
        print("It has no manuscript.pdf, since that needs pdflatex and the target manuscript.")
