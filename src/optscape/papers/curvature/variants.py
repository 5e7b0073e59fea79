"""The jobs behind the grids of variants. A variant that equals the configured settings is not computed again."""

from typing import Any

from optscape.papers.curvature.settings.config import Settings
from optscape.papers.curvature.settings.logistic import Grid, Problem
from optscape.settings.variants import CONFIGURED, Variants


class Grids:
    """`problems` and `runs` have the settings by variant. `values` and `inputs` are by the grid's name."""

    def __init__(self, settings: Settings) -> None:
        logistic = settings.logistic
        self.problems, self.runs = Variants(logistic.part(Problem)), Variants(logistic.part(Grid))
        self.values: dict[str, list[dict[str, Any]]] = {}
        self.inputs: dict[str, list[str]] = {}
        for name in ("grid", "full"):
            values = self.values[name] = getattr(settings.robustness, name).logistic.in_epochs(dict(logistic))
            longest = max(each["horizon"] for each in values)  # Shorter horizons are read off the same runs.
            variants = [self.runs.add(**dict(logistic.part(Grid, **each, epochs=longest))) for each in values]
            folders = [
                "results/logistic" if each == CONFIGURED else f"results/variants/logistic/{each}" for each in variants
            ]
            self.inputs[name] = [f"{folder}/{each}.zip" for folder in folders for each in logistic.regularisers]
        self._problems = {name: self.problems.add(row_scaling=each.row_scaling) for name, each in self.runs.items()}

    def optima_file(self, wildcards: Any) -> str:
        problem = self._problems[wildcards.variant]
        return "results/logistic_optima.zip" if problem == CONFIGURED else f"results/variants/optima/{problem}.zip"
