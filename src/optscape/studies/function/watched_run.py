"""Run a method so that the points that it visits count toward the constants."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree
from jax.tree_util import Partial

from optscape.arrays import Array, Floats, Tree
from optscape.geometry.constants import Survey
from optscape.geometry.field import EPS
from optscape.geometry.scores import SCORES, chord_scores, ratio_scores
from optscape.methods.momentum import Coefficients, FixedMomentum, GradientDescent, Method, State
from optscape.methods.noise import GaussianNoise
from optscape.methods.optimisers import Optimiser
from optscape.methods.path import Path
from optscape.methods.runner import run
from optscape.objectives.objective import Function, Objective
from optscape.theory.guarantees import SILENCE

MOST_KEPT_NUMBERS = 10**7
"""Up to so many steps × dimensions, a run without noise hands over its whole path."""
NEGLIGIBLE = 1e-300
"""A noise that changes no digit of a gradient."""


class _Limits(NamedTuple):
    """A region and its constants as compiled code takes them. A score below its entry in `scores` contradicts them."""

    centre: Array
    tangents: Array
    minimum: Array
    noise: Array
    radius: Array
    level: Array
    closest: Array
    smoothness: Array
    scores: Array


@dataclass(frozen=True)
class WatchedRuns:
    """An ensemble has millions of points, so each is screened inside the compiled loop, from gradients alone.

    The steps at which some run contradicts a constant are then run again, to fetch their points for the evidence.
    """

    survey: Survey
    steps: int
    runs: int
    seed: int

    def run(
        self, method: Method | Optimiser, start: Tree, noise: GaussianNoise, also: Partial | None = None
    ) -> tuple[Path, bool]:
        """The path, with what `also` observes, and whether any run left the region."""
        # Compiling takes longer than running. Written like this, all methods and both noises share their code.
        if isinstance(method, GradientDescent):
            method = FixedMomentum(method.step_size, 0.0)
        both = GaussianNoise(noise.additive or NEGLIGIBLE, noise.multiplicative or NEGLIGIBLE)
        ensemble: dict[str, Any] = {} if noise == SILENCE else {"noise": both, "runs": self.runs, "seed": self.seed}
        again = partial(run, self._objective, method, start, self.steps, warn=False, **ensemble)
        whole = not ensemble and self.steps * self.survey.field.size <= MOST_KEPT_NUMBERS
        function, limits = self.survey.field.function, self._limits()
        path = again(observe=Partial(_keep, also) if whole else Partial(_watch, function, limits, also))
        seen = {name: curve.mean[:-1] for name, curve in path.observed.items()}
        if whole:
            ends = [(seen[side], *self.survey.field.evaluate(seen[side])) for side in ("before", "after")]
            seen |= _screen(limits, *(np.stack(pair) for pair in zip(*ends, strict=True)))
            self.survey.evidence.admit(seen["before"], seen["after"])
        if len(steps := np.flatnonzero(np.isfinite(seen["suspect"]) & (seen["suspect"] > 0))):
            steps = steps[np.unique(np.linspace(0, len(steps) - 1, max(2000 // self.runs, 2)).astype(int))]
            if whole:
                self.survey.scan(seen["before"][steps], seen["after"][steps], 4)
            else:
                self._fetch(again, steps.tolist())
        return path, bool(seen["outside"].any())

    def _fetch(self, again: partial[Path], steps: list[int]) -> None:
        before, after = again(keep=steps, at_lookahead=True).kept, again(keep=[step + 1 for step in steps]).kept
        pairs = [(before[step], after[step + 1]) for step in steps if step in before and step + 1 in after]
        if pairs:
            first, last = (np.vstack([self._rows(tree) for tree in side]) for side in zip(*pairs, strict=True))
            self.survey.scan(first, last, 4)

    def _rows(self, points: Tree) -> Floats:
        leaves = jax.tree.leaves(points)
        count = sum(leaf.size for leaf in leaves) // self.survey.field.size
        return np.hstack([leaf.reshape(count, -1) for leaf in leaves])

    @cached_property
    def _objective(self) -> Objective:
        """It takes the point as a vector, or as the user's own pytree."""
        return Objective.of_sealed(Partial(_on_trees, self.survey.field.function))

    def _limits(self) -> _Limits:
        survey, minimisers = self.survey, self.survey.minimisers
        scores = np.r_[-survey.smoothness, survey.scores[1:]]
        if minimisers.curved:  # These need each point's nearest minimiser, which takes a search of its own.
            scores[[SCORES.index("aiming"), SCORES.index("growth")]] = -np.inf
        return _Limits(
            minimisers.centre,
            minimisers.tangents,
            minimisers.value,
            minimisers.noise,
            float(survey.region.radius),
            float(survey.region.level),
            float(survey.evidence.closest),
            survey.smoothness,
            scores - 1e-6 * np.abs(scores),
        )


def _on_trees(function: Function, point: Tree) -> Array:
    return function(ravel_pytree(point)[0])


def _ends(now: State, then: State) -> list[Array]:
    """The point at which a step takes its gradient, and the iterate that it arrives at."""
    return [ravel_pytree(now.lookahead)[0], ravel_pytree(then.point)[0]]


def _screen(limits: _Limits, points: Array, values: Array, gradients: Array) -> dict[str, Array]:
    """Whether steps leave the region, or contradict a constant. In NumPy or JAX, with their two ends on axis 0."""
    numbers = values.__array_namespace__()
    gaps, from_centre = values - limits.minimum, points - limits.centre
    offsets = from_centre - from_centre @ limits.tangents.T @ limits.tangents
    size = partial(numbers.linalg.norm, axis=-1)
    slack = 4 * EPS * size(limits.centre)
    inside = (size(from_centre) <= limits.radius * (1 + 1e-9) + slack) & (gaps <= limits.level * (1 + 1e-9))
    counts = inside & (size(offsets) >= limits.closest)
    blur = 1e3 * EPS * (limits.smoothness * size(points) + size(gradients)).sum(axis=0)
    chord = chord_scores(points[1] - points[0], gradients[1] - gradients[0], blur)
    scores = {name: numbers.where(counts.all(axis=0), score, np.inf) for name, score in chord.items()}
    scores |= ratio_scores(gaps, limits.noise, gradients, offsets, from_centre)
    below = numbers.stack([counts & (scores[name] < limit) for name, limit in zip(SCORES, limits.scores, strict=True)])
    return {"outside": 1.0 - inside.all(axis=0), "suspect": 1.0 * below.any(axis=(0, 1))}


@jax.jit  # Each run traces its observer afresh, which is quick for a single call.
def _watch(
    function: Function, limits: _Limits, also: Partial | None, now: State, then: State, coefficients: Coefficients
) -> dict[str, Array]:
    # Taken one at a time, the ends share their values of f with the step itself and with `also`.
    ends = [(point, *jax.value_and_grad(function)(point)) for point in _ends(now, then)]
    seen = _screen(limits, *(jnp.stack(pair) for pair in zip(*ends, strict=True)))
    return seen if also is None else seen | also(now, then, coefficients)


@jax.jit
def _keep(also: Partial | None, now: State, then: State, coefficients: Coefficients) -> dict[str, Array]:
    seen = dict(zip(("before", "after"), _ends(now, then), strict=True))
    return seen if also is None else seen | also(now, then, coefficients)
