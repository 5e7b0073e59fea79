"""A diagnosis's tables. The column `region` tells the whole region from the largest benign ball inside it."""

import pandas as pd

from optscape.arrays import Result
from optscape.report.latex import Table

SETTINGS = {"step_size": r"$\eta$", "momentum": r"$\rho$", "alpha": r"$\alpha$"}


def constants(study: Result) -> Table:
    summary = study["summary"]
    rows = [
        {"constant": name, "estimate": summary[name], "error": side, "witness": str(summary["witnesses"].get(name, ""))}
        for name, side in summary["sides"].items()
    ]
    data, headings = pd.DataFrame(rows), {"constant": "Constant", "estimate": "Estimate"}
    if ball := summary["benign_ball"]:
        data["in_benign_ball"] = [ball[name] for name in data.constant]
        headings["in_benign_ball"] = "In the benign ball"
    return Table(data, headings | {"error": "The estimate"})


def prescription(study: Result) -> Table:
    summary = study["summary"]
    headings = {"method": "Method", **SETTINGS, "sigma": r"$\sigma_m$", "heuristic": "Heuristic"}
    rows = [
        {"method": name, **values, "noise": noise, "region": region}
        for region, part in (("whole", summary), ("benign ball", summary["benign_ball"]))
        if part
        for noise, methods in part["prescriptions"].items()
        for name, values in methods.items()
    ]
    return Table(pd.DataFrame(rows, columns=[*headings, "noise", "region"]), _where(study) | headings)


def checks(study: Result) -> Table:
    headings = _where(study) | {"method": "Method", **SETTINGS, "outcome": "Outcome"}
    return Table(study["checks"] if len(study["checks"]) else pd.DataFrame(columns=list(headings)), headings)


def _where(study: Result) -> dict[str, str]:
    return ({"region": "Region"} if study["summary"]["benign_ball"] else {}) | {"noise": "Noise"}
