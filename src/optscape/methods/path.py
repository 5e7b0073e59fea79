"""What a run leaves behind."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from optscape.arrays import Floats, Integers, Tree
from optscape.errors import InputError

BLOW_UP = 1e6


class Curve(NamedTuple):
    """The mean over runs at each record, and its standard error."""

    mean: Floats
    error: Floats


@dataclass(frozen=True)
class Path:
    """The record of `optscape.run`. With several runs, `values` is their mean and `final` has one row per run."""

    steps: Integers
    values: Floats
    errors: Floats
    final: Tree
    diverged_at: int | None
    observed: dict[str, Curve]
    kept: dict[int, Tree]
    medians: Floats | None = None
    run_values: Floats | None = None

    @property
    def diverged(self) -> bool:
        return self.diverged_at is not None


def assemble_path(record: dict[str, Tree], steps: Integers, final: Tree, kept: dict[int, Tree], *, noisy: bool) -> Path:
    """`record` stops short of `steps` if every run has overflowed."""

    def whole(column: Floats) -> Floats:
        return np.concatenate([column, np.full((len(steps) - len(column), *column.shape[1:]), np.inf)])

    values, errors = map(whole, record["values"])
    if not np.isfinite(values[0]):
        raise InputError(f"the function returns {'NaN' if np.isnan(values[0]) else values[0]} at the start")
    # Noise alone can lift a run far above a start at the minimum, so the first step sets the scale too.
    blown = first_divergence(values, np.abs(values[: 2 if noisy else 1]).max())
    if blown is not None and not np.isfinite(values[blown]):
        values[blown:] = errors[blown:] = np.inf
        kept = {step: point for step, point in kept.items() if step <= steps[blown]}
    return Path(
        steps=steps,
        values=values,
        errors=errors,
        final=final,
        diverged_at=None if blown is None else int(steps[blown]),
        observed={name: Curve(*map(whole, curve)) for name, curve in record["observed"].items()},
        kept=kept,
        medians=whole(record["medians"]) if "medians" in record else None,
        run_values=infinite_from_overflow(whole(record["run_values"]), axis=0) if "run_values" in record else None,
    )


def all_overflowed(records: dict[str, Tree]) -> bool:
    """Whether, for all starts, nothing that is recorded of f is finite any more. One run can ruin a mean."""
    columns = (records["values"][0], *(records[name] for name in ("medians", "run_values") if name in records))
    return not any(np.isfinite(column[:, -1]).any() for column in columns)


def infinite_from_overflow(values: Floats, axis: int) -> Floats:
    return np.where(np.logical_and.accumulate(np.isfinite(values), axis=axis), values, np.inf)


def first_divergence(values: Floats, scale: float) -> int | None:
    """The first record that is not finite, or else the one from which values stay `BLOW_UP` scales too high."""
    finite = np.isfinite(values)
    if not finite.all():
        return int(np.argmin(finite))
    # Rounding or noise can lift a small f that far too, so a scale below 1 counts only while the growth is geometric.
    excess = values - values[0]
    geometric = len(values) > 10 and excess[-1] / BLOW_UP**0.5 > np.abs(excess[: len(values) // 2]).max() > 0
    if not (geometric and scale > 0 and excess[-1] <= BLOW_UP):
        scale = max(scale, 1.0)
    tame = np.flatnonzero(excess / BLOW_UP <= scale)
    return None if tame[-1] == len(values) - 1 else int(tame[-1]) + 1
