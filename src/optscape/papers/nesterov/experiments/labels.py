"""Labels made by a random teacher network (Nesterov paper, section 2.3)."""

import numpy as np

from optscape.arrays import Floats
from optscape.objectives.networks import MLP
from optscape.runtime.precision import double_precision


@double_precision()
def teacher_labels(teacher: MLP, samples: int, seed: int, initialisation: str = "fan_in") -> tuple[Floats, Floats]:
    """Standard normal inputs, and the outputs of a freshly initialised teacher on them."""
    # The second entries keep these streams apart from the students', which use the bare seed.
    inputs = np.random.default_rng([seed, 1]).standard_normal((samples, teacher.sizes[0]))
    return inputs, np.asarray(teacher(teacher.init([seed, 2], initialisation), inputs))
