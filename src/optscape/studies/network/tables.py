"""A probe's tables."""

import pandas as pd

from optscape.arrays import Result, part
from optscape.report.latex import Table
from optscape.report.network_table import network_geometry


def geometry(study: Result) -> Table:
    if tables := part(study, "geometry"):
        return network_geometry([tables])
    return Table(pd.DataFrame({"failure": study["summary"]["notes"][:1]}), {"failure": "Projection"})


def checkpoints(study: Result) -> Table:
    headings = {
        "checkpoint": "Checkpoint",
        "loss": "Loss",
        "largest_eigenvalue": r"$\lambda_{\max}$",
        "threshold": "Threshold",
        "least_eigenvalue": r"$\lambda_{\min}$",
        "gradient_norm": r"$\|\nabla f\|$",
        "noise": "Noise variance",
        "aiming": r"Aiming $\mu$",
        "aiming_toward_last": "Aiming toward the last",
    }
    return _table(study, study["checkpoints"], headings)


def layers(study: Result) -> Table:
    headings = {
        "layer": "Layer",
        "parameters": "Parameters",
        "largest_eigenvalue": r"$\lambda_{\max}$",
        "least_eigenvalue": r"$\lambda_{\min}$",
        "trace": "Trace",
        "trace_low": "from",
        "trace_high": "to",
    }
    return _table(study, study["layers.spectrum"], headings)


def _table(study: Result, data: pd.DataFrame, headings: dict[str, str]) -> Table:
    shown = {name: heading for name, heading in headings.items() if name in data and data[name].notna().any()}
    return Table(data.assign(loss_name=study["summary"]["loss"]), shown)


def weights(study: Result) -> Result:
    return part(study, "weights")
