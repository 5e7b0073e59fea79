"""From weights w to a locally nearest zero of the residuals r, along the minima of ‖z − w‖² + ‖r(z)‖²/τ as τ falls.

Each such minimum is the nearest point of a `FitSurface`, and so is the goal, where τ = 0. Two moves therefore serve
throughout: Gauss–Newton steps that land on a surface, and trust-region Newton steps that slide along it.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.linalg import norm

from optscape.arrays import Floats
from optscape.geometry.field import EPS
from optscape.geometry.fit_surface import FitSurface
from optscape.geometry.residuals import Residuals
from optscape.runtime.progress import track

FITTED = 1e-25
"""A loss below this counts as 0, unless the targets or the weights are far from the size 1."""
NORMAL = 1e-6
"""The share of the offset that may lie along the manifold."""
ROUGHLY_NORMAL = 0.3
"""The same on the way there, while τ > 0."""
RESOLVED = 1e-12
"""Eigenvalues of JJᵀ below this share of its trace are too near its rounding to tell normals from tangents."""
LEVEL = 1e-3
"""Along the manifold, a curvature of ‖z − w‖²/2 above minus this counts as not negative. On a plane it is 1."""
PATIENCE = 25
"""So many steps must halve τ or the distance. At τ = 0 they must halve the tangent share or gain 0.1% in distance."""
MOST_PRODUCTS = 200
TRIES = 8


class Landing(NamedTuple):
    offset: Floats
    values: Floats
    arrived: bool


class Continuation:
    """After `run`, `surface` is linearised where the search ended, and `share` of its offset lies along it."""

    def __init__(self, residuals: Residuals, start: Floats, known: Floats | None = None) -> None:
        """If the offset to some minimiser is `known`, the search begins there."""
        self._residuals, self._start = residuals, start
        self.rounding = float(4 * EPS * norm(start))
        self.steps, self.share = 0, 1.0
        self._radius, self._cut = np.inf, 0.1
        offset = 0 * start if known is None else known
        values, jacobian = residuals(start + offset), residuals.jacobian(start + offset)
        self.surface = FitSurface(
            np.r_[offset, np.zeros(len(values))], np.inf if known is None else 0, values, jacobian
        )
        self._first_loss, self._first_trace = self.surface.loss, jacobian.gram.trace()

    @property
    def offset(self) -> Floats:
        return self.surface.weights_of(self.surface.offset)

    @np.errstate(all="ignore")  # Trial steps may overflow; they are rejected.
    def run(self, most_steps: int) -> str | None:
        """Why no minimiser was found, if none was."""
        record, deadline = np.full(3, np.inf), PATIENCE
        for self.steps in track(range(1, most_steps + 1), "Searching for the nearest minimiser"):
            before = self.surface
            if not np.isfinite(before.loss + before.jacobian.gram.trace()):
                return f"the loss or its Jacobian is not finite at step {self.steps}"
            if self._step():
                return None
            now = np.array([before.softness, self.share, norm(before.offset)])
            if (now < record * ([0.5, 0, 0.5] if before.softness else [0.5, 0.5, 0.999])).any():
                record, deadline = now, self.steps + PATIENCE
            if self.surface is before or self.steps >= deadline:
                return f"the Gauss–Newton search stalled at step {self.steps}: {self._obstacle(stalled=True)}"
        return f"the Gauss–Newton search used up its {most_steps} steps: {self._obstacle(stalled=False)}"

    def _step(self) -> bool:
        """Move if a move helps. True if the point has passed every test."""
        surface, distance = self.surface, norm(self.surface.offset)
        if surface.softness == np.inf:
            self._harden()
            return False
        tangent, amounts = surface.split(surface.offset)
        tangent, rest = surface.split(tangent)  # JJᵀ has J's condition number squared, so one pass may not do.
        amounts += rest
        self.share = float(norm(tangent) / (distance or 1.0))
        if surface.softness:
            moves: list[Callable[[], bool]] = [self._harden, partial(self._approach, tangent, amounts)]
            any(move() for move in (moves if self.share <= ROUGHLY_NORMAL else reversed(moves)))
        elif norm(tangent) > NORMAL * distance + self.rounding:
            self._approach(tangent, amounts)
        elif surface.loss > self._fitted():
            self._move(surface, self._land(surface, surface.offset, precision=0.0))
        elif (escape := self._way_off_saddle(amounts)) is not None:
            self._slide(escape, 0.0, float(escape @ self._curvature(amounts, escape)), amounts)
        else:
            return True
        return False

    def _obstacle(self, stalled: bool) -> str:
        surface = self.surface
        eigenvalues = np.linalg.eigvalsh(surface.jacobian.gram)
        rank, targets = np.sum(eigenvalues > RESOLVED * eigenvalues.sum()), len(eigenvalues)
        cause = ", which a kink such as ReLU's can cause" if stalled else ""
        if rank < targets:
            cause = f", and the Jacobian's numerical rank is {rank} for {targets} targets"
        if not surface.softness and self.share > NORMAL:
            return f"{self.share:.1e} of the offset still lies along the minimisers{cause}"
        if surface.loss > self._fitted():
            return f"the loss is still {surface.loss:.1e}{cause}"
        return "the point fits, but a minimiser beside it may be nearer"

    def _fitted(self) -> float:
        """The loss that counts as 0: less for tiny targets, and more where rounding in targets or weights needs it."""
        return max(FITTED * min(1.0, 1e4 * (self._residuals.target_square or self._first_loss)), self._rounding_loss())

    def _rounding_loss(self) -> float:
        from_weights = (self.rounding / 4) ** 2 * self.surface.jacobian.gram.trace()
        return max(1e-30 * self._residuals.target_square, float(from_weights))

    def _land(self, surface: FitSurface, offset: Floats, precision: float, moved: float = 0.0) -> Landing:
        """Gauss–Newton steps with one Jacobian, until the next is `precision` times the first or the length `moved`.

        They must shrink briskly. That keeps to where the linearisation holds, and so to the same sheet of the surface.
        """
        best, last = Landing(surface.offset, surface.values, False), np.inf
        for _ in range(30):
            values = self._residuals(self._start + surface.weights_of(offset))
            misfit = surface.misfit(offset, values)
            amounts = surface.solve(misfit)
            length = abs(float(misfit @ amounts)) ** 0.5
            if not length < 0.7 * last:
                break
            if length <= precision * moved:
                return Landing(offset, values, True)
            best = Landing(offset, values, float(misfit @ misfit) / 2 <= self._fitted())
            offset, last, moved = offset - surface.normal(amounts), length, max(moved, length)
        return best

    def _move(self, surface: FitSurface, landing: Landing) -> bool:
        """Linearise at the landing, unless nothing would change."""
        if surface is self.surface and np.array_equal(landing.offset, surface.offset):
            return False
        jacobian = self._residuals.jacobian(self._start + surface.weights_of(landing.offset))
        self.surface = FitSurface(landing.offset, surface.softness, landing.values, jacobian)
        return True

    def _harden(self) -> bool:
        """Land on the minimisers if they are in reach, and otherwise on a surface with as small a τ as is."""

        def reaches(softness: float, precision: float) -> bool:
            surface = self.surface.with_softness(softness)
            landing = self._land(surface, surface.offset, precision)
            return landing.arrived and self._move(surface, landing)

        softness, trace = self.surface.softness, self.surface.jacobian.gram.trace()
        if reaches(0.0, 0.01):
            return True
        if softness == np.inf:
            return any(reaches(trace * 30.0**power, 0.05) for power in range(40 if trace else 0))
        # Where the Jacobian fades but the loss does not, as when units saturate, its first size sets the scale.
        least = RESOLVED * max(trace, self._first_trace * self.surface.loss / self._first_loss)
        for attempt in range(TRIES if softness > least else 0):
            if reaches(max(softness * self._cut, least / 2), 0.05):
                self._cut **= 1 if attempt else 1.5
                return True
            self._cut **= 0.5
        self._cut = 0.1
        return False

    def _curvature(self, amounts: Floats, tangent: Floats) -> Floats:
        """The Hessian of half the squared distance along the surface, times a tangent."""
        bend = self._residuals.bend(self._start + self.offset, amounts, self.surface.weights_of(tangent))
        return self.surface.split(tangent - np.r_[np.nan_to_num(bend), np.zeros(len(amounts))])[0]

    def _approach(self, tangent: Floats, amounts: Floats) -> bool:
        self._radius = min(self._radius, float(norm(self.surface.offset)) / 2)
        tolerance = max(min(0.3, self.share**0.5), 0.3 * NORMAL / self.share)
        step, bend = _newton_step(partial(self._curvature, amounts), tangent, self._radius, tolerance)
        return self._slide(step, float(-tangent @ step), bend, amounts)

    def _slide(self, step: Floats, slope: float, bend: float, amounts: Floats) -> bool:
        """Take as much of a tangent step as brings the point nearer by a fair part of what was expected."""
        surface = self.surface
        before = surface.misfit(surface.offset, surface.values)
        noise = 4 * norm(amounts) * self._rounding_loss() ** 0.5
        for part in 0.5 ** np.arange(TRIES):
            length, expected = float(part * norm(step)), part * slope - part**2 * bend / 2
            landing = self._land(surface, surface.offset + part * step, 0.003, length)
            move = landing.offset - surface.offset
            # The multipliers' term accounts for what is left of the misfit at both ends.
            gain = amounts @ (surface.misfit(*landing[:2]) - before) - move @ (surface.offset + move / 2)
            if landing.arrived and gain + noise > 0.1 * expected:
                if part < 1:
                    self._radius = length
                elif gain > expected / 2:
                    self._radius = max(self._radius, 2 * length)
                return self._move(surface, landing)
        return False

    def _way_off_saddle(self, amounts: Floats) -> Floats | None:
        """A tangent step along which the distance bends down, if there is one.

        Conjugate gradients cannot shrink a residual's part along a negative eigenvector without meeting negative
        curvature. So once they have solved for a random vector to well below its typical entry, one is unlikely.
        """
        surface = self.surface
        draw = np.r_[np.random.default_rng(0).standard_normal(len(self._start)), np.zeros(len(amounts))]
        draw = surface.split(surface.split(draw)[0])[0]
        if norm(draw) < 1e-3:  # The minimiser is isolated.
            return None
        step, bend = _newton_step(
            lambda way: self._curvature(amounts, way) + LEVEL * way, draw, 1e6 * float(norm(draw)), 1e-3 / norm(draw)
        )
        return None if bend > 0 else np.asarray(step / norm(step) * norm(surface.offset) / 2)


def _newton_step(
    curvature: Callable[[Floats], Floats], gradient: Floats, radius: float, tolerance: float
) -> tuple[Floats, float]:
    """Steihaug's conjugate gradients, which stop at the radius. It returns the step p and pᵀ·curvature(p)."""
    step, residual, way, total = 0 * gradient, -gradient, -gradient, 0.0
    for _ in range(MOST_PRODUCTS):
        product = curvature(way)
        slope, bend = float(residual @ residual), float(way @ product)
        lean, room = step @ way, radius**2 - step @ step
        edge = float(room / (lean + (lean**2 + room * (way @ way)) ** 0.5))
        amount = slope / bend if slope < edge * bend else edge
        step, residual, total = step + amount * way, residual - amount * product, total + amount**2 * bend
        if amount == edge or norm(residual) <= tolerance * norm(gradient):
            break
        way = residual + (residual @ residual) / slope * way
    return step, total
