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
    data: Annotated[
        str, Argument(help="An .npz with inputs and targets, a file as for sweep, or a DataLoader as FILE.py:NAME.")
    ],
    model: Annotated[
        str | None, Option(metavar=CODE, help="A PyTorch, Flax or Equinox model, or a function that makes it.")
    ] = None,
    weights: Annotated[
        str | None, Option(metavar="FILES", help="A checkpoint, a folder of them, or a pattern in quotes.")
    ] = None,
    loss: Annotated[
        str | None, Option(metavar=f"squared|cross_entropy|{CODE}", help="The loss. [default: squared]")
    ] = None,
    weight_decay: Annotated[float | None, Option(help="The λ of a further term λ‖w‖²/2. [default: 0]")] = None,
    parts: Annotated[
        str | None,
        Option(
            metavar="PART,...",
            help="Only some of spectrum, layers, surfaces, landscape, checkpoints, noise, path and geometry.",
        ),
    ] = None,
    layers: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="A layer to measure, such as 'head.*'. Repeatable.")
    ] = None,
    batch_size: Annotated[int | None, Option(help="The rows of a mini-batch, for the noise. [default: 32]")] = None,
    rows_at_once: Annotated[
        int | None, Option(help="The rows of DATA in one call of the model. [default: 256]")
    ] = None,
    sizes: Annotated[str | None, Option(metavar="IN,...,OUT", help="The layers of an MLP.")] = None,
    activation: Annotated[str | None, Option(help="Of the MLP. [default: tanh]")] = None,
    apply: Annotated[str | None, Option(metavar=CODE, help="Your own apply(params, inputs).")] = None,
    parameters: Annotated[str | None, Option(metavar=CODE, help="Its first parameters, a pytree.")] = None,
    epochs: Annotated[int | None, Option(help="[default: 10000; 0 with --weights]")] = None,
    step_size: Annotated[
        float | None, Option(help="Of training. [default: the checkpoints' own; 0.005 to train here]")
    ] = None,
    momentum: Annotated[
        float | None, Option(help="Of training. [default: the checkpoints' own, or 0; 0.99 to train here]")
    ] = None,
    nesterov: Annotated[bool | None, Option("--nesterov", help="The checkpoints' momentum was Nesterov's.")] = None,
    standardise: Annotated[
        bool | None, Option(help="Whether data on which training fails may be standardised. [default: yes]")
    ] = None,
    buffers: Annotated[
        list[str] | None, Option(metavar="NAME", help="An array of --weights that is no parameter. Repeatable.")
    ] = None,
    filter_axis: Annotated[
        int | None, Option(help="The axis of a weight array's units; -1 for Flax. [default: 0, or the model's]")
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
    """Measure a network's spectrum, surfaces, noise and aiming: at its checkpoints, or after training it."""
    run_study("network", locals() | {"sizes": sizes and split(sizes), "parts": parts and split(parts)})
