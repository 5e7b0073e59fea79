"""Claims about the students' true geometry."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import Check, Entry, at_most, check_table, fact, not_applicable
from optscape.intervals import mean_interval

NEAR = 0.01


def check_geometry(students: list[Result], retrained: list[Result]) -> Result:
    summary, training, rays = (pd.concat(each[name] for each in students) for name in ("summary", "training", "rays"))
    entries = [*_on_the_manifold(summary, rays), *_proxy(summary, rays), *_negative_curvature(training)]
    entries.append(
        ("nesterov.students.momentum", "as configured", faster_with_prescribed([r["curve"] for r in retrained]))
    )
    return {"checks": check_table(entries)}


def _on_the_manifold(summary: pd.DataFrame, rays: pd.DataFrame) -> Iterator[Entry]:
    for row in summary.itertuples():
        name, own = f"seed {row.seed}", rays[rays.seed == row.seed]
        if row.failure:
            yield from (
                (f"nesterov.students.{claim}", name, not_applicable(row.failure))
                for claim in ("rank", "negative", "aiming")
            )
            continue
        yield (
            "nesterov.students.rank",
            name,
            fact(row.rank == row.residuals, f"rank {row.rank} with {row.residuals} data points", row.rank),
        )
        probed = own.dropna(subset="least_eigenvalue")
        # A Ritz value is an upper bound on the least eigenvalue, so a negative one settles the matter.
        resolved = probed[probed.least_eigenvalue.abs() > probed.residual]
        yield (
            "nesterov.students.negative",
            name,
            at_most("least eigenvalue < 0, by distance", resolved.least_eigenvalue, 0.0, at=resolved.radius),
        )
        near = own[(own.direction == "worst") & (own.radius <= NEAR)].dropna(subset="aiming")
        yield (
            "nesterov.students.aiming",
            name,
            at_most("0 < aiming constant, by distance", 0.0, near.aiming, at=near.radius),
        )


def _proxy(summary: pd.DataFrame, rays: pd.DataFrame) -> Iterator[Entry]:
    random = rays[(rays.direction == "random") & (rays.radius <= NEAR)]
    for name, table in (("at the end of training", summary), ("in random normal directions", random)):
        yield "nesterov.students.proxy", name, at_most("0.9 ≤ cosine", 0.9, table.cosine.dropna().astype(float))


def _negative_curvature(training: pd.DataFrame) -> Iterator[Entry]:
    for epoch, stage in reversed(list(training.groupby("epoch"))):
        if stage.mu.isna().any():
            check = not_applicable(
                f"μ is unknown: a projection from here on fails for {stage.mu.isna().sum()} of {len(stage)} students"
            )
        elif (stage.mu <= 0).any():
            check = fact(False, f"the aiming constant is {stage.mu.min():.2g}", stage.mu.min())
        else:
            check = at_most("ε ≤ √(μ/η)", -stage.least_eigenvalue, stage.allowed_curvature)
        yield "nesterov.students.curvature", f"epoch {epoch}", check


def faster_with_prescribed(curves: list[pd.DataFrame]) -> Check:
    late = pd.DataFrame(
        [curve.tail(len(curve) // 100 + 1)[["loss", "prescribed_loss"]].mean() for curve in curves]
    ).dropna()
    if len(late) < 2:
        return not_applicable("needs two students with a prescribed momentum")
    gain, low, high = map(float, mean_interval(np.log10(late.loss / late.prescribed_loss).to_numpy()))
    detail = f"the prescribed ρ ends {gain:.1f} decades lower ({low:.1f} to {high:.1f}), over {len(late)} students"
    return Check("holds" if low > 0 else "violated" if high < 0 else "not_applicable", detail, gain, 0.0, low, high)
