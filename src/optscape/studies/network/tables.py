"""A probe's table."""

import pandas as pd

from optscape.arrays import Result, part
from optscape.report.latex import Table
from optscape.report.network_table import network_geometry


def geometry(study: Result) -> Table:
    if tables := part(study, "geometry"):
        return network_geometry([tables])
    return Table(pd.DataFrame({"failure": study["summary"]["notes"][:1]}), {"failure": "Projection"})


def weights(study: Result) -> Result:
    return part(study, "weights")
