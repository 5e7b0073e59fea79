"""The heavy-ball ODE ẍ + γẋ = −∇f(x), ẋ(0) = 0 (Nesterov paper, eq. 3)."""

import numpy as np
from scipy.integrate import solve_ivp

from optscape.arrays import Floats, Tree
from optscape.errors import InputError
from optscape.objectives.flat import flat_function, value_and_gradient_at
from optscape.objectives.objective import Function, Objective


def heavy_ball(objective: Objective | Function, friction: float, start: Tree, times: Floats) -> tuple[Floats, Floats]:
    """Positions and velocities at increasing `times`, one flat row each, to about ten digits."""
    function, point, _ = flat_function(objective, start)
    size = len(point)

    def field(_: float, state: Floats) -> Floats:
        gradient = np.asarray(value_and_gradient_at(function, state[:size])[1])
        return np.concatenate([state[size:], -friction * state[size:] - gradient])

    first, floor = np.concatenate([point, 0 * point]), 1e-16 * (np.abs(point).max() or 1.0)
    solution = solve_ivp(field, (0, times[-1]), first, "DOP853", times, rtol=1e-10, atol=floor)
    if not solution.success:
        raise InputError(f"the heavy-ball ODE could not be solved: {solution.message}")
    return solution.y[:size].T, solution.y[size:].T
