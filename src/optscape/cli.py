"""The command line. It imports the numerical libraries only once a command runs, so that --help is quick."""

import os
import sys
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

import typer
from typer import Argument, Option

from optscape.data.user_code import is_reference
from optscape.errors import InputError, stopping_on_mistakes
from optscape.runtime.interrupts import keep_interrupts
from optscape.runtime.process import own_process

app = typer.Typer(
    help="Build and check optimisation papers, and study your own functions, data and networks.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

CODE = "FILE.py:NAME"
Out = Annotated[Path | None, Option(metavar="DIR", help="Write figures, tables and report.html here.")]
Json = Annotated[bool, Option("--json", help="Print the summary as JSON, and nothing else.")]
OwnOptimiser = Annotated[str | None, Option(metavar=CODE, help="An optax transformation, or an object like one.")]
Label = Annotated[
    str | None, Option(metavar="COLUMN", help="Name or number. [default: label, class, target, or the last that fits]")
]
Positive = Annotated[str | None, Option(metavar="CLASS", help="The class that counts as +1 against the rest.")]
Header = Annotated[bool | None, Option(help="Whether the table has a header, where that is in doubt.")]
Decimal = Annotated[str | None, Option(metavar=".|,", help="The decimal mark, where that is in doubt.")]
Categorical = Annotated[list[str] | None, Option(metavar="COLUMN", help="Read a column as categories. Repeatable.")]
Ignore = Annotated[list[str] | None, Option(metavar="COLUMN", help="Leave a column out. Repeatable.")]
Keep = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Use a column that looks like an identifier. Repeatable.")
]
Missing = Annotated[
    str | None, Option(metavar="refuse|drop", help="What becomes of rows with missing cells. [default: refuse]")
]
Device = Annotated[str, Option(metavar="cpu|gpu", help="Where JAX computes.")]
Directory = Annotated[Path, Option("--directory", "-d", metavar="DIR", help="The project's folder.")]
Seed = Annotated[int | None, Option(help="[default: 0]")]


