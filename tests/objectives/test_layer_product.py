import jax
import jax.numpy as jnp
import numpy as np
import pytest

from optscape.objectives.layer_product import layer_product

TRANSFORMS = {
    "forward": lambda f: jax.jacfwd(f, (0, 1)),
    "reverse": lambda f: jax.grad(f, (0, 1)),
    "forward over reverse": lambda f: jax.hessian(f, (0, 1)),
    "reverse over reverse": lambda f: jax.jacrev(jax.grad(f, (0, 1)), (0, 1)),
    "batched": lambda f: lambda w, x: jax.grad(lambda w: jax.vmap(f, (2, None))(jnp.stack([w, w**2], 2), x).sum())(w),
}


@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
def test_it_differentiates_as_matmul_does(transform):
    rng = np.random.default_rng(0)
    operands = rng.normal(size=(3, 2)), rng.normal(size=(2, 4))
    ours, plain = (
        jax.tree.leaves(jax.jit(transform(lambda w, x, product=product: jnp.sin(product(w, x)).sum()))(*operands))
        for product in (layer_product, jnp.matmul)
    )
    for left, right in zip(ours, plain, strict=True):
        assert np.asarray(left) == pytest.approx(np.asarray(right), abs=1e-13)
