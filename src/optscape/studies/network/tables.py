"""A probe's table."""

import pandas as pd

from optscape.arrays import Result, part
from optscape.report.geometry_tables import network_geometry
from optscape.report.latex import Table


def geometry(study: Result) -> Table:
    if tables := part(study, "geometry"):
        return network_geometry([tables])
    return Table(pd.DataFrame({"failure": study["summary"]["notes"][:1]}), {"failure": "Projection"})
