"""A family of problems: a function from a box of numbers to an objective and a start."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from optscape.arrays import Array, Floats, Tree
from optscape.errors import InputError
from optscape.objectives.objective import Objective

Member = Callable[[Array], tuple[Objective, Tree]]
MOST_NUMBERS = 500


class Family:
    """The problems that `optscape.refute` searches.

    Args:
        member: A function, written with `jax.numpy`, from a vector of numbers to an `Objective` and a start. The
            objective needs its `minimum`, and its `projection` onto the nearest minimiser.
        box: The least and the largest value of each number, as a list of pairs.

    >>> import jax.numpy as jnp
    >>> def parabola(numbers):
    ...     return Objective(lambda x: numbers[0] * x @ x / 2, 0.0, jnp.zeros_like), jnp.ones(1)
    >>> Family(parabola, [(0.1, 1.0)]).box.tolist()
    [[0.1, 1.0]]
    """

    def __init__(self, member: Member, box: ArrayLike) -> None:
        self.member = member
        try:
            self.box: Floats = np.array(box, float).reshape(len(box), 2)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            raise InputError(f"the box must be a list of pairs (least, largest), not {box!r}") from None
        if not np.isfinite(self.box).all() or (self.box[:, 0] > self.box[:, 1]).any():
            raise InputError(f"each pair of the box must be finite, with the least value first, unlike {box!r}")
        if not 0 < len(self.box) <= MOST_NUMBERS:
            raise InputError(f"the box must have 1 to {MOST_NUMBERS} pairs, not {len(self.box)}")
