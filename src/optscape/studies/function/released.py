"""A diagnosis that release 0.2.0 stored, in today's form."""

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.studies.function.progress import progress

NOTHING_FOUND = "the search found no point of the region at which strong aiming fails"
NOTE = "Release 0.2.0 stored this result without the settings of its noisy runs, so those runs are left out."


def upgraded(study: Result) -> Result:
    summary = study["summary"]
    if "finding" in summary:
        return study
    curves, checks, notes = study["curves"], [], summary["notes"]
    if len(curves):
        curves = curves[curves.noise == "none"].assign(region="whole")
        for check in (check for check in summary["checks"] if check["noise"] == "none"):
            ran = summary["prescription"].get(check["method"], {})
            settings = {name: ran.get(name, np.nan) for name in ("step_size", "alpha", "momentum")}
            checks.append(check | settings | progress(curves.value[curves.method == check["method"]].to_numpy()))
    finding = NOTHING_FOUND if summary["status"] == "benign" else next(iter(notes), summary["status"]).removesuffix(".")
    summary = summary | {"finding": finding, "checks": checks, "notes": [*notes, *([NOTE] if checks else [])]}
    summary |= {"prescriptions": {"none": summary["prescription"]}, "benign_ball": None}
    summary |= dict.fromkeys(("start_distance", "benign_radius"), np.nan)
    return {**study, "summary": summary, "curves": curves, "checks": pd.DataFrame(checks).assign(region="whole")}
