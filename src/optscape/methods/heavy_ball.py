"""The heavy-ball ODE ẍ + γẋ = −∇f(x), ẋ(0) = 0 (Nesterov paper, eq. 3)."""

import numpy as np
from numpy.typing import ArrayLike

from optscape.arrays import Floats, Tree
from optscape.errors import require_non_negative
from optscape.methods.ode import integrate
from optscape.objectives.flat import flat_function, value_and_gradient_at
from optscape.objectives.objective import Function, Objective
from optscape.runtime.precision import double_precision


@double_precision()
def heavy_ball(
    objective: Objective | Function, friction: float, start: Tree, times: ArrayLike
) -> tuple[Floats, Floats]:
    """Solve ẍ + γẋ = −∇f(x) from rest, to about ten digits. This is the Nesterov paper's equation (3).

    Args:
        objective: A scalar JAX function of one vector or pytree, or an `Objective`.
        friction: The friction γ, at least 0.
        start: The position at time 0.
        times: The times at which to report, each at least 0.

    Returns:
        The positions and the velocities, each with one flat row for each time.

    >>> positions, velocities = heavy_ball(lambda x: x**2 / 2, friction=0.0, start=1.0, times=[0.0, np.pi])
    >>> positions.round(6).tolist()
    [[1.0], [-1.0]]
    """
    require_non_negative(friction=friction)
    function, point, _ = flat_function(objective, start)
    size = len(point)

    def field(_: float, state: Floats) -> Floats:
        gradient = np.asarray(value_and_gradient_at(function, state[:size])[1])
        return np.concatenate([state[size:], -friction * state[size:] - gradient])

    first = np.concatenate([point, 0 * point])
    # From the origin, the length that sets the tolerance is how far the first push could carry the ball.
    scale = np.abs(point).max() or min(np.abs(field(0.0, first)).max() * np.max(times, initial=0) ** 2, 1.0) or 1.0
    states = integrate(field, first, times, "DOP853", rtol=1e-10, atol=1e-16 * scale)
    return states[:, :size], states[:, size:]
