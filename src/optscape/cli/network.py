"""The command that studies a network."""

from typing import Annotated

from typer import Argument, Option

from optscape.cli.options import (
    CODE,
    Categorical,
    Decimal,
    Device,
    Header,
    Ignore,
    Json,
    Keep,
    Label,
    Missing,
    Out,
    OwnOptimiser,
    Positive,
    Seed,
    split,
)
from optscape.cli.study import run_study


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
    run_study("network", locals() | {"sizes": sizes and split(sizes)})
