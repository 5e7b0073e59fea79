"""How every comparison is timed."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import numpy as np

SECONDS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1.0}


class Side(NamedTuple):
    """One tool's way to do `units` of the work. It returns NumPy arrays, so nothing is left running."""

    name: str
    work: Callable[[], Any]
    units: int


class Peer(NamedTuple):
    """The fastest of its `sides` counts. `floor` and `goal` are the ratios that we hold ourselves to, if any."""

    sides: list[Side]
    floor: float = np.nan
    goal: float = np.nan


@dataclass(frozen=True)
class Case:
    """`disagreement` takes our answer and a peer's. Past `tolerance`, the benchmark fails.

    A `cold` case starts new processes, so it is timed once, with all that they compile.
    """

    work: str
    unit: str
    ours: Side
    peers: list[Peer]
    disagreement: Callable[[Any, Any], float]
    tolerance: float
    measure: str = "relative"
    cold: bool = False


def relative(ours: Any, theirs: Any) -> float:
    return float(np.abs(np.asarray(ours) / np.asarray(theirs) - 1).max())


def measure(case: Case, repeats: int) -> list[dict[str, Any]]:
    """One row for each peer. The sides take turns, so that a slow spell of the machine hits them alike."""
    jax.clear_caches()
    sides = [case.ours, *(side for peer in case.peers for side in peer.sides)]
    answers, seconds = {}, {side.name: [] for side in sides}
    warm = 0 if case.cold else 1
    for _ in range(1 if case.cold else 1 + repeats):
        for side in sides:
            started = time.perf_counter()
            answers[side.name] = side.work()
            seconds[side.name].append(time.perf_counter() - started)

    def pace(side: Side) -> float:
        return min(seconds[side.name][warm:]) / side.units / SECONDS[case.unit.split()[0]]

    def compilation(side: Side) -> float:
        return max(seconds[side.name][0] - min(seconds[side.name][warm:]), 0.0)

    rows = []
    for peer in case.peers:
        apart = np.max([case.disagreement(answers[case.ours.name], answers[side.name]) for side in peer.sides])
        best = min(peer.sides, key=pace)
        if not apart <= case.tolerance:
            raise SystemExit(f"{case.work}: optscape and {best.name} are {apart:.2g} apart ({case.measure})")
        rows.append(
            {
                "work": case.work,
                "peer": best.name,
                "ours": pace(case.ours),
                "theirs": pace(best),
                "unit": case.unit,
                "ratio": pace(best) / pace(case.ours),
                "floor": peer.floor,
                "goal": peer.goal,
                "our_compilation": compilation(case.ours),
                "their_compilation": compilation(best),
                "agreement": f"{apart:.2g} {case.measure}",
            }
        )
    return rows
