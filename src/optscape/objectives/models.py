"""A model with its data, as an objective."""

import jax.numpy as jnp
from jax.tree_util import Partial

from optscape.arrays import Array, Tree
from optscape.errors import InputError
from optscape.objectives.linear import LinearModel
from optscape.objectives.linear_calculus import finite_sum
from optscape.objectives.networks import Regression
from optscape.objectives.objective import Function, Objective
from optscape.runtime.precision import double_precision


@double_precision()
def model_objective(model: object) -> Objective:
    if isinstance(model, Regression):
        return model.objective
    if not isinstance(model, LinearModel):
        raise InputError(
            f"an objective is a function, Objective, Regression or LinearModel, not {type(model).__name__}"
        )
    size = model.features.shape[1]

    def checked(function: Function, weights: Array, *row: Array) -> Array:
        if jnp.shape(weights) != (size,):  # JAX would read a missing weight as the last one.
            raise InputError(f"the model takes a vector of {size} weights")
        return function(weights, *row)

    return Objective(Partial(checked, finite_sum(model).function))


def by_rows(model: object) -> tuple[Objective, int] | None:
    """An objective that also takes the numbers of a batch's rows, and how many rows there are. A function has none."""
    if isinstance(model, LinearModel):
        return model_objective(model), len(model.targets)
    if not isinstance(model, Regression):
        return None

    def function(inputs: Array, targets: Array, parameters: Tree, rows: Array = slice(None)) -> Array:
        errors = model.residuals(parameters, inputs[rows], targets[rows])
        return jnp.sum(errors**2) / 2 * len(targets) / len(targets[rows])

    return Objective(Partial(function, model.inputs, model.targets)), len(model.targets)
