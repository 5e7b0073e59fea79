"""A model with its data, as an objective."""

import jax.numpy as jnp
from jax.tree_util import Partial

from optscape.arrays import Array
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
