"""Search a family of problems for the one on which a claim is worst."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.optimize import differential_evolution

from optscape.arrays import Floats, Integers, Tree
from optscape.checks.check import ROUNDING, Check
from optscape.errors import InputError, require_count, require_positive
from optscape.families.family import Family
from optscape.methods.momentum import Method
from optscape.methods.optimisers import Optimiser
from optscape.objectives.objective import Objective
from optscape.runtime.precision import double_precision
from optscape.runtime.progress import track
from optscape.theory.claim_ratios import Claim, Ratios, claim_ratios, witness

POPULATION, GENERATIONS, SCOUTS = 128, 80, 8
MOST_STEPS = 5000


@dataclass(frozen=True)
class Refutation:
    """The worst case that was found. `optscape.run(objective, method, start, steps)` runs it again.

    `ratio` is its left/right, at the claim's `entry` of that number, and `numbers` chose it from its family. `outcome`
    is `violated` if the ratio passes 1 by more than rounding. `holds` means only that none of the `problems` that were
    tried violates the claim. `ratios` has the largest ratio that each entry reached on any of them.
    """

    ratio: float
    outcome: Literal["holds", "violated"]
    objective: Objective = field(repr=False)
    start: Tree
    entry: int
    problems: int
    numbers: Floats = field(repr=False)
    ratios: Floats = field(repr=False)

    def as_check(self, what: str) -> Check:
        """For a paper's `check_table`. `what` names the inequality."""
        detail = f"{what}: the largest ratio of left to right on {self.problems:,} problems is {self.ratio:.6g}"
        return Check(self.outcome, detail, self.ratio, 1.0)


def refute(
    claim: Claim,
    method: Method | Optimiser,
    family: Family | Sequence[Family],
    steps: int,
    *,
    seed: int = 0,
    effort: float = 1.0,
) -> Refutation:
    """Look for the problem and start on which a claim about a method's run is worst.

    Args:
        claim: A function from a `Run` to a pair (left, right), which stands for left ≤ right, entry by entry.
        method: Anything that `optscape.run` takes.
        family: The problems to search: a class from `optscape.families`, a `Family` of your own, or a list of those.
        steps: The length of each run.
        seed: Of the search, which is differential evolution.
        effort: A factor on the search's length.

    >>> from optscape import GradientDescent, families
    >>> def claim(run):
    ...     return run.gaps[-1], run.distances[0] ** 2 / (4 * 10 + 2)
    >>> found = refute(claim, GradientDescent(1.0), families.smooth_convex(1.0, dimensions=1), steps=10)
    >>> found.outcome, round(found.ratio, 3)
    ('holds', 1.0)
    """
    return refute_all({"the claim": claim}, method, family, steps, seed=seed, effort=effort)["the claim"]


@double_precision()
def refute_all(
    claims: Mapping[str, Claim],
    method: Method | Optimiser,
    family: Family | Sequence[Family],
    steps: int,
    *,
    seed: int = 0,
    effort: float = 1.0,
) -> dict[str, Refutation]:
    """`refute` for several claims by name. They share one compilation, and each is tried on the others' worst cases."""
    require_count(steps=steps)
    require_count(0, seed=seed)
    require_positive(effort=effort)
    if steps > MOST_STEPS:
        raise InputError(f"steps is {steps}, past the limit of {MOST_STEPS} for a search")
    if not isinstance(claims, Mapping) or not claims or not all(map(callable, claims.values())):
        raise InputError("a claim must be a function of a run, and several claims a dictionary of those by name")
    search = _Search()
    for each in track(_listed(family), "Searching"):
        ratios = claim_ratios(list(claims.values()), method, each, steps, POPULATION)
        search.explore(each, ratios, np.random.default_rng(seed), round(GENERATIONS * effort))
    return {name: search.result(index, name) for index, name in enumerate(claims)}


def _listed(family: Family | Sequence[Family]) -> list[Family]:
    if isinstance(family, Family):
        return [family]
    if not isinstance(family, list | tuple) or not family:
        raise InputError(f"the family must be one such as families.smooth_convex(1.0), not {family!r}")
    return [each for part in family for each in _listed(part)]


class _Search:
    """For each claim by number, it keeps the worst member that it has tried."""

    def __init__(self) -> None:
        self._problems = 0
        self._worst: dict[int, tuple[float, int, Family, Floats]] = {}
        self._by_entry: dict[int, Floats] = {}

    def explore(self, family: Family, ratios: Ratios, random: np.random.Generator, generations: int) -> None:
        def energy(columns: Floats, claim: int, entries: Integers) -> Floats:
            largest = self._try(family, ratios, columns.T)[claim][:, entries].max(axis=1)
            # This logarithm keeps tiny ratios apart, and huge ones finite.
            return np.asarray(-np.arcsinh(np.clip(largest, -1e150, 1e150) * 1e150))

        scouts = random.uniform(family.box[:, 0], family.box[:, 1], (SCOUTS * POPULATION, len(family.box)))
        batches = [self._try(family, ratios, batch) for batch in np.split(scouts, SCOUTS)]
        for claim, table in enumerate(map(np.concatenate, zip(*batches, strict=True))):
            for entries in _targets(table):
                differential_evolution(
                    energy,
                    family.box,
                    args=(claim, entries),
                    init=scouts[np.argsort(-table[:, entries].max(axis=1), kind="stable")[:POPULATION]],
                    maxiter=generations,
                    tol=1e-9,
                    rng=random,
                    polish=False,
                    vectorized=True,
                    updating="deferred",
                )

    def result(self, claim: int, name: str) -> Refutation:
        if claim not in self._worst:
            raise InputError(f"{name} says nothing on any problem: each entry is NaN, or 0 ≤ 0")
        ratio, entry, family, numbers = self._worst[claim]
        objective, start = witness(family, numbers)
        outcome: Literal["holds", "violated"] = "violated" if ratio > 1 + ROUNDING else "holds"
        return Refutation(ratio, outcome, objective, start, entry, self._problems, numbers, self._by_entry[claim])

    def _try(self, family: Family, ratios: Ratios, members: Floats) -> list[Floats]:
        tables = ratios(members)
        self._problems += len(members)
        for claim, table in enumerate(tables):
            row, entry = np.unravel_index(table.argmax(), table.shape)
            if table[row, entry] > self._worst.get(claim, (-np.inf,))[0]:
                self._worst[claim] = (float(table[row, entry]), int(entry), family, members[row].copy())
            # Entries by coordinate differ in number between families. Then those of the first family are kept.
            if (kept := self._by_entry.setdefault(claim, table[0])).shape == table[0].shape:
                self._by_entry[claim] = np.maximum(kept, table.max(axis=0))
        return tables


def _targets(table: Floats) -> list[Integers]:
    """The entries that each of three searches maximises, from their ratios on random members."""
    # An entry that is always tight, as a bound at step 0 is, would leave nothing to climb.
    telling = np.flatnonzero(~(np.abs(table - 1) < ROUNDING).all(axis=0))
    # Early entries are nearly tight on most problems, and would hide a late one that fails on a few.
    return [telling, telling[len(telling) // 2 :], telling[-1:]] if len(telling) else []
