"""Solve an ordinary differential equation from time 0, or say why that failed."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import solve_ivp

from optscape.arrays import Floats
from optscape.errors import InputError


def integrate(
    slope: Callable[[float, Floats], ArrayLike],
    first: ArrayLike,
    times: ArrayLike,
    method: str,
    rtol: float,
    atol: float,
) -> Floats:
    """The state at each of the `times`, one row each."""
    first, times = np.asarray(first, float), np.asarray(times, float)
    if times.ndim != 1 or not times.size or not ((times >= 0) & (times < np.inf)).all():
        raise InputError(f"times must be a list of finite numbers of at least 0, not {times}")
    if not np.isfinite(slope(0.0, first)).all():  # SciPy would choose a NaN step, and try it for ever.
        raise InputError("the ODE's slope is NaN or infinite at the start")
    distinct, places = np.unique(times, return_inverse=True)
    if distinct[-1] == 0:
        return np.tile(first, (len(times), 1))
    solution = solve_ivp(slope, (0, distinct[-1]), first, method, distinct, rtol=rtol, atol=atol)
    if not solution.success:
        raise InputError(f"the ODE could not be solved: {solution.message}")
    return np.asarray(solution.y.T[places])
