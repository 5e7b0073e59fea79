import jax.numpy as jnp


def valley(x):
    """A long valley with a rippled floor: one minimiser, but not convex."""
    return 0.02 * x[0] ** 2 + x[1] ** 2 / 2 + 0.03 * jnp.sin(x[0]) ** 2
