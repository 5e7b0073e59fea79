"""The Hessian's spectrum at a trained network, and the loss on lines and planes through it."""

import numpy as np
import pandas as pd

from optscape.arrays import Result, Tree
from optscape.geometry.slices import loss_slice, random_direction
from optscape.geometry.spectrum import Hessian
from optscape.objectives.flat import flat_function, value_and_gradient_at
from optscape.objectives.objective import Objective
from optscape.runtime.precision import double_precision
from optscape.settings.geometry import Surfaces


@double_precision()
def survey(settings: Surfaces, objective: Objective, weights: Tree, filter_axis: int = 0) -> Result:
    hessian = Hessian(objective, weights)
    top = hessian.eigenvalues("largest", min(2, hessian.size), tolerance=1e-6)
    least = hessian.eigenvalues("least", tolerance=1e-4)
    trace = hessian.trace(8 * settings.probes, settings.seed)
    spectrum = {
        "parameters": hessian.size,
        "largest_eigenvalue": top.values[0],
        "largest_residual": top.residuals[0],
        "least_eigenvalue": least.values[0],
        "least_residual": least.residuals[0],
        "trace": trace.value,
        "trace_low": trace.low,
        "trace_high": trace.high,
    }

    function, point, layout = flat_function(objective, weights)
    gradient = np.asarray(value_and_gradient_at(function, point)[1])
    random = [random_direction(weights, 2 * settings.seed + draw, filter_axis) for draw in range(2)]
    lines = {"top eigenvector": top.vectors[0], "least eigenvector": least.vectors[0], "random": random[0]}
    if gradient.any():
        lines = {"gradient": layout.unflatten(gradient / np.linalg.norm(gradient)), **lines}
    t = np.linspace(-settings.reach, settings.reach, settings.points)
    fine = np.linspace(-settings.reach, settings.reach, 4 * settings.points - 3)
    s, u = np.meshgrid(t, t, indexing="ij")
    planes = {"eigenvectors": [top.vectors[0], top.vectors[-1]], "random": random}
    return {
        "spectrum": pd.DataFrame([spectrum]),
        "density": hessian.density(settings.probes, settings.lanczos_steps, settings.seed),
        "lines": pd.concat(
            pd.DataFrame({"direction": name, "t": fine, "loss": loss_slice(objective, weights, [direction], fine)})
            for name, direction in lines.items()
        ),
        "planes": pd.concat(
            pd.DataFrame(
                {
                    "direction": name,
                    "t": s.ravel(),
                    "u": u.ravel(),
                    "loss": loss_slice(objective, weights, pair, t).ravel(),
                }
            )
            for name, pair in planes.items()
        ),
    }
