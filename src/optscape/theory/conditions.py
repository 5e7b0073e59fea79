"""The geometric conditions of the Nesterov paper's Definition 23, each as the best constant at one point.

`gap` is f(x) − f*, and `offset` is x minus a minimiser, along the last axis. The constant of a region is the least
value over its points.
"""

from optscape.arrays import Array


def dot(a: Array, b: Array) -> Array:
    return (a * b).sum(axis=-1)


def aiming_ratio(gap: Array, gradient: Array, offset: Array) -> Array:
    """The largest μ with ⟨∇f, x − π(x)⟩ ≥ f − f* + (μ/2)‖x − π(x)‖²."""
    return 2 * (dot(gradient, offset) - gap) / dot(offset, offset)


def pl_ratio(gap: Array, gradient: Array, offset: Array) -> Array:
    """The largest μ with ‖∇f‖² ≥ 2μ(f − f*)."""
    return dot(gradient, gradient) / (2 * gap)


def growth_ratio(gap: Array, gradient: Array, offset: Array) -> Array:
    """The largest μ with f − f* ≥ (μ/2)‖x − π(x)‖²."""
    return 2 * gap / dot(offset, offset)


def quasar_ratio(gap: Array, gradient: Array, offset: Array) -> Array:
    """The largest γ with ⟨∇f, x − x*⟩ ≥ γ(f − f*), for one fixed minimiser x*."""
    return dot(gradient, offset) / gap
