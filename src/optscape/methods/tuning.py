"""Choose a method's settings: try given grids whole, and search for step sizes on a logarithmic lattice."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from numbers import Real
from typing import Any

import numpy as np

from optscape.arrays import Floats

AUTO = "auto"
DECADE = 8
"""Places of the lattice from one power of ten to the next."""
FIRST_DECADES, LIMITS = range(-6, 2), (-24, 12)
"""The powers of ten that are tried first, and those between which the search stays."""

Grids = Mapping[str, Sequence[Any] | str]
"""For each setting its values, or `AUTO`."""
Place = tuple[tuple[int, ...], tuple[int, ...]]
"""An index into each given grid, and a place on the lattice for each `AUTO` setting."""


@dataclass(frozen=True)
class Tuning:
    """All `candidates` with their `scores`, and the `best`. `edges` names the settings that are best at an end."""

    candidates: list[dict[str, Any]]
    scores: Floats
    best: int
    edges: list[str]


def lattice(place: int) -> float:
    """To two digits, so that what is printed is what was run.

    >>> [lattice(place) for place in (-8, -4, -1, 0)]
    [0.1, 0.32, 0.75, 1.0]
    """
    return float(f"{10 ** (place / DECADE):.2g}")


def first_candidates(grids: Grids) -> list[dict[str, Any]]:
    """Each combination of the given grids, with the smallest value that the search starts from."""
    axes = {name: [lattice(DECADE * FIRST_DECADES[0])] if grid == AUTO else grid for name, grid in grids.items()}
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def tune(score: Callable[[list[dict[str, Any]]], Floats], grids: Grids, trials: int, resolution: float = 0.0) -> Tuning:
    """Find the candidate of least score. With an `AUTO` setting it tries `trials`, or more to leave an edge.

    A score that is infinite or NaN is a failure. Of scores within a share `resolution` of the least, the middle wins.

    >>> found = tune(lambda tried: np.array([abs(np.log(each["rate"] / 400)) for each in tried]), {"rate": AUTO}, 20)
    >>> found.candidates[found.best], len(found.candidates), found.edges
    ({'rate': 420.0}, 20, [])
    """
    search = _Search(score, grids, resolution)
    combinations = list(product(*(range(len(grid)) for grid in search.given.values())))
    if not search.free:
        search.attempt([(combination, ()) for combination in combinations])
    else:
        middle = combinations.pop(len(combinations) // 2)
        for axis in range(len(search.free)):
            centre = search.best(middle)[1] if axis else (-2 * DECADE,) * len(search.free)
            search.attempt([(middle, _moved(centre, axis, DECADE * decade)) for decade in FIRST_DECADES])
        search.extend(middle)
        for combination in combinations:
            centre = search.best(middle)[1]
            search.attempt([(combination, _moved(centre, 0, centre[0] + step * DECADE)) for step in (-1, 0, 1)])
            search.extend(combination)
        # Even a search that has spent its trials on finding the range gets one closer look.
        sides = 2 * len(search.free)
        most = max(trials, len(search.scores) + sides)
        while closer := list(islice(search.closer(), min(sides, max(most - len(search.scores), 0)))):
            search.attempt(closer)
            search.extend(search.best()[0])
    places, best = sorted(search.scores), search.best()
    scores = np.array([search.scores[place] for place in places])
    return Tuning([search.settings(place) for place in places], scores, places.index(best), search.edges(best))


@dataclass
class _Search:
    score: Callable[[list[dict[str, Any]]], Floats]
    grids: Grids
    resolution: float
    scores: dict[Place, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.given = {name: grid for name, grid in self.grids.items() if grid != AUTO}
        self.free = [name for name in self.grids if name not in self.given]

    def settings(self, place: Place) -> dict[str, Any]:
        values = {name: grid[index] for (name, grid), index in zip(self.given.items(), place[0], strict=True)}
        values |= dict(zip(self.free, map(lattice, place[1]), strict=True))
        return {name: values[name] for name in self.grids}

    def attempt(self, places: list[Place]) -> bool:
        """Whether any of them was new."""
        if places := [place for place in dict.fromkeys(places) if place not in self.scores and _allowed(place)]:
            self.scores.update(zip(places, self.score([self.settings(place) for place in places]), strict=True))
        return bool(places)

    def best(self, combination: tuple[int, ...] | None = None) -> Place:
        """Where all have failed it is the smallest, so that the search goes on downwards."""
        places = sorted(place for place in self.scores if combination in (None, place[0]))
        if not (working := [place for place in places if np.isfinite(self.scores[place])]):
            return places[0]
        least = min(self.scores[place] for place in working)
        tied = [place for place in working if self.scores[place] <= least + self.resolution * abs(least)]
        # Steps too short to change anything tie as well, so a tie that reaches the largest value leads on upwards.
        return tied[-1] if self.free and tied == places else tied[len(tied) // 2]

    def extend(self, combination: tuple[int, ...]) -> None:
        """Add decades while this combination's best lies at an edge."""
        while True:
            point = self.best(combination)[1]
            beyond = [
                (combination, _moved(point, axis, point[axis] + side * DECADE * step))
                for axis, side in self._open_sides((combination, point))
                for step in (1, 2)
            ]
            if not self.attempt(beyond):
                return

    def closer(self) -> Iterator[Place]:
        """Untried places halfway to the neighbours of the best, then to those of the second best, and so on."""
        seen = set(self.scores)
        for combination, point in sorted(
            sorted(self.scores), key=lambda place: np.nan_to_num(self.scores[place], nan=np.inf)
        ):
            if not np.isfinite(self.scores[combination, point]):
                return
            for axis, side in product(range(len(point)), (-1, 1)):
                line = (side * (other[axis] - point[axis]) for given, other in self.scores if given == combination)
                gap = min((distance for distance in line if distance > 0), default=2 * DECADE)
                place = combination, _moved(point, axis, point[axis] + side * (gap // 2))
                if place not in seen and _allowed(place):
                    seen.add(place)
                    yield place

    def edges(self, best: Place) -> list[str]:
        """0 is no edge, since it turns a feature off. Nor is a value whose neighbours do as well."""
        if not np.isfinite(self.scores[best]):
            return []
        edges = {self.free[axis] for axis, _ in self._open_sides(best)}
        for axis, (name, grid) in enumerate(self.given.items()):
            value, slack = grid[best[0][axis]], self.resolution * abs(self.scores[best])
            is_scale = len(grid) > 1 and all(isinstance(each, Real) and not isinstance(each, bool) for each in grid)
            others = (score for place, score in self.scores.items() if place[0][axis] != best[0][axis])
            if is_scale and value and value in (min(grid), max(grid)):
                edges |= set() if any(score <= self.scores[best] + slack for score in others) else {name}
        return [name for name in self.grids if name in edges]

    def _open_sides(self, place: Place) -> Iterator[tuple[int, int]]:
        points = [point for combination, point in self.scores if combination == place[0]]
        for axis, side in product(range(len(self.free)), (-1, 1)):
            if all(side * (other[axis] - place[1][axis]) <= 0 for other in points):
                yield axis, side


def _moved(point: tuple[int, ...], axis: int, place: int) -> tuple[int, ...]:
    return *point[:axis], place, *point[axis + 1 :]


def _allowed(place: Place) -> bool:
    return all(DECADE * LIMITS[0] <= each <= DECADE * LIMITS[1] for each in place[1])
