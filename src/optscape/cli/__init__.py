"""The command line. It imports the numerical libraries only once a command runs, so that --help is quick."""

import warnings
from pkgutil import resolve_name
from typing import Annotated

import typer
from typer import Option

from optscape.cli import comparison, dataset, function, network, project
from optscape.errors import stopping_on_mistakes
from optscape.runtime.interrupts import keep_interrupts

app = typer.Typer(
    help="Build and check optimisation papers, and study your own functions, data and networks.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(project.build)
for command in (project.init, project.bundle, function.diagnose, dataset.sweep, network.probe, comparison.compare):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print("optscape", resolve_name("importlib.metadata:version")("optscape"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    keep_interrupts()
    with stopping_on_mistakes():
        app()
