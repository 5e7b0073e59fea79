"""A diagnosis's tables."""

import pandas as pd

from optscape.arrays import Result
from optscape.report.latex import Table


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
