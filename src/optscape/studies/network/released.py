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
    summary = study["summary"] = {"step_size": math.nan, **study["summary"]}
    if summary["geometry"]:
        summary["geometry"] = missing | summary["geometry"]
        study["geometry.summary"] = study["geometry.summary"].assign(**summary["geometry"])
    if "at_minimiser" not in study["line"]:
        study["line"] = study["line"].assign(at_minimiser=False)
    return study | {"omitted": omitted_outputs(TRAINED_PARTS, trained=True, count=1)}
