"""Claims about the students' true geometry."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import Check, Entry, at_most, check_table, fact, not_applicable, unmet
from optscape.intervals import mean_interval

NEAR = 0.01
"""A point further from the minimisers says nothing on a claim about some neighbourhood of them."""
ZERO = 1e-10
"""An eigenvalue below this share of the largest counts as 0."""
ALIGNED = 0.9
"""The cosine from which one direction approximates another."""


def check_geometry(students: list[Result], retrained: list[Result]) -> Result:
    training = pd.concat(student["training"] for student in students)
    entries = [entry for student in students for entry in _on_the_manifold(student)]
    entries += _negative_curvature(training)
    entries.append(
        ("nesterov.students.momentum", "as configured", faster_with_prescribed([r["curve"] for r in retrained]))
    )
    return {"checks": check_table(entries)}


def _on_the_manifold(student: Result) -> Iterator[Entry]:
    summary, rays = student["summary"].iloc[0], student["rays"].sort_values("radius")
    for name, rule in (("rank", _rank), ("negative", _negative), ("aiming", _aiming), ("proxy", _proxy)):
        failed = summary.failure and not_applicable(f"no nearest minimiser was found: {summary.failure}")
        yield f"nesterov.students.{name}", f"seed {summary.seed}", failed or rule(summary, rays)


def _rank(summary: pd.Series, _: pd.DataFrame) -> Check:
    detail = f"the Hessian has rank {summary['rank']} at the nearest minimiser, with {summary.residuals} data points"
    return fact(summary["rank"] == summary.residuals, detail, summary["rank"])


def _negative(summary: pd.Series, rays: pd.DataFrame) -> Check:
    """The claim is that such points exist, so the closest one counts, and one without says nothing against it."""
    probed = rays[rays.radius <= NEAR].dropna(subset="least_eigenvalue")
    if probed.empty:
        return not_applicable(f"no point within {NEAR} of the minimisers was probed")
    point = probed.iloc[0]
    detail = (
        f"at a distance of {point.radius:g}, the closest tried, "
        f"the least eigenvalue is {point.least_eigenvalue:.2g} ± {point.residual:.1g}"
    )
    negative = point.least_eigenvalue + point.residual < -ZERO * summary.largest_eigenvalue
    return Check("holds" if negative else "not_applicable", detail, point.least_eigenvalue)


def _aiming(summary: pd.Series, rays: pd.DataFrame) -> Check:
    """The claim names no size of the neighbourhood, so the closest distance decides."""
    worst = rays[rays.direction == "worst"].dropna(subset="aiming")
    hypotheses = {
        "a Hessian of full rank, without which some normal directions are not searched": (
            summary["rank"] == summary.residuals
        ),
        f"a point within {NEAR} of the minimisers": (worst.radius <= NEAR).any(),
    }
    if missing := unmet(hypotheses):
        return missing
    point, inside = worst.iloc[0], worst.radius[(worst.aiming > 0).cummin()]
    detail = f"in the worst normal direction found, the aiming constant is {point.aiming:.2g} at {point.radius:g}"
    detail += f", and positive at each distance tried up to {inside.max():g}" if len(inside) > 1 else ""
    return fact(point.aiming > 0, detail, point.aiming)


def _proxy(summary: pd.Series, rays: pd.DataFrame) -> Check:
    """The paper uses the gradient at trained weights alone. Other points are quoted, and do not count."""
    if pd.isna(summary.cosine):
        return not_applicable("the weights are within rounding of their minimiser, so they have no direction from it")
    detail = (
        f"at epoch {summary.epoch} the gradient and the direction from the nearest minimiser "
        f"have the cosine {summary.cosine:.4f}"
    )
    random = rays.cosine[(rays.direction == "random") & (rays.radius <= NEAR)].dropna()
    detail += f" (at random points beside the minimiser, as little as {random.min():.2f})" if len(random) else ""
    return fact(summary.cosine >= ALIGNED, detail, summary.cosine)


def _negative_curvature(training: pd.DataFrame) -> Iterator[Entry]:
    for epoch, stage in reversed(list(training.groupby("epoch"))):
        if stage.mu.isna().any():
            check = not_applicable(
                f"μ is unknown: a projection from here on fails for {stage.mu.isna().sum()} of {len(stage)} students"
            )
        elif (stage.mu <= 0).any():
            check = fact(False, f"from here on the least aiming constant is {stage.mu.min():.2g}", stage.mu.min())
        else:
            check = at_most("ε ≤ √(μ/η)", -stage.least_eigenvalue, stage.allowed_curvature)
        yield "nesterov.students.curvature", f"epoch {epoch}", check


def faster_with_prescribed(curves: list[pd.DataFrame]) -> Check:
    late = pd.DataFrame(
        [curve.tail(len(curve) // 100 + 1)[["loss", "prescribed_loss"]].mean() for curve in curves]
    ).dropna()
    if len(late) < 2:
        return not_applicable("it needs two students with a prescribed momentum")
    gain, low, high = map(float, mean_interval(np.log10(late.loss / late.prescribed_loss).to_numpy()))
    detail = (
        f"with the prescribed ρ the loss ends {abs(gain):.1f} decades {'lower' if gain > 0 else 'higher'} "
        f"(the 95% interval of the gain is {low:.1f} to {high:.1f}), over {len(late)} students"
    )
    return Check("holds" if low > 0 else "violated" if high < 0 else "not_applicable", detail, gain, 0.0, low, high)
