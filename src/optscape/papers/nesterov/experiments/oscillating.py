"""The oscillating function: its landscapes, its constants, and the race on it."""

from dataclasses import asdict

import jax
import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.methods.momentum import GradientDescent, Method, Nesterov
from optscape.methods.runner import run
from optscape.objectives.examples import oscillating
from optscape.papers.nesterov.lemmas.oscillating import oscillating_constants
from optscape.papers.nesterov.settings.oscillating import Landscapes, Race


def constants_table(frequency: float, epsilons: list[float]) -> pd.DataFrame:
    constants = [oscillating_constants(epsilon, frequency) for epsilon in epsilons]
    rows = [{**asdict(each), "geometry": each.geometry} for each in constants]
    return pd.concat([pd.DataFrame({"R": frequency, "epsilon": epsilons}), pd.DataFrame(rows)], axis=1)


def landscapes(settings: Landscapes) -> Result:
    """f and f′ on [−1, 1], at the working frequency and at the printed one."""
    t = np.arange(-600, 601) / 600
    x = t * np.abs(t)  # Denser near 0, where the oscillations crowd.
    evaluate = jax.jit(jax.vmap(jax.value_and_grad(lambda x, function: function(x)), (0, None)))
    frequencies = list(dict.fromkeys([settings.frequency, settings.printed_frequency]))
    curves = []
    for frequency in frequencies:
        for epsilon in settings.epsilons:
            value, derivative = map(np.asarray, evaluate(x, oscillating(epsilon, frequency).function))
            columns = {"R": frequency, "epsilon": epsilon, "x": x, "value": value, "derivative": derivative}
            curves.append(pd.DataFrame(columns))
    constants = [constants_table(frequency, settings.epsilons) for frequency in frequencies]
    return {"curves": pd.concat(curves), "constants": pd.concat(constants)}


def race_panels(frequency: float, epsilons: list[float], constant: str) -> pd.DataFrame:
    """The constants of each panel, with the one named `constant` as μ, and whether Theorem 11 then covers η = 1/L."""
    panels = constants_table(frequency, epsilons)
    mu = panels[constant]
    covered = (mu > 0) & (mu <= panels.aiming) & (-panels.convexity <= np.sqrt(mu.abs() * panels.smoothness))
    return panels.assign(mu=mu, theorem_applies=covered)


def race(settings: Race) -> Result:
    """Gradient descent against Nesterov's method at η = 1/L. Where μ is negative, ρ comes from |μ|."""
    panels = race_panels(settings.frequency, settings.epsilons, settings.mu)
    curves = []
    for panel in panels.itertuples():
        step_size = 1 / panel.smoothness
        methods: dict[str, Method] = {"gd": GradientDescent(step_size)}
        if panel.mu != 0:
            methods["nesterov"] = Nesterov(step_size, abs(panel.mu))
        for name, method in methods.items():
            path = run(oscillating(panel.epsilon, settings.frequency), method, settings.start, settings.steps)
            columns = {"epsilon": panel.epsilon, "method": name, "step": path.steps, "value": path.values}
            curves.append(pd.DataFrame(columns).assign(diverged_at=path.diverged_at or np.nan))
    return {"curves": pd.concat(curves), "panels": panels}
