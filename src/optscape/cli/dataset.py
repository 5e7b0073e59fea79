"""The command that studies a data set."""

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
    split,
)
from optscape.cli.study import run_study
from optscape.errors import InputError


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
        list[str] | None, Option(metavar="KEY=A,B", help="Also rank under these variants. Repeatable.")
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
    readings = {axis.partition("=")[0].replace("-", "_"): split(axis.partition("=")[2]) for axis in vary or ()}
    run_study("dataset", options | {"vary": None, "readings": readings or None})
