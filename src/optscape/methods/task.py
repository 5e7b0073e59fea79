"""What a budgeted run minimises: a loss with its data, its starts, its noise and its precision."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import repeat

import jax
import jax.numpy as jnp
import numpy as np

from optscape.arrays import Array, Tree
from optscape.methods.chunks import padded
from optscape.methods.noise import Noise
from optscape.methods.row_noise import MiniBatches
from optscape.objectives.objective import Function
from optscape.objectives.snapshots import snapshot
from optscape.runtime.compiling import tuned_jit
from optscape.runtime.precision import double_precision

CHUNK_STEPS, CHUNK_NUMBERS = 4096, 2**22
"""The most steps in one compiled call, and the most numbers that they may update or draw."""


@dataclass(frozen=True)
class Task:
    """``function(data, point)`` is the loss, and ``function(data, point, rows)`` that of a mini-batch."""

    function: Function
    data: Tree
    start: Callable[[int], Tree]
    """From a seed to its first point."""
    noise: Noise | None = None
    precision: str = "float64"
    rows: int = 1
    """How many rows of the data a step reads."""
    is_dense_product: bool = False
    """Whether it multiplies them by one vector, so that several vectors cost little more."""

    @contextmanager
    def computing(self) -> Iterator[None]:
        """In single precision JAX is as users have it by default, so that their constants do not widen the sums."""
        with double_precision(), jax.enable_x64(self.precision == "float64"):
            yield

    def placed(self, tree: Tree) -> Tree:
        with self.computing():
            return jax.device_put(tree)

    @cached_property
    def arrays(self) -> Tree:
        return self.placed(self.data)

    def first_point(self, seed: int) -> Tree:
        return jax.tree.map(lambda leaf: np.asarray(leaf, self.precision), self.start(seed))

    @cached_property
    def size(self) -> int:
        return sum(leaf.size for leaf in jax.tree.leaves(self.first_point(0)))

    def measure(self, function: Function, arrays: Tree) -> Callable[[Tree], Array]:
        """``function(arrays, point)``, compiled. It is NaN at a point that has overflowed."""
        with self.computing():
            kept = snapshot(function, arrays, self.first_point(0))

        def measured(point: Tree) -> Array:
            if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(point)):
                return np.nan
            with self.computing():
                return np.asarray(_call(kept, arrays, point), float)[()]

        return measured

    @cached_property
    def value(self) -> Callable[[Tree], Array]:
        return self.measure(self.function, self.arrays)

    def batch(self, data: Tree, draw: Tree) -> Function:
        """The loss that a step sees."""

        def loss(point: Tree) -> Array:
            whole = partial(self.function, data)
            return whole(point) if self.noise is None else self.noise.batch(whole, draw, point)

        return loss

    @cached_property
    def chunk(self) -> int:
        """Few enough steps that a large model can be interrupted, and that their draws take little memory."""
        return int(np.clip(CHUNK_NUMBERS // max(self.size, 16 * self.rows), 4, CHUNK_STEPS))

    def draws(self, seeds: Sequence[int], steps: int) -> Iterator[Tree]:
        """By step and seed, in chunks of one shape. They are what `run` draws from each seed."""
        if (noise := self.noise) is None:
            return repeat(None)
        streams = [noise.draw_inputs(seed, 1) for seed in seeds]

        def draw(first: int) -> Tree:
            draw_inputs = np.stack([take(min(self.chunk, steps - first)) for take in streams], axis=1)
            if isinstance(noise, MiniBatches):  # Its inputs are the rows themselves.
                return padded(draw_inputs[..., 0].astype(np.int32), self.chunk)
            with double_precision():  # Gaussian noise needs integers of 64 bits.
                return jax.device_get(_drawn(noise.draw, padded(draw_inputs, self.chunk), self.size))

        return (self.placed(draw(first)) for first in range(0, steps, self.chunk))


_call = tuned_jit(lambda function, *arguments: function(*arguments))


@partial(jax.jit, static_argnums=2)
def _drawn(draw: Callable[..., Tree], draw_inputs: Array, size: int) -> Tree:
    drawn = jax.vmap(jax.vmap(lambda draw_input: draw(draw_input, size, jnp.arange(1))))(draw_inputs)
    return jax.tree.map(lambda leaf: leaf[..., 0], drawn)
