"""The tables of the papers' experiments."""

import pandas as pd

from optscape.arrays import Result
from optscape.report.latex import Table

OSCILLATING_FORMULAS = (
    ("Property", "Must be $<1$", "Constant"),
    ("$L$-smooth", "", r"$1+\varepsilon\sqrt{1+5R^2+4R^4}$"),
    ("PL", r"$\varepsilon\sqrt{1+R^2}$", r"$(1-\varepsilon\sqrt{1+R^2})^2/(1+\varepsilon)$"),
    (
        "PL, sharp",
        r"$\varepsilon\sqrt{1+R^2}$",
        r"$\min_t\,(1+\varepsilon\sin t+R\varepsilon\cos t)^2/(1+\varepsilon\sin t)$",
    ),
    ("Strongly aiming", r"$\varepsilon\sqrt{1+4R^2}$", r"$1-\varepsilon\sqrt{1+4R^2}$"),
    ("Strongly convex", r"$\varepsilon\sqrt{1+5R^2+4R^4}$", r"$1-\varepsilon\sqrt{1+5R^2+4R^4}$"),
)


def oscillating_constants(landscapes: Result, race: Result) -> Table:
    """The constants of every panel of Figures 1 and 4."""
    data = pd.concat([landscapes["constants"], race["panels"]], join="inner").drop_duplicates(["R", "epsilon"])
    headings = {
        "R": "$R$",
        "epsilon": r"$\varepsilon$",
        "smoothness": "$L$",
        "pl": "PL",
        "pl_sharp": "PL, sharp",
        "aiming": "Aiming",
        "convexity": "Convexity",
    }
    ordered = data[[*headings, *data.columns.drop(list(headings))]].sort_values(["R", "epsilon"])
    return Table(ordered, headings, OSCILLATING_FORMULAS)


def students(students: list[Result]) -> Table:
    data = pd.concat(student["summary"] for student in students)
    diverged = {"status": "Status", "diverged_at": "At epoch"} if data.diverged_at.notna().any() else {}
    probed = {"probed_epoch": "Probed at epoch", "probed_loss": "Loss there"}
    return Table(data, {"seed": "Seed", "final_loss": "Final loss", **probed, **diverged})


def student_numbers(students: list[Result]) -> dict[str, float]:
    losses = pd.concat(student["summary"] for student in students).final_loss
    return {"student_count": len(losses), "least_student_loss": losses.min(), "largest_student_loss": losses.max()}
