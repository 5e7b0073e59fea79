"""The critical points of networks in the Nesterov paper's Appendix C.3."""

from collections.abc import Collection

import jax
import numpy as np

from optscape.arrays import Tree
from optscape.checks.check import Check, all_of, fact
from optscape.objectives.flat import flat_function, value_and_gradient_at
from optscape.objectives.networks import Regression

TINY = 1e-12


def with_zero_layers(parameters: Tree, layers: Collection[int]) -> Tree:
    return [(0 * w, 0 * b) if index in layers else (w, b) for index, (w, b) in enumerate(parameters)]


def with_mean_output(regression: Regression, parameters: Tree) -> Tree:
    """Shift the last bias so that the mean output is the mean label."""
    shift = np.mean(regression.targets) - np.mean(regression.apply(parameters, regression.inputs))
    weights, biases = parameters[-1]
    return [*parameters[:-1], (weights, biases + shift)]


def is_critical(regression: Regression, parameters: Tree) -> Check:
    function, point, _ = flat_function(regression.objective, parameters)
    norm = float(np.linalg.norm(value_and_gradient_at(function, point)[1]))
    return fact(norm <= TINY, f"the gradient has the norm {norm:.3g}", norm)


def hessian_vanishes(regression: Regression, parameters: Tree) -> Check:
    norm = np.abs(_eigenvalues(regression, parameters)).max()
    return fact(norm <= TINY, f"the Hessian has the norm {norm:.3g}", norm)


def is_no_strict_saddle(regression: Regression, parameters: Tree) -> Check:
    """A critical point whose Hessian has no negative eigenvalue."""
    least = _eigenvalues(regression, parameters).min()
    return all_of(
        fact(least >= -TINY, f"the least Hessian eigenvalue is {least:.3g}", least), is_critical(regression, parameters)
    )


def _eigenvalues(regression: Regression, parameters: Tree) -> Tree:
    function, point, _ = flat_function(regression.objective, parameters)
    return np.linalg.eigvalsh(_hessian(function, point))


_hessian = jax.jit(lambda function, point: jax.hessian(function)(point))
