"""A probe that release 0.2.0 stored, in today's form."""

import math

from optscape.arrays import Result
from optscape.studies.network.outputs import omitted_outputs
from optscape.studies.network.settings import TRAINED_PARTS

UNMEASURED = ("least_aiming", "least_aiming_distance", "aiming_radius", "aiming_within_radius", "step_size")


def upgraded(study: Result) -> Result:
    """What that release did not measure is NaN. It never tested whether the final weights are a minimiser."""
    if "omitted" in study:
        return study
    study, missing = dict(study), dict.fromkeys(UNMEASURED, math.nan)
    known = {"step_size": math.nan, "prescribed_final_loss": study["curve"].prescribed_loss.iloc[-1]}
    summary = study["summary"] = known | study["summary"]
    if summary["geometry"]:
        along = study["geometry.training"]
        if study["curve"].momentum.iloc[0] >= 0:  # With a user's optimiser, its step size was never run.
            missing["step_size"] = summary["step_size"] = (along.mu / along.allowed_curvature**2).median()
        else:
            study["geometry.training"] = along.assign(allowed_curvature=math.nan)
        summary["geometry"] = missing | summary["geometry"]
        study["geometry.summary"] = study["geometry.summary"].assign(**summary["geometry"])
    if "at_minimiser" not in study["line"]:
        study["line"] = study["line"].assign(at_minimiser=False)
    return study | {"omitted": omitted_outputs(TRAINED_PARTS, trained=True, count=1)}
