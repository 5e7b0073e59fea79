"""Run a method so that the points that it visits count toward the constants."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree
from jax.tree_util import Partial

from optscape.arrays import Array, Floats, Tree
from optscape.geometry.constants import Survey
from optscape.geometry.field import EPS, length
from optscape.geometry.scores import SCORES, chord_scores, norm, ratio_scores
from optscape.methods.momentum import Coefficients, FixedMomentum, GradientDescent, Method, State
from optscape.methods.noise import GaussianNoise
from optscape.methods.optimisers import Optimiser
from optscape.methods.path import Curve, Path
from optscape.methods.runner import run
from optscape.objectives.objective import Function, Objective
from optscape.runtime.compiling import compiling_quickly
from optscape.theory.guarantees import NO_NOISE

MOST_KEPT_NUMBERS = 10**7
"""Up to so many steps × dimensions, a run without noise hands over its whole path."""
NEGLIGIBLE = 1e-300
"""A noise that changes no digit of a gradient."""
End = tuple[Array, Array, Array]
"""A point, with f and its gradient there."""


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

    @compiling_quickly()
    def run(
        self, method: Method | Optimiser, start: Tree, noise: GaussianNoise, also: Partial | None = None
    ) -> tuple[Path, bool]:
        """The path, with what `also` observes, and whether any run left the region."""
        # Compiling takes longer than running. Written like this, all methods and both noises share their code.
        if isinstance(method, GradientDescent):
            method = FixedMomentum(method.step_size, 0.0)
        both = GaussianNoise(noise.additive or NEGLIGIBLE, noise.multiplicative or NEGLIGIBLE)
        ensemble: dict[str, Any] = {} if noise == NO_NOISE else {"noise": both, "runs": self.runs, "seed": self.seed}
        again = partial(run, self._objective, method, start, warn=False, **ensemble)
        field, limits = self.survey.field, self._limits()
        whole = not ensemble and self.steps * field.size <= MOST_KEPT_NUMBERS
        observe = Partial(_observe, Partial(_ends) if whole else Partial(_watch, field.function, limits), also)
        path = again(steps=self.steps, observe=observe)
        path = replace(path, observed=_unpacked(path.observed, field.size if whole else 1))
        seen = {name: curve.mean[:-1] for name, curve in path.observed.items()}
        if whole:
            seen |= _screen(limits, *((seen[side], *field.evaluate(seen[side])) for side in ("before", "after")))
            self.survey.evidence.admit(seen["before"], seen["after"])
        if len(steps := np.flatnonzero(np.isfinite(seen["suspect"]) & (seen["suspect"] > 0))):
            steps = steps[np.unique(np.linspace(0, len(steps) - 1, max(2000 // self.runs, 2)).astype(int))]
            if whole:
                self.survey.scan(seen["before"][steps], seen["after"][steps], 4)
            else:
                self._fetch(partial(again, steps=int(steps[-1]) + 1), observe, steps.tolist())
        return path, bool(seen["outside"].any())

    def _fetch(self, again: partial[Path], observe: Partial, steps: list[int]) -> None:
        before = again(keep=steps, at_lookahead=True).kept
        after = again(keep=[step + 1 for step in steps], observe=observe).kept  # That loop is compiled already.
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
        return Objective.of_self_contained(Partial(_on_trees, self.survey.field.function))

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
            float(survey.region.radius * (1 + 1e-9) + 4 * EPS * length(minimisers.centre)),
            float(survey.region.level * (1 + 1e-9)),
            float(survey.evidence.closest),
            survey.smoothness,
            scores - 1e-6 * np.abs(scores),
        )


def _on_trees(function: Function, point: Tree) -> Array:
    return function(ravel_pytree(point)[0])


def _ends(now: State, then: State) -> dict[str, Array]:
    """The point at which a step takes its gradient, and the iterate that it arrives at."""
    return {"before": ravel_pytree(now.lookahead)[0], "after": ravel_pytree(then.point)[0]}


def _screen(limits: _Limits, before: End, after: End) -> dict[str, Array]:
    """Whether steps leave the region, or contradict a constant. In NumPy or JAX."""
    least, tangents = dict(zip(SCORES, limits.scores, strict=True)), limits.tangents
    outside, suspect, both_count, blur = False, False, True, 0.0
    for point, value, gradient in (before, after):
        gap, from_centre = value - limits.minimum, point - limits.centre
        offset = from_centre - from_centre @ tangents.T @ tangents if len(tangents) else from_centre
        inside = (norm(from_centre) <= limits.radius) & (gap <= limits.level)
        counts = inside & (norm(offset) >= limits.closest)
        for name, score in ratio_scores(gap, limits.noise, gradient, offset, from_centre).items():
            suspect |= counts & (score < least[name])
        outside, both_count = outside | ~inside, both_count & counts
        blur += 1e3 * EPS * (limits.smoothness * norm(point) + norm(gradient))
    for name, score in chord_scores(after[0] - before[0], after[2] - before[2], blur).items():
        suspect |= both_count & (score < least[name])
    return {"outside": 1.0 * outside, "suspect": 1.0 * suspect}


def _watch(function: Function, limits: _Limits, now: State, then: State) -> dict[str, Array]:
    # Taken one at a time, the ends share their values of f with the step itself and with `also`.
    return _screen(limits, *((point, *jax.value_and_grad(function)(point)) for point in _ends(now, then).values()))


@jax.jit  # Each run traces its observer afresh, which is quick for a single call.
def _observe(look: Partial, also: Partial | None, now: State, then: State, coefficients: Coefficients) -> Tree:
    """All in one array, under the tuple of their names, since compiling takes as long for each array of a record."""
    seen = look(now, then) | ({} if also is None else also(now, then, coefficients))
    return {tuple(seen): jnp.hstack(list(seen.values()))}


def _unpacked(observed: dict[Any, Curve], size: int) -> dict[str, Curve]:
    """From the array of `_observe`, whose first two entries have `size` numbers each."""
    ((names, (mean, error)),) = observed.items()
    places: list[slice | int] = [slice(size), slice(size, 2 * size)] if "before" in names else [0, 1]
    places += range(2 * size, mean.shape[1])
    return {name: Curve(mean[:, place], error[:, place]) for name, place in zip(names, places, strict=True)}
