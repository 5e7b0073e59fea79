"""The experiment. It is apart from the plots, so that changing a label does not run it again."""

import pandas as pd
from settings import Race

import optscape


def race(settings: Race) -> pd.DataFrame:
    """f by method, seed and step on f(x, y) = (μx² + y²)/2. Both methods see the same noise."""
    methods = {"gradient descent": optscape.GradientDescent(1.0), "Nesterov": optscape.Nesterov(1.0, settings.mu)}
    paths = optscape.compare(
        optscape.quadratic([settings.mu, 1.0]),
        methods,
        start=[10.0, 1.0],
        steps=settings.steps,
        noise=optscape.GaussianNoise(additive=settings.noise),
        runs=settings.seeds,
        keep_runs=True,
    )
    return pd.concat(
        pd.DataFrame({"method": method, "seed": seed, "step": path.steps, "value": path.run_values[:, seed]})
        for method, path in paths.items()
        for seed in range(settings.seeds)
    )
