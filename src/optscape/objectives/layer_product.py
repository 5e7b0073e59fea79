"""weights @ inputs, with a backward pass that multiplies by a transposed copy of the weights.

Left to transpose them within the product, XLA falls back on a CPU kernel of half the speed. A `custom_vjp` would do
the same, but would rule out forward-mode derivatives, and a `custom_jvp` slows Hessian-vector products. The primitive
has only the rules that our own loops need, so the public `MLP` does not use it.
"""

import jax
import jax.numpy as jnp
from jax.core import ShapedArray
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from optscape.arrays import Array

_PRODUCT = Primitive("layer_product")


def layer_product(weights: Array, inputs: Array) -> Array:
    kind = jnp.result_type(weights, inputs)
    return _PRODUCT.bind(jnp.asarray(weights, kind), jnp.asarray(inputs, kind))


_PRODUCT.def_impl(jnp.matmul)
_PRODUCT.def_abstract_eval(lambda w, x: ShapedArray(jax.eval_shape(jnp.matmul, w, x).shape, w.dtype))
mlir.register_lowering(_PRODUCT, mlir.lower_fun(jnp.matmul, multiple_results=False))
batching.primitive_batchers[_PRODUCT] = lambda operands, axes: (jax.vmap(jnp.matmul, tuple(axes))(*operands), 0)
ad.defbilinear(
    _PRODUCT,
    lambda back, weights, inputs: back @ inputs.T,
    lambda back, weights, inputs: layer_product(jax.lax.optimization_barrier(weights.T), back),
)
