"""Step sizes that change. A schedule is any function from an array of step numbers n = 0, 1, … to step sizes."""

import math
import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from optscape.arrays import Array
from optscape.errors import InputError, require_count, require_non_negative, require_positive

Schedule = Callable[[Array], Array]
StepSize = float | Schedule


@dataclass(frozen=True)
class PowerSchedule:
    """η = scale / (t + shift)^exponent, where t = n // period counts blocks of `period` steps.

    >>> PowerSchedule(0.1, exponent=1.0, period=100)(250)
    0.03333333333333333
    """

    scale: float
    exponent: float
    shift: float = 1.0
    period: int = 1

    def __post_init__(self) -> None:
        require_positive(scale=self.scale, shift=self.shift)
        require_non_negative(exponent=self.exponent)
        require_count(period=self.period)
        if self.exponent * abs(math.log10(self.shift)) > 300:
            raise InputError(f"shift^exponent = {self.shift:g}^{self.exponent:g} is beyond double precision")

    def __call__(self, step: Array) -> Array:
        t = step if self.period == 1 else step // self.period  # The theory also asks about times between steps.
        return self.scale / (t + float(self.shift)) ** self.exponent  # A power of integers would wrap around.


def curvature_grid(constant: float, scale: float, curvatures: list[float], period: int) -> dict[str, Schedule]:
    """The step rules of the curvature paper's Figure 1 by name: a constant, and scale / t^(1/(2−h)) for each h."""
    decaying = {f"h={h:g}": PowerSchedule(scale, 1 / (2 - h), period=period) for h in curvatures}
    return {"constant": PowerSchedule(constant, 0.0, period=period), **decaying}


def step_size_at(step_size: StepSize, step: Array) -> Array:
    """For JAX's step numbers it computes in their precision, and for Python's or NumPy's in float64."""
    if not callable(step_size):
        return step_size
    if not isinstance(step, int | float | np.ndarray | np.generic):
        return step_size(step)
    # A schedule can be written in JAX only if that is loaded, and the sparse kernel's jobs never load it.
    with sys.modules["jax"].enable_x64(True) if "jax" in sys.modules else nullcontext():
        try:
            sizes = step_size(step)
        except (TypeError, ValueError):  # It branches on the step, or uses math, and so takes one at a time.
            sizes = np.vectorize(step_size, otypes=[float])(step)
    if np.shape(sizes) not in ((), np.shape(step)):
        raise InputError(f"a schedule gives one number for each step, not an array of shape {np.shape(sizes)}")
    is_traced = "jax" in sys.modules and isinstance(sizes, sys.modules["jax"].core.Tracer)
    return sizes if is_traced or isinstance(sizes, int | float) else np.asarray(sizes, float)[()]
