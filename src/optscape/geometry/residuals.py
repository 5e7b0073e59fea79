"""A network's residuals r as a function of its flat weights, with the derivatives that a projection needs.

A residual's gradient by the weights of a dense layer is the outer product of two short vectors. Kept that way, the
Jacobian J is never stored, and an entry of JJᵀ costs the layer's two widths instead of their product. Which arrays of
a network are such layers is read from the trace of its gradient, so any network serves.
"""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, pairwise, starmap
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Literal
from jax.tree_util import Partial

from optscape.arrays import Array, Floats, Tree
from optscape.objectives.derivatives import hessian_product
from optscape.objectives.flat import Layout
from optscape.objectives.networks import Regression
from optscape.objectives.snapshots import compiled


@dataclass(frozen=True)
class Jacobian:
    """J has a row for each residual. `rest` holds the columns that `in_rest` marks.

    Each of the `layers` has the place of a matrix among the columns, and the two vectors for each residual as rows.
    """

    layers: list[tuple[slice, Floats, Floats]]
    rest: Floats
    in_rest: Array

    @cached_property
    def gram(self) -> Floats:
        """JJᵀ."""
        total = self.rest @ self.rest.T
        for _, left, right in self.layers:
            total += (left @ left.T) * (right @ right.T)
        return total

    def times(self, vector: Floats) -> Floats:
        """J·vector."""
        total = self.rest @ vector[self.in_rest]
        for place, left, right in self.layers:
            total += np.einsum("ij,ij->i", left @ vector[place].reshape(left.shape[1], -1), right)
        return total

    def combine(self, amounts: Floats) -> Floats:
        """Jᵀ·amounts."""
        total = np.empty(len(self.in_rest))
        total[self.in_rest] = amounts @ self.rest
        for place, left, right in self.layers:
            total[place] = (left.T @ (amounts[:, None] * right)).ravel()
        return total


class Residuals:
    """For one network and its data as they are now. Its callers hold JAX to double precision."""

    def __init__(self, regression: Regression, layout: Layout, like: Floats) -> None:
        def values(inputs: Array, targets: Array, weights: Array) -> Array:
            return regression.residuals(layout.unflatten(weights), inputs, targets)

        def bend(inputs: Array, targets: Array, weights: Array, amounts: Array, vector: Array) -> Array:
            return hessian_product(lambda point: amounts @ values(inputs, targets, point), weights, vector)

        def gradients(inputs: Array, targets: Array, weights: Array) -> Tree:
            # One backward pass a row costs a hundredth of one over all rows for each residual.
            by_output = jax.vmap(partial(_gradient_parts, regression, layout.unflatten(weights)), (None, None, 0))
            parts = jax.vmap(by_output, (0, 0, None))(inputs[:, None], targets[:, None], np.eye(targets[0].size))
            return jax.tree.map(lambda part: part.reshape(targets.size, part.shape[-1]), parts)

        data = regression.inputs, regression.targets
        self.target_square = float(np.mean(regression.targets**2))
        self._values = compiled(Partial(values, *data), like)
        self._bend = compiled(Partial(bend, *data), like, np.zeros(regression.targets.size), like)
        self._gradients = compiled(Partial(gradients, *data), like)
        self._places = list(starmap(slice, pairwise([0, *accumulate(map(math.prod, layout.shapes))])))

    def __call__(self, weights: Floats) -> Floats:
        return np.asarray(self._values(weights))

    def bend(self, weights: Floats, amounts: Floats, vector: Floats) -> Floats:
        """Σ amountsᵢ ∇²rᵢ · vector."""
        return np.asarray(self._bend(weights, amounts, vector))

    def jacobian(self, weights: Floats) -> Jacobian:
        pairs, rest = jax.tree.map(np.asarray, self._gradients(weights))
        in_rest = np.ones(len(weights), bool)
        for index in pairs:
            in_rest[self._places[index]] = False
        return Jacobian([(self._places[index], *pair) for index, pair in pairs.items()], rest, in_rest)


def _gradient_parts(
    regression: Regression, weights: Tree, row: Array, target: Array, output: Array
) -> tuple[dict[int, tuple[Array, Array]], Array]:
    """One residual's gradient: the two factors for each layer, by its array's number, and the rest in one vector."""
    gradient = jax.grad(lambda weights, row, target, output: output @ regression.residuals(weights, row, target))
    traced = jax.make_jaxpr(gradient)(weights, row, target, output)
    makers = {result: equation for equation in traced.jaxpr.eqns for result in equation.outvars}

    def evaluate(results: list[Any]) -> Tree:
        """The compiler drops what these do not need, and so the outer products."""
        arguments = jax.tree.leaves((weights, row, target, output))
        return jax.core.eval_jaxpr(traced.jaxpr.replace(outvars=results), traced.consts, *arguments)

    wanted = [_outer_factors(result, makers) or (result,) for result in traced.jaxpr.outvars]
    results, structure = jax.tree.flatten(wanted)
    parts = jax.tree.unflatten(structure, [jnp.ravel(result).astype(float) for result in evaluate(results)])
    pairs = {index: part for index, part in enumerate(parts) if len(part) == 2}
    return pairs, jnp.concatenate([jnp.zeros(0), *(part[0] for part in parts if len(part) == 1)])


def _outer_factors(result: Any, makers: dict[Any, Any]) -> tuple[Any, Any] | None:
    """The two variables of which this one is the outer product, if its equations show that and it saves work."""
    if isinstance(result, Literal) or result not in makers:
        return None
    name, operands = makers[result].primitive.name, makers[result].invars
    if name == "dot_general":
        left, right = (operand.aval.size for operand in operands)
        return tuple(operands) if left * right == result.aval.size > 2 * (left + right) else None
    if name == "transpose" and makers[result].params["permutation"] == (1, 0):
        pair = _outer_factors(operands[0], makers)
        return pair[::-1] if pair and pair[0].aval.size == operands[0].aval.shape[0] else None
    return None
