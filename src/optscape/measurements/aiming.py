"""The true aiming constant of a network: along its training, and away from its minimisers."""

import numpy as np
import pandas as pd

from optscape.arrays import Floats, Result, Tree
from optscape.geometry.nearest_minimiser import Interpolants, Projection
from optscape.geometry.spectrum import Hessian
from optscape.objectives.flat import flatten
from optscape.objectives.networks import Regression
from optscape.runtime.progress import track
from optscape.settings.geometry import Aiming

EIGENVALUE_TOLERANCE = 1e-4
MEASURES = ["distance", "cosine", "aiming", "tangent_share", "fitted_loss", "failure"]
CURVATURES = ["least_eigenvalue", "residual"]


def measure(settings: Aiming, regression: Regression, checkpoints: dict[int, Tree], step_size: float) -> Result:
    """`checkpoints` has the weights by epoch; the last ones are the trained network.

    Theorem 11's condition on negative curvature is judged at `step_size`, and not at all if that is NaN.
    """
    manifold, rows = Interpolants(regression, checkpoints[max(checkpoints)], settings.steps), []
    for epoch, weights in track(sorted(checkpoints.items(), key=lambda item: item[0]), "Measuring each checkpoint"):
        last = manifold.project(weights)
        rows.append({"epoch": epoch, **_measures(last), **_least_eigenvalue(regression, weights)})
    along = pd.DataFrame(rows)
    eigenvalues = np.zeros(0) if last.eigenvalues is None else last.eigenvalues
    positive = eigenvalues[eigenvalues > 1e-10 * eigenvalues.max(initial=0)]
    softest = positive.min() if len(positive) else np.nan

    # From each epoch on, Theorem 11 can use no larger μ than the least that the rest of the path shows.
    known = along.aiming.fillna(softest).where(along.failure == "").clip(upper=softest)[::-1]
    least_known = known.cummin().ffill()
    along["mu"] = least_known.where(known.notna().cummin() | (least_known <= 0))
    along["allowed_curvature"] = np.sqrt(along.mu.clip(lower=0) / step_size)
    # Training can end within rounding of the manifold, where directions mean nothing.
    measured = along[along.aiming.notna() | (along.failure != "")]
    summary = (along if measured.empty else measured).tail(1)[["epoch", *MEASURES]]
    summary = summary.assign(
        smallest_normal_eigenvalue=softest,
        largest_eigenvalue=positive.max() if len(positive) else np.nan,
        rank=len(positive),
        theorem11_from_epoch=along.epoch[
            (-along.least_eigenvalue <= along.allowed_curvature)[::-1].cummin()[::-1]
        ].min(),
        residuals=regression.targets.size,
        step_size=step_size,
    )
    steps_off = _rays(settings, regression, manifold, last.point) if len(positive) else []
    rays = pd.DataFrame(steps_off, columns=["direction", "draw", "radius", *MEASURES, *CURVATURES])
    return {
        "summary": summary.assign(**_over_all_points(along, rays)),
        "training": along,
        "rays": rays,
        "eigenvalues": pd.DataFrame({"index": np.arange(len(positive)) + 1, "eigenvalue": positive[::-1]}),
    }


def _over_all_points(*tables: pd.DataFrame) -> dict[str, float]:
    """The least aiming constant of any measured point, and the least within the distance where all are positive."""
    distance, aiming = np.concatenate([table[["distance", "aiming"]].dropna().to_numpy(float) for table in tables]).T
    inside = distance < distance[aiming <= 0].min(initial=np.inf)
    return {
        "least_aiming": aiming.min() if len(aiming) else np.nan,
        "least_aiming_distance": distance[aiming.argmin()] if len(aiming) else np.nan,
        "aiming_radius": distance[inside].max() if inside.any() else np.nan,
        "aiming_within_radius": aiming[inside].min() if inside.any() else np.nan,
    }


def _rays(settings: Aiming, regression: Regression, manifold: Interpolants, minimiser: Tree) -> list[dict[str, object]]:
    """Step off the manifold along normals, and project back: far out, another minimiser may be nearer."""
    eigenvalues, normals = manifold.normal_space(minimiser)
    draws = np.random.default_rng(settings.seed).standard_normal((settings.directions, len(normals))) @ normals
    rows: list[dict[str, object]] = []
    for radius in track(sorted(settings.distances), "Stepping off the manifold"):
        offsets: dict[tuple[str, int], Floats] = {
            ("random", index): radius * draw / np.linalg.norm(draw) for index, draw in enumerate(draws)
        }
        offsets["worst", 0] = manifold.worst_offset(minimiser, eigenvalues, normals, radius)
        for (direction, draw), offset in offsets.items():
            weights = manifold.layout.unflatten(flatten(minimiser) + offset)
            curvature = _least_eigenvalue(regression, weights) if (direction, draw) == ("random", 0) else {}
            rows.append(
                {
                    "direction": direction,
                    "draw": draw,
                    "radius": radius,
                    **_measures(manifold.project_from(minimiser, offset)),
                    **curvature,
                }
            )
    return rows


def _measures(projection: Projection) -> dict[str, object]:
    values = projection.distance, projection.cosine, projection.aiming, projection.tangent_share, projection.loss
    return dict(zip(MEASURES, (*values, projection.failure or ""), strict=True))


def _least_eigenvalue(regression: Regression, weights: Tree) -> dict[str, float]:
    least = Hessian(regression.objective, weights).eigenvalues("least", tolerance=EIGENVALUE_TOLERANCE)
    return dict(zip(CURVATURES, (least.values[0], least.residuals[0]), strict=True))
