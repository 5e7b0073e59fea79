"""Appendix C.3 on small tanh networks, for every choice of the layers that are zero."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from optscape.checks.check import Entry
from optscape.objectives.networks import MLP, Regression
from optscape.papers.nesterov.lemmas import critical_points as critical

LAYERS = 4


def network_checks(rng: np.random.Generator) -> Iterator[Entry]:
    inputs, targets = rng.normal(size=(8, 3)) * [1, 1, 0], 1 + rng.normal(size=8)
    networks = {count: MLP([*[3] * count, 1]) for count in (2, 3, LAYERS)}
    losses = {count: Regression(network, inputs, targets, factor=1.0) for count, network in networks.items()}
    origins = {count: critical.with_zero_layers(network.init(), range(count)) for count, network in networks.items()}

    centred = critical.with_mean_output(losses[2], origins[2])
    orthogonal = [(rng.normal(size=(3, 3)) * [0, 0, 1], np.zeros(3)), centred[1]]
    for claim, name, weights in (
        ("shallow", "zero weights", centred),
        ("shallow", "rows orthogonal to the data", orthogonal),
        ("shallow:control", "an output bias of 0, which is not the mean label", origins[2]),
    ):
        yield f"nesterov.critical.{claim}", name, critical.is_critical(losses[2], weights)

    # The output bias is the mean label, as in the shallow case, so that only the hidden layers are arbitrary.
    deep = losses[LAYERS]
    free = [(w, rng.normal(size=len(w))) for w, _ in networks[LAYERS].init(int(rng.integers(2**31)))]
    for zero in (*combinations(range(LAYERS), 2), *combinations(range(LAYERS), 3)):
        *hidden, (last, _) = critical.with_zero_layers(free, zero)
        arbitrary = [*hidden, (last, np.full(1, targets.mean()))]
        fitted = critical.with_mean_output(deep, arbitrary)
        name = f"{LAYERS} layers with zeros in the layers {', '.join(str(index + 1) for index in zero)}"
        mean = f"{name}, and the mean label as output"
        if len(zero) == 2:
            yield (
                "nesterov.critical.deep",
                f"{name}, and the mean label as last bias",
                critical.is_critical(deep, arbitrary),
            )
            yield "nesterov.critical.deep:corrected", mean, critical.is_critical(deep, fitted)
        else:
            yield "nesterov.critical.hessian", mean, critical.hessian_vanishes(deep, fitted)
            yield "nesterov.critical.hessian:corrected", mean, critical.is_no_strict_saddle(deep, fitted)

    for count, loss in losses.items():
        check = critical.is_no_strict_saddle(replace(loss, targets=targets - targets.mean()), origins[count])
        yield f"nesterov.critical.origin{':control' * (count == 2)}", f"{count} layers, and labels of mean 0", check
