"""An ensemble's statistics, and its cut into blocks of runs that fit a CPU's cache."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from optscape.arrays import Array

CACHED_NUMBERS = 2**14
"""Runs × dimension × methods in a block. With the velocities and draws that is about half a megabyte."""
FEWEST_RUNS = 40


class Summary(NamedTuple):
    """The mean over runs, and its standard error."""

    mean: Array
    error: Array


def summarise(samples: Array) -> Summary:
    """Over the last axis."""
    runs, mean = samples.shape[-1], jnp.mean(samples, axis=-1)
    spread = jnp.sum(((samples - mean[..., None]) / _size(mean)[..., None]) ** 2, axis=-1)
    return Summary(mean, _size(mean) * jnp.sqrt(spread / (runs * max(runs - 1, 1))))


def pool(blocks: Summary, width: int) -> Summary:
    """The summary of all runs, from those of blocks of `width` runs along the first axis."""
    runs, mean = len(blocks.mean) * width, jnp.mean(blocks.mean, axis=0)
    within, between = (width - 1) * (blocks.error / _size(mean)) ** 2, ((blocks.mean - mean) / _size(mean)) ** 2
    return Summary(mean, _size(mean) * jnp.sqrt(width * jnp.sum(within + between, axis=0) / (runs * (runs - 1))))


def block_width(runs: int, size: int) -> int:
    """A divisor of `runs`, for `size` numbers a run. A GPU takes all runs at once."""
    device = jax.config.values["jax_default_device"] or jax.devices()[0]
    if getattr(device, "platform", device) != "cpu":
        return runs
    widest = max(CACHED_NUMBERS // size, 2 * FEWEST_RUNS)
    widths = range(widest, max(widest // 8, FEWEST_RUNS) - 1, -1)
    return next((width for width in widths if runs % width == 0), runs)


def _size(mean: Array) -> Array:
    """Dividing by it keeps the squares of huge or tiny values in range."""
    return jnp.where(mean == 0, 1.0, jnp.abs(mean))
