"""A study's tables, and its summary as JSON."""

import pandas as pd
from pydantic_core import to_json

from optscape.arrays import Result, part
from optscape.report.geometry_tables import network_geometry
from optscape.report.latex import Table


def summary_json(study: Result) -> str:
    """NaN and infinity, which JSON lacks, are null."""
    return to_json(study["summary"], indent=2, inf_nan_mode="null").decode() + "\n"


def constants(study: Result) -> Table:
    summary = study["summary"]
    rows = [
        {"constant": name, "estimate": summary[name], "error": side, "witness": str(summary["witnesses"].get(name, ""))}
        for name, side in summary["sides"].items()
    ]
    return Table(pd.DataFrame(rows), {"constant": "Constant", "estimate": "Estimate", "error": "The estimate"})


def prescription(study: Result) -> Table:
    headings = {
        "method": "Method",
        "step_size": r"$\eta$",
        "momentum": r"$\rho$",
        "alpha": r"$\alpha$",
        "sigma": r"$\sigma_m$",
        "heuristic": "Heuristic",
    }
    rows = [{"method": name, **values} for name, values in study["summary"]["prescription"].items()]
    return Table(pd.DataFrame(rows, columns=list(headings)), headings)


def checks(study: Result) -> Table:
    headings = {"noise": "Noise", "method": "Method", "outcome": "Outcome"}
    return Table(study["checks"] if len(study["checks"]) else pd.DataFrame(columns=list(headings)), headings)


def ranking(study: Result) -> Table:
    headings = {
        "schedule": "Schedule",
        "mean": "Mean $F-F^*$",
        "low": r"95\% from",
        "high": "to",
        "standing": "Standing",
    }
    return Table(study["ranking"], headings)


def geometry(study: Result) -> Table:
    if tables := part(study, "geometry"):
        return network_geometry([tables])
    return Table(pd.DataFrame({"failure": study["summary"]["notes"][:1]}), {"failure": "Projection"})
