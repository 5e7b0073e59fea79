"""From checks to verdicts."""

import tomllib
from pathlib import Path
from typing import Any

import pandas as pd

from optscape.arrays import Result

VERDICTS = ("reproduced", "corrected", "contradicted", "undecided")
RULES = {
    "problems": (
        "Reproduced if it holds on every problem where it applies. If one violates it: corrected if the correction "
        "holds on all, else contradicted. Undecided if it applies nowhere."
    ),
    "readings": (
        "Reproduced if it holds under every reading, contradicted if it fails under every one, and undecided otherwise "
        "(a tie, or an answer that depends on the reading)."
    ),
}


def catalogue() -> dict[str, dict[str, Any]]:
    """Every claim by id, with its place, wording, test and figure."""
    papers = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text(encoding="utf-8"))
    return {f"{paper}.{name}": {"paper": paper, **claim} for paper in papers for name, claim in papers[paper].items()}


def all_checks(results: list[Result]) -> pd.DataFrame:
    return pd.concat((result["checks"] for result in results), ignore_index=True)


def ledger(results: list[Result], grid_name: str, checks_file: str = "checks.csv") -> pd.DataFrame:
    checks, claims = all_checks(results), catalogue()
    if unknown := set(checks.claim) - set(claims):
        raise KeyError(f"checks without a claim in the catalogue: {sorted(unknown)}")
    return pd.DataFrame(
        [_row(name, claim, checks[checks.claim == name], grid_name, checks_file) for name, claim in claims.items()]
    )


def verdict(printed: list[str], corrected: list[str], by_readings: bool) -> str:
    """The rule in `RULES`, on the outcomes of the printed and of the corrected form."""
    if by_readings:
        unanimous = {"holds": "reproduced", "violated": "contradicted"}
        return unanimous.get(printed[0], "undecided") if len(set(printed)) == 1 else "undecided"
    if "violated" in printed:
        return "corrected" if "holds" in corrected and "violated" not in corrected else "contradicted"
    return "reproduced" if "holds" in printed else "undecided"


def _row(name: str, claim: dict[str, Any], checks: pd.DataFrame, grid_name: str, checks_file: str) -> dict[str, str]:
    printed, corrected = checks[checks.form == "printed"], checks[checks.form == "corrected"]
    by_readings = claim.get("readings", False)
    outcome = verdict(list(printed.outcome), list(corrected.outcome), by_readings)
    measured = _tally(printed) + (f"; corrected: {_tally(corrected)}" if len(corrected) else "")
    if len(printed):
        # Of readings, the configured one comes first. Of problems, a violation says the most.
        order = printed.outcome.map({"violated": 0, "holds": 1, "not_applicable": 2})
        telling = printed.iloc[0 if by_readings else order.argmin()]
        measured += f". {telling.problem}: {telling.detail}"
    grids = printed.get("grid", pd.Series()).dropna()
    return {
        "id": name,
        "paper": claim["paper"],
        "place": claim["place"],
        "claim": claim["claim"],
        "verdict": outcome,
        "measured": measured,
        "expected": claim["expected"],
        "evidence": "; ".join([*([f"{claim['figure']}.png"] if "figure" in claim else []), checks_file]),
        "rule": RULES["readings" if by_readings else "problems"],
        "correction": claim.get("correction", "") if outcome == "corrected" else "",
        "grid": "" if grids.empty else f"{grid_name if printed.family.notna().any() else 'geometry'} ({grids.iloc[0]})",
    }


def _tally(checks: pd.DataFrame) -> str:
    counts = checks.outcome.value_counts()
    words = {"holds": "holds in", "violated": "violated in", "not_applicable": "no answer in"}
    return ", ".join(f"{word} {counts[name]}" for name, word in words.items() if name in counts) or "not checked"
