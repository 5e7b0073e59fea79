"""What the search saw of a function, for the figures of a diagnosis that has no constants or no runs to show."""

import numpy as np
import pandas as pd

from optscape.arrays import Floats
from optscape.geometry.field import Field, length

MOST_EVALUATIONS = 20_000


def descent_table(field: Field, visited: list[Floats]) -> pd.DataFrame:
    """Each evaluation of the descent that lowered f, with the length of the gradient there."""
    points = np.concatenate(visited)
    counts = np.unique(np.linspace(0, len(points) - 1, MOST_EVALUATIONS).astype(int))
    values, gradients = field.evaluate(points[counts])
    table = pd.DataFrame({"evaluation": counts + 1, "value": values, "gradient_norm": length(gradients)})
    table = table[np.isfinite(values)]
    return table[table.value == table.value.cummin()].drop_duplicates("value")


def line_table(field: Field, start: Floats, target: Floats) -> pd.DataFrame:
    """f and its slope on the line from the start through the target. The target's row is `marked`."""
    way = target - start
    if not (reaches := bool(0 < length(way) < 1e100)):  # Then the line is that of steepest descent.
        downhill = -field.at(start)[1] if field.at(start)[1].any() else np.eye(1, len(start))[0]
        way = downhill / length(downhill) * max(float(length(start)), 1.0)
    shares, distance = np.arange(361) / 240, float(length(way))
    values, gradients = field.evaluate(start + shares[:, None] * way)
    table = pd.DataFrame({"distance": shares * distance, "value": values, "slope": gradients @ way / distance})
    table["slope"] = table.slope.where(np.isfinite(values))
    return table.assign(marked=(shares == 1) & reaches)
