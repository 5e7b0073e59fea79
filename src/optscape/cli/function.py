"""The command that studies a function."""

from typing import Annotated

from typer import Argument, Option

from optscape.cli.options import CODE, Device, Json, Out, OwnOptimiser, Seed, split
from optscape.cli.study import run_study
from optscape.studies.function.defaults import FEW_DIMENSIONS, MULTIPLICATIVE, RUNS, RUNS_IN_MANY_DIMENSIONS

DEFAULT_RUNS = f"[default: {RUNS}, or {RUNS_IN_MANY_DIMENSIONS} past {FEW_DIMENSIONS} dimensions]"


def diagnose(
    function: Annotated[str, Argument(metavar=CODE, help="A JAX function of one vector.")],
    start: Annotated[str, Option(metavar="X,Y,...", help=f"Numbers, or {CODE} for a long vector or a pytree.")],
    radius: Annotated[
        float | None, Option(help="Of the ball around the minimiser. [default: out to the start]")
    ] = None,
    level: Annotated[float | None, Option(help="Look at {f - min f < level} instead.")] = None,
    steps: Annotated[int | None, Option(help="Of each checked run. [default: from the constants]")] = None,
    runs: Annotated[int | None, Option(help=f"Of each noisy ensemble. {DEFAULT_RUNS}")] = None,
    additive: Annotated[float | None, Option(help="The additive noise. [default: from the gradient]")] = None,
    multiplicative: Annotated[
        float | None, Option(help=f"The multiplicative noise. [default: {MULTIPLICATIVE:g}]")
    ] = None,
    seed: Seed = None,
    optimiser: OwnOptimiser = None,
    device: Device = "cpu",
    out: Out = None,
    json: Json = False,
) -> None:
    """Estimate a function's constants, prescribe step sizes, and check them by running."""
    run_study("function", locals() | {"start": start if ":" in start else split(start)})
