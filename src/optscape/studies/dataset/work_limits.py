"""Refuse a sweep that would take hours or fill the memory, before it starts."""

from optscape.errors import InputError, require_at_most
from optscape.objectives.linear import LinearModel
from optscape.settings.logistic import refuse_excess_records

MOST_WEIGHTS = 2 * 10**7
"""Seeds × features. The kernel keeps 64 bytes for each."""
MOST_KERNEL_WORK = 2 * 10**11
"""Weights touched by the kernel: a row's non-zeros per step, or all features with G."""
MOST_GENERAL_WORK = 3 * 10**10
"""Weights touched by the general runner: all features per step, but at least 100, for each method that it runs."""


def refuse_excess(model: LinearModel, epochs: int, seeds: int, schedules: int, own_optimiser: bool) -> None:
    rows, features = model.features.shape
    refuse_excess_records(epochs, seeds, schedules)
    require_at_most("seeds × features", seeds * features, MOST_WEIGHTS)
    per_epoch = rows * features if model.regulariser == "g" else model.features.nnz + 10 * rows + features
    general = own_optimiser + (schedules if callable(model.regulariser) else 0)
    for work, limit, why in (
        (
            per_epoch * -(-schedules // 8),
            MOST_KERNEL_WORK,
            "G moves every weight in every step" if model.regulariser == "g" else "each step visits a row",
        ),
        (
            general * rows * max(features, 100),
            MOST_GENERAL_WORK,
            "your own regulariser or optimiser moves every weight in every step",
        ),
    ):
        if work * epochs * seeds > limit:
            raise InputError(
                f"this sweep would update {work * epochs * seeds:.1e} weights, past the limit of {limit:.0e}, "
                f"since {why}; epochs × seeds may be at most {limit // work}"
            )
