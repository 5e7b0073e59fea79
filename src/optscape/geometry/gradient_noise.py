"""The noise of real mini-batch gradients, and its fit to the Nesterov paper's equation (9)."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linprog

from optscape.errors import InputError, first_line, require_count
from optscape.intervals import mean_interval
from optscape.objectives.batched.engine import Engine
from optscape.objectives.vectors import inner, norm
from optscape.runtime.progress import track
from optscape.runtime.threads import one_blas_thread


@dataclass(frozen=True)
class GradientNoise:
    """`variance` is E‖g − ∇f‖², where g is the gradient of `batch_size` rows that are drawn independently.

    It comes from the gradients of `rows` single rows. If those are all the rows it is exact, and equals `low` and
    `high`. Otherwise these are the ends of its 95% interval. `gradient_norm` is ‖∇f‖, and `loss` names f.
    """

    variance: float
    low: float
    high: float
    gradient_norm: float
    batch_size: int
    rows: int
    loss: str


@one_blas_thread()
def gradient_noise(loss: Any, batch_size: int = 1, *, rows: int = 10_000, seed: int = 0) -> GradientNoise:
    """How far a mini-batch's gradient lies from the full gradient, at the loss's weights.

    Args:
        loss: A `NetworkLoss`.
        batch_size: The rows in a mini-batch. It has nothing to do with the batches in which the loss holds its data.
        rows: The most rows to measure. Of more data, so many are drawn at random.
        seed: Of that draw.

    >>> from optscape.objectives.batched.network_loss import NetworkLoss
    >>> loss = NetworkLoss(lambda w, x: x * w, "squared", (np.ones(2), np.array([-3.0, 3.0])), weights=np.ones(1))
    >>> gradient_noise(loss, batch_size=2).variance
    4.5
    """
    require_count(batch_size=batch_size)
    require_count(2, rows=rows)
    require_count(0, seed=seed)
    if not isinstance(engine := loss.landscape() if hasattr(loss, "landscape") else None, Engine):
        raise InputError(f"gradient_noise needs a NetworkLoss, which knows its rows, not a {type(loss).__name__}")
    if objection := mixes_rows(engine):
        raise InputError(f"a row has no gradient of its own: {objection}")
    gradient, count = engine.value_and_gradient(engine.point)[1], engine.terms.batches.rows
    chosen = (
        np.sort(np.random.default_rng(seed).choice(count, rows, replace=False)) if count > rows else np.arange(count)
    )
    apart = (each - gradient for each in engine.row_gradients(chosen))
    squares = np.array(
        [inner(each, each) for _, each in zip(track(range(len(chosen)), "Gradient noise"), apart, strict=True)]
    )
    mean, _, high = map(float, mean_interval(squares / batch_size))
    half = (high - mean) * (1 - rows / count) ** 0.5 if count > rows else 0.0
    return GradientNoise(
        mean, max(mean - half, 0), mean + half, norm(gradient), batch_size, len(chosen), engine.terms.name
    )


def mixes_rows(engine: Engine) -> str:
    """Why the loss is not a mean over single rows, if the first few show that."""
    batch = next(iter(engine.terms.batches))
    rows = list(range(min(batch.rows, 8)))
    with engine.at(engine.point):
        try:
            together, *apart = (
                engine.get(engine.total_and_gradient(batch.take(some))[1], None)
                for some in (rows, *([row] for row in rows))
            )
        except (RuntimeError, TypeError, ValueError) as error:
            return f"the model or its loss fails on a single row ({first_line(error)})"
    # Where the rows are fitted, their gradients are mostly rounding.
    allowed = 30 * engine.tolerance * sum(map(norm, apart)) + 1e3 * engine.precision * len(rows)
    return (
        "" if norm(together - np.sum(apart, axis=0)) <= allowed else "its loss depends on the other rows of its batch"
    )


class NoiseFit(NamedTuple):
    """The σₐ and σₘ of E‖g − ∇f‖² ≤ σₐ² + σₘ²‖∇f‖²."""

    additive: float
    multiplicative: float


def fit_noise(variances: ArrayLike, gradient_norms: ArrayLike) -> NoiseFit:
    """Of all bounds that hold at every point, the one whose ratio to the variance is least on average.

    Points of one gradient norm cannot tell the two apart, and their noise counts as additive.

    >>> np.round(fit_noise([5.0, 13.0, 85.0], [1 / 3, 1.0, 3.0]), 9).tolist()
    [2.0, 3.0]
    """
    variance, squares = np.asarray(variances, float), np.asarray(gradient_norms, float) ** 2
    variance, squares = variance[variance > 0], squares[variance > 0]
    if len(set(squares)) < 2:
        return NoiseFit(float(variance.max(initial=0)) ** 0.5, 0.0)
    ratios = np.c_[1 / variance, squares / variance]
    units = ratios.max(axis=0)
    best = linprog((ratios / units).sum(axis=0), -ratios / units, -np.ones(len(ratios)))
    # The solver drops entries below 1e-9, and keeps its constraints only to a tolerance.
    sigmas = np.maximum(best.x, 0) / units if best.success else np.array([0, 1]) if squares.all() else np.array([1, 0])
    return NoiseFit(*map(float, np.sqrt(sigmas / (ratios @ sigmas).min())))
