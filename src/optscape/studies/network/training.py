"""Training a user's network: on the data as they are, or standardised where it fails on those."""

from dataclasses import dataclass, replace

import numpy as np

from optscape.arrays import Tree
from optscape.errors import InputError
from optscape.measurements.training import fit
from optscape.methods.momentum import Method
from optscape.methods.optimisers import Optimiser
from optscape.methods.path import Path
from optscape.objectives.networks import Regression
from optscape.studies.network.scaling import Scaling

NOTICEABLE = 0.01
"""As a share of the targets' variance."""


@dataclass(frozen=True)
class Training:
    """`regression` has the data that the network saw. `unexplained_as_given` is from a training that was given up."""

    regression: Regression
    path: Path
    scaling: Scaling | None
    unexplained_as_given: float = np.nan

    def unexplained(self, record: int = -1) -> float:
        """The loss as a share of the best constant's, which is 1 − R². It is NaN for constant targets."""
        targets = self.regression.targets
        if record and self.path.diverged:
            return np.inf
        constant = self.regression.factor * np.sum(targets.var(axis=0))
        return float(self.path.values[record] / constant) if np.ptp(targets, axis=0).any() else np.nan


def train(
    given: Regression, method: Method | Optimiser, start: Tree, epochs: int, scaling: Scaling | None, standardise: bool
) -> Training:
    """With a `scaling`, the data are changed by it. Otherwise `standardise` allows a second attempt."""

    def attempt(scaling: Scaling | None) -> Training:
        regression = scaling.applied_to(given) if scaling else given
        return Training(regression, fit(regression, method, [start], epochs)[0], scaling)

    kept = attempt(scaling)
    # A start that already has half a constant's loss has been trained on these units.
    fell_short = kept.unexplained() > NOTICEABLE and kept.unexplained(0) > 0.5
    if standardise and epochs and not scaling and fell_short and (proposed := Scaling.of(given)).changed:
        second = attempt(proposed)
        if second.unexplained() < kept.unexplained() - NOTICEABLE:
            kept = replace(second, unexplained_as_given=kept.unexplained())
    if kept.path.diverged:
        raise InputError(f"training diverged at epoch {kept.path.diverged_at}; lower the step size, or scale the data")
    return kept


def training_notes(training: Training) -> list[str]:
    notes, before, now = [], training.unexplained_as_given, training.unexplained()
    if training.scaling:
        cause = "The weights were trained on standardised data."
        if before == np.inf:
            cause = "On the data as given, training diverged."
        elif before > 0:
            cause = (
                f"On the data as given, training ended at {before:.3g} times the loss of a constant, "
                f"and on standardised data at {now:.3g} times."
            )
        notes.append(
            f"{cause} So the columns of the {' and '.join(training.scaling.changed)} whose size is far from 1 were "
            "shifted to mean 0 and scaled to variance 1, and every result is for those data."
        )
    if now > 1 - NOTICEABLE:
        notes.append(
            f"The network fits no better than a constant (its loss is {now:.3g} times the constant's), "
            "so the results describe a network that has not learnt these data."
        )
    return notes
