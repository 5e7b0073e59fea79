"""Which settings the papers state, so that the report can tell them from ours."""

from collections.abc import Iterator
from typing import Any

STATED = {
    "oscillating.epsilons": [0.2, 0.1, 0.05],
    "oscillating.printed_frequency": 2,
    "oscillating.race.frequency": 6,
    "oscillating.race.epsilons": [0.075, 0.08, 0.085],
    "manifold.step_sizes": [0.01, 0.001],
    "manifold.steps": [800, 8000],
    "students.seeds": 5,
    "students.epochs": 10000,
    "students.layers": 10,
    "students.width": 35,
    "students.step_size": 0.005,
    "students.momentum": 0.99,
    "students.teacher.layers": 7,
    "students.teacher.width": 20,
    "students.teacher.samples": 100,
    "students.teacher.inputs": 12,
    "students.probe.reach": 1,
    "students.probe.spacing": 0.01,
    "logistic.regularisers": ["none", "norm", "g", "l2"],
    "logistic.strength": 0.001,
    "logistic.constant_step": 0.01,
    "logistic.step_scale": 0.1,
    "logistic.curvatures": [0, 0.25, 0.5, 0.75, 1],
    "logistic.seeds": 10,
    "logistic.window": 3,
}


def flattened(config: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in config.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def origin(key: str, value: Any) -> str:
    if key not in STATED:
        return "chosen"
    return "stated" if value == STATED[key] else f"changed; the paper states {STATED[key]}"
