"""The mean over batches, written once. A subclass has its library compute one batch."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np

from optscape.arrays import Array, Floats, Integers, Tree
from optscape.objectives.batched.batches import Batch, Batches
from optscape.objectives.batched.criteria import Criterion
from optscape.objectives.landscape import Landscape, Names
from optscape.objectives.vectors import inner
from optscape.runtime.progress import track

Product = Callable[[Array], Array]


@dataclass(frozen=True)
class Terms:
    """The loss is Σ total / `count` + `weight_decay`·‖w‖²/2. Between products, `memory` bytes of graphs are kept."""

    batches: Batches
    criterion: Criterion
    count: float
    weight_decay: float
    memory: float

    @property
    def name(self) -> str:
        return self.criterion.name + f", with weight decay {self.weight_decay:g}" * bool(self.weight_decay)


class Engine(Landscape):
    """`fixed` names the arrays that are no parameters. The methods for one batch run inside `at`."""

    terms: Terms
    fixed: list[str]

    @abstractmethod
    def at(self, point: Floats) -> AbstractContextManager[None]: ...

    @abstractmethod
    def outputs(self, batch: Batch) -> Tree: ...

    @abstractmethod
    def total(self, batch: Batch) -> float: ...

    @abstractmethod
    def total_and_gradient(self, batch: Batch) -> tuple[float, Array]: ...

    @abstractmethod
    def linearise(self, batch: Batch, names: Names) -> tuple[Product, int]:
        """The product with the Hessian of the batch's total, and the bytes that it holds on to."""

    @abstractmethod
    def put(self, block: Floats, names: Names) -> Array:
        """A vector as `linearise` takes it, on the model's device."""

    @abstractmethod
    def get(self, vector: Array, names: Names) -> Floats:
        """The reverse of `put`. The caller may change the result."""

    def value(self, point: Floats) -> float:
        with self.at(point):
            return sum(map(self.total, self.terms.batches)) / self.terms.count + self._decay(point)

    def _decay(self, point: Floats) -> float:
        return self.terms.weight_decay and self.terms.weight_decay * float(inner(point, point)) / 2

    def values(self, basis: Floats, coordinates: Floats) -> Floats:
        steps = list(coordinates.astype(self.point.dtype))
        with np.errstate(all="ignore"):
            return np.array([self.value(self.point + step @ basis) for step in track(steps, "Slice")])

    def value_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        point, value, gradient = point if point is self.point else point.astype(self.point.dtype), 0.0, 0
        with self.at(point):
            for total, slope in map(self.total_and_gradient, self.terms.batches):
                value += total
                gradient += slope
            mean = self.get(gradient, None) / self.terms.count
        return value / self.terms.count + self._decay(point), mean + self.terms.weight_decay * point

    def row_gradients(self, chosen: Integers) -> Iterator[Floats]:
        """For each of these rows, in ascending order, the gradient of a batch that holds it alone."""
        first, scale = 0, self.terms.batches.rows / self.terms.count
        decay = self.terms.weight_decay * self.point
        for batch in self.terms.batches:
            for row in chosen[slice(*np.searchsorted(chosen, [first, first + batch.rows]))]:
                with self.at(self.point):
                    gradient = self.get(self.total_and_gradient(batch.take([int(row) - first]))[1], None)
                yield scale * gradient + decay
            first += batch.rows

    def hessian(self, names: Names) -> Callable[[Floats], Floats]:
        """The gradient's graph makes a product much cheaper. Where it is not kept, all rows share its making."""
        kept: list[Product] = []
        room, complete = self.terms.memory, False

        def linearised() -> Iterator[Product]:
            nonlocal room, complete
            yield from kept
            place = -1
            for place, batch in enumerate(() if complete else self.terms.batches):
                if place >= len(kept):
                    product, size = self.linearise(batch, names)
                    if place == len(kept) and (size <= room or len(self.terms.batches) == 1):
                        kept.append(product)
                        room -= size
                    yield product
                    del product
            complete = place < len(kept)

        def multiply(rows: Floats) -> Floats:
            with self.at(self.point):
                vectors, sums = [self.put(row, names) for row in rows], [None] * len(rows)
                for product in linearised():
                    for place, vector in enumerate(vectors):
                        if sums[place] is None:
                            sums[place] = product(vector)
                        else:
                            sums[place] += product(vector)
                    del product  # Or two graphs would be held while the next is made.
                blocks = [self.get(total, names) for total in sums]
            products = blocks[0][None] if len(blocks) == 1 else np.array(blocks)
            products /= self.terms.count
            if self.terms.weight_decay:
                products += self.terms.weight_decay * rows
            return products

        return multiply
