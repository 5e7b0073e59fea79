"""A comparison's tables and named numbers."""

import math
from typing import Any

import pandas as pd

from optscape.arrays import Result
from optscape.report.latex import Table
from optscape.report.numbers import definitions
from optscape.studies.comparison.wording import macro_words, settings_text

NUMBERS = ("mean", "low", "high", "rank", "steps", "trials", "held_out_loss", "accuracy")


def ranking(study: Result) -> Table:
    """To fit a page, LaTeX shows only the settings that were tuned or prescribed."""
    summary, rows = study["summary"], pd.DataFrame(study["summary"]["ranking"])
    rows = rows.assign(
        rank=rows["rank"].astype("Int64"),
        outcome=rows.outcome.str.replace("_", " "),
        settings=[settings_text(row["settings"]) for row in summary["ranking"]],
        chosen=[settings_text(_chosen(row), digits=3) for row in summary["ranking"]],
        margin=rows.high - rows["mean"],
        gap=[_gap(row, summary) for row in summary["ranking"]],
        at_edge=rows.edges.map(", ".join),
    )
    height = {"gap": "$f-f^*$"} if (rows.gap.isna() == rows["mean"].isna()).all() else {"mean": "$f$"}
    headings = {"problem": "Problem"} if len(summary["problems"]) > 1 else {}
    headings |= {"rank": "Rank", "method": "Method", "chosen": "Chosen settings", **height, "margin": r"$\pm$ (95\%)"}
    headings |= ({"accuracy": "Accuracy"} if "accuracy" in rows else {}) | {"outcome": "Outcome"}
    columns = ["problem", "rank", "method", "outcome", "chosen", "mean", "margin", "gap", "steps", "trials", "at_edge"]
    columns += [name for name in ("held_out_loss", "accuracy", "settings") if name in rows]
    return Table(rows[columns], headings, digits=3 if "gap" in height else 4)


def _gap(row: dict[str, Any], summary: dict[str, Any]) -> float:
    problem = summary["problems"][row["problem"]]
    gap = math.nan if problem["minimum"] is None else float(row["mean"] - problem["minimum"])
    return 0.0 if gap <= problem["resolution"] else gap


def _chosen(row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in (row["settings"] or {}).items() if row["basis"] or name in row["tuned"]}


def trials(study: Result) -> pd.DataFrame:
    return study["trials"].reindex(columns=["problem", "method", "settings", "mean"])


def numbers(study: Result, prefix: str = "") -> dict[str, Any]:
    """Such as `census_Adam_mean` and `census_Adam_learning_rate`, after the `prefix`."""
    summary = study["summary"]
    problems, methods = macro_words(summary["problems"], "problem"), macro_words(summary["methods"], "method")
    named: dict[str, Any] = {}
    for name, problem in summary["problems"].items():
        named |= {f"{problems[name]}_{key}": problem[key] for key in ("budget", "minimum")}
    for row in summary["ranking"]:
        settings = row["settings"] or {}
        own = {word: settings[name] for name, word in macro_words(settings, "setting").items()}
        own |= {key: row.get(key) for key in NUMBERS} | {"outcome": row["outcome"].replace("_", " ")}
        own["gap"] = _gap(row, summary)
        named |= {f"{problems[row['problem']]}_{methods[row['method']]}_{key}": value for key, value in own.items()}
    named = {prefix + name: value for name, value in named.items() if _is_printable(value)}
    return {word: named[name] for name, word in macro_words(named, f"{prefix}number").items()}


def macros(study: Result) -> str:
    return "\n".join([*definitions([numbers(study)]), ""])


def _is_printable(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, int | float) and not math.isnan(value))
