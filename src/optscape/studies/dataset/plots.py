"""A sweep, drawn with the papers' own plots."""

import pandas as pd

from optscape.arrays import Result
from optscape.plots import curvature_profile, robustness, step_sizes
from optscape.plots.canvas import Drawing, drawable, notice, panels
from optscape.studies.dataset.winners import winner_by_variant


def schedules(study: Result) -> Drawing:
    return step_sizes.step_sizes(study["summary"]["settings"]["window"], [study])


def curvature(study: Result) -> Drawing:
    summary = study["summary"]
    if study["profile"].empty:
        return _ray(study["ray"], summary["status"]) if "ray" in study else notice("The curvature was not measured.")
    optimum = pd.DataFrame([{"regulariser": summary["settings"]["regulariser"], "status": summary["status"]}])
    return curvature_profile.profile([{"profile": study["profile"], "optimum": optimum}])


def variants(study: Result) -> Drawing:
    return robustness.robustness({"checks": winner_by_variant(study["readings"])})


def _ray(ray: pd.DataFrame, status: str) -> Drawing:
    figure, ((ax,),) = panels(1, 1, 0.5)
    endless = status == "not_attained"
    ax.plot(ray.norm, drawable(ray.gap) if endless else ray.gap, ".-", color="C0")
    ax.set(xlabel=r"$\|w\|$, on the ray through the solver's last weights", ylabel="$F(w)-F^*$")
    ax.set_yscale("log" if endless and (ray.gap > 0).any() else "linear")
    ax.set_title("no minimiser, so no curvature $h$" if endless else "the curvature $h$ was not measured")
    return Drawing(figure, ray)