def _print_version(asked: bool) -> None:
    if asked:
        print("optscape", resolve_name("importlib.metadata:version")("optscape"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    pass


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def build(context: typer.Context, directory: Directory = Path()) -> None:
    """Build a folder's own Snakefile, or else the shipped papers. Other arguments go to Snakemake."""
    from optscape.paper.launch import snakemake_command

    os.execv(sys.executable, snakemake_command(directory, context.args))


@app.command()
def init(
    directory: Annotated[Path, Argument(metavar="DIR")],
    paper: Annotated[bool, Option("--paper", help="Start a paper with its own rules, claims and manuscript.")] = False,
) -> None:
    """Start a folder to edit: one small study of each kind, or a small paper."""
    from optscape.paper.launch import start_project

    names = start_project(directory, paper)
    print(f"Wrote {', '.join(names)}.\nNext, in {directory}: optscape build{'' if paper else ' studies'}")


@app.command()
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


@app.command()
def diagnose(
    function: Annotated[str, Argument(metavar=CODE, help="A JAX function of one vector.")],
    start: Annotated[str, Option(metavar="X,Y,...", help=f"Numbers, or {CODE} for a long vector or a pytree.")],
    radius: Annotated[
        float | None, Option(help="Of the ball around the minimiser. [default: out to the start]")
    ] = None,
    level: Annotated[float | None, Option(help="Look at {f - min f < level} instead.")] = None,
    steps: Annotated[int | None, Option(help="Of each checked run. [default: from the constants]")] = None,
    runs: Annotated[int | None, Option(help="Of each noisy ensemble, at least 30. [default: 200]")] = None,
    additive: Annotated[float | None, Option(help="The additive noise. [default: from the gradient]")] = None,
    multiplicative: Annotated[float | None, Option(help="The multiplicative noise. [default: 1]")] = None,
    seed: Seed = None,
    optimiser: OwnOptimiser = None,
    device: Device = "cpu",
    out: Out = None,
    json: Json = False,
) -> None:
    """Estimate a function's constants, prescribe step sizes, and check them by running."""
    _study("function", locals() | {"start": start if ":" in start else _split(start)})


@app.command()
def sweep(
    data: Annotated[str, Argument(help="LIBSVM, CSV, ARFF or Parquet. Text may be compressed.")],
    label: Label = None,
    positive: Positive = None,
    loss: Annotated[str | None, Option(metavar="logistic|squared", help="[default: logistic]")] = None,
    regulariser: Annotated[
        str | None, Option(metavar="NAME", help=f"none, norm, g, l2, or {CODE}. [default: l2]")
    ] = None,
    strength: Annotated[float | None, Option(help="Of the regulariser. [default: 0.001]")] = None,
    intercept: Annotated[
        bool, Option("--intercept", help="Add a feature that is always 1. It is regularised like the others.")
    ] = False,
    epochs: Annotated[int | None, Option(help="[default: 100]")] = None,
    seeds: Annotated[int | None, Option(help="[default: 10]")] = None,
    constant_step: Annotated[float | None, Option(help="[default: 0.01, or less if that is unstable]")] = None,
    step_scale: Annotated[
        float | None, Option(help="The c of the steps c/t^(1/(2-h)). [default: 0.1, or less if that is unstable]")
    ] = None,
    counter: Annotated[str | None, Option(metavar="epoch|iteration", help="What t counts. [default: epoch]")] = None,
    start: Annotated[str | None, Option(metavar="zero|random", help="[default: zero]")] = None,
    sampling: Annotated[str | None, Option(metavar="independent|shuffled|file", help="[default: independent]")] = None,
    row_scaling: Annotated[str | None, Option(metavar="raw|unit|columns", help="[default: raw]")] = None,
    vary: Annotated[
        list[str] | None, Option(metavar="KEY=A,B", help="Also rank under these readings. Repeatable.")
    ] = None,
    optimiser: OwnOptimiser = None,
    header: Header = None,
    decimal: Decimal = None,
    categorical: Categorical = None,
    ignore: Ignore = None,
    keep: Keep = None,
    missing: Missing = None,
    device: Device = "cpu",
    out: Out = None,
    json: Json = False,
) -> None:
    """Find F* on a data set, measure its curvature, and rank SGD's step-size rules."""
    options = dict(locals())
    if any("=" not in axis for axis in vary or ()):
        raise InputError("--vary takes KEY=A,B, such as counter=epoch,iteration")
    readings = {axis.partition("=")[0].replace("-", "_"): _split(axis.partition("=")[2]) for axis in vary or ()}
    _study("dataset", options | {"vary": None, "readings": readings or None})


@app.command()
def probe(
    data: Annotated[str, Argument(help="An .npz with inputs and targets, or a file as for sweep.")],
    sizes: Annotated[str | None, Option(metavar="IN,...,OUT", help="The layers of an MLP.")] = None,
    activation: Annotated[str | None, Option(help="Of the MLP. [default: tanh]")] = None,
    apply: Annotated[str | None, Option(metavar=CODE, help="Your own apply(params, inputs).")] = None,
    parameters: Annotated[str | None, Option(metavar=CODE, help="Its first parameters, a pytree.")] = None,
    weights: Annotated[str | None, Option(metavar="FILE.npz", help="Trained weights.")] = None,
    epochs: Annotated[int | None, Option(help="[default: 10000; 0 with --weights]")] = None,
    step_size: Annotated[float | None, Option(help="[default: 0.005]")] = None,
    momentum: Annotated[float | None, Option(help="[default: 0.99]")] = None,
    standardise: Annotated[
        bool | None, Option(help="Whether data on which training fails may be standardised. [default: yes]")
    ] = None,
    buffers: Annotated[
        list[str] | None, Option(metavar="NAME", help="An array of --weights that is no parameter. Repeatable.")
    ] = None,
    filter_axis: Annotated[
        int | None, Option(help="The axis of a weight array's units; -1 for Flax. [default: 0]")
    ] = None,
    seed: Seed = None,
    optimiser: OwnOptimiser = None,
    label: Label = None,
    positive: Positive = None,
    header: Header = None,
    decimal: Decimal = None,
    categorical: Categorical = None,
    ignore: Ignore = None,
    keep: Keep = None,
    missing: Missing = None,
    device: Device = "cpu",
    out: Out = None,
    json: Json = False,
) -> None:
    """Train a network or take its weights, then measure its spectrum, surfaces and aiming constant."""
    _study("network", locals() | {"sizes": sizes and _split(sizes)})


def _split(text: str) -> list[str]:
    return [item.strip() for item in text.strip("[]() ").split(",")]


def _study(kind: str, options: dict[str, Any]) -> None:
    from optscape.settings.validation import validate
    from optscape.studies.kinds import KINDS

    device, out, as_json = options.pop("device"), options.pop("out"), options.pop("json")
    settings = validate(KINDS[kind], {name: value for name, value in options.items() if value is not None}, "options")
    own_process(user_code=any(is_reference(str(value)) for value in options.values()))

    def compute() -> Any:
        with redirect_stdout(sys.stderr):  # A user's file may print.
            return resolve_name(f"optscape.studies.{kind}.entry:run_study")(settings)

    from optscape.runtime.device import use_device
    from optscape.studies.folder import write_folder
    from optscape.studies.summary import describe, summary_json

    use_device(device.lower())
    result = compute() if out is None else write_folder(kind, compute, out)
    if as_json:
        sys.stdout.write(summary_json(result))
        return
    lines = describe(result["summary"]) + ([("report", str(out / "report.html"))] if out else [])
    width = max(len(label) for label, _ in lines)
    print("\n".join(f"{label:<{width}}  {text}" for label, text in lines))


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    keep_interrupts()
    with stopping_on_mistakes():
        app()
