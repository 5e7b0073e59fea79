"""An Equinox network as a study. It needs `pip install equinox`.

optscape probe ../waves.csv --apply model.py:apply --parameters model.py:params --epochs 3000 --step-size 0.02
"""

import equinox as eqx
import jax

model = eqx.nn.MLP(in_size=3, out_size=1, width_size=16, depth=2, activation=jax.nn.tanh, key=jax.random.key(0))
params, static = eqx.partition(model, eqx.is_inexact_array)


def apply(params, inputs):
    """Equinox models take one row, and optscape passes all of them."""
    return jax.vmap(eqx.combine(params, static))(inputs)
