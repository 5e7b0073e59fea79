"""Training a network while its buffers stay fixed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from optscape.arrays import Array, Tree
from optscape.data.npz import named_leaves
from optscape.objectives.buffers import buffer_names, whole_numbered
from optscape.objectives.objective import Function, as_point


@dataclass(frozen=True, eq=False)
class Buffers:
    """The buffers of a pytree of weights. `names` has all its leaves in order, and `arrays` those that are buffers."""

    structure: Any
    names: list[str]
    arrays: dict[str, Array]

    def restore(self, parameters: Tree) -> Tree:
        """The whole pytree, from the parameters that `split_buffers` gave."""
        if not self.arrays:
            return parameters
        leaves = {**parameters, **self.arrays}
        return self.structure.unflatten(leaves[name] for name in self.names)

    def held_in(self, apply: Function) -> Function:
        """The network as a function of its parameters alone."""
        if not self.arrays:
            return apply
        # A NumPy array could not be indexed by the traced inputs.
        on_device = Buffers(self.structure, self.names, jax.device_put(self.arrays))
        return lambda parameters, inputs: apply(on_device.restore(parameters), inputs)


def split_buffers(weights: Tree, patterns: Sequence[str] = ()) -> tuple[Tree, Buffers]:
    """A buffer has a usual name or one that fits a pattern, or is an array of whole numbers among real weights."""
    point = as_point(weights)
    structure: Any = jax.tree.structure(point)
    leaves = named_leaves(point)
    given = dict(zip(leaves, structure.flatten_up_to(weights), strict=True))
    whole, held = whole_numbered(given), buffer_names(given, patterns)
    arrays = {name: np.asarray(given[name]) if name in whole else leaves[name] for name in leaves if name in held}
    parameters = {name: leaf for name, leaf in leaves.items() if name not in held} if held else point
    return parameters, Buffers(structure, list(leaves), arrays)
