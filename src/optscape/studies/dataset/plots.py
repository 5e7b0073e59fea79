"""A sweep, drawn with the papers' own plots."""

import pandas as pd

from optscape.arrays import Result
from optscape.intervals import FAILURES
from optscape.plots import curvature_profile, robustness, step_sizes
from optscape.plots.canvas import Drawing, notice
from optscape.studies.dataset.winners import winner_by_reading


def schedules(study: Result) -> Drawing:
    return step_sizes.step_sizes(study["summary"]["settings"]["window"], [study])


def curvature(study: Result) -> Drawing:
    summary = study["summary"]
    if study["profile"].empty:
        return notice(f"The curvature was not measured. {' '.join(summary['notes'][:1])}")
    optimum = pd.DataFrame([{"regulariser": summary["settings"]["regulariser"], "status": summary["status"]}])
    return curvature_profile.profile([{"profile": study["profile"], "optimum": optimum}])


def readings(study: Result) -> Drawing:
    if study["readings"].standing.isin(FAILURES).all():
        return notice("No schedule ended better than it started, under any reading.")
    return robustness.robustness({"checks": winner_by_reading(study["readings"])})
