"""F on the ray from 0 through the solver's last weights, which shows its shape where no curvature can be measured."""

import numpy as np
import pandas as pd

from optscape.geometry.optimum import Optimum
from optscape.objectives.linear import LinearModel


def ray_table(model: LinearModel, optimum: Optimum) -> pd.DataFrame:
    """If the solver's last weights are 0, the ray is that of equal weights."""
    end = optimum.weights if optimum.weights.any() else np.ones_like(optimum.weights) / len(optimum.weights) ** 0.5
    multiples, predictions = np.linspace(0, 10 if optimum.status == "not_attained" else 2, 41), model.features @ end
    values = np.array([float(model.value(share * end, share * predictions)) for share in multiples])
    return pd.DataFrame({"norm": multiples * np.linalg.norm(end), "gap": values - optimum.value})
