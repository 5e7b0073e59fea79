"""From checks to verdicts."""

import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import FORMS, OUTCOMES, check_table
from optscape.errors import InputError, nearest, require_choice
from optscape.settings.catalogue import Claim, Paper

VERDICTS = ("reproduced", "corrected", "contradicted", "undecided")
COLUMNS = "id paper place claim verdict measured expected evidence rule correction grid"
RULES = {
    "problems": (
        "Reproduced if it holds on every problem where it applies. If one violates it: corrected if the correction "
        "holds on all, else contradicted. Undecided if it applies nowhere."
    ),
    "variants": (
        "Reproduced if it holds under every variant, contradicted if it fails under every one, and undecided otherwise "
        "(a tie, or an answer that depends on the variant)."
    ),
}


def all_checks(results: list[Result | pd.DataFrame]) -> pd.DataFrame:
    """Each result is a `check_table`, or has one under the name `checks`."""
    tables = [result if isinstance(result, pd.DataFrame) else result.get("checks") for result in results]
    blank = check_table([])
    if not all(isinstance(table, pd.DataFrame) and set(blank.columns) <= set(table.columns) for table in tables):
        raise InputError("each output of project.checks must be a check_table, or hold one under the name 'checks'")
    return pd.concat(tables or [blank], ignore_index=True)


def ledger(results: list[Result | pd.DataFrame], papers: list[Paper], checks_file: str = "checks.csv") -> pd.DataFrame:
    checks = all_checks(results)
    claims = {name: (paper, claim) for paper in papers for name, claim in paper.by_id.items()}
    for name in sorted(set(checks.claim) - set(claims)):
        raise InputError(f"a check names the claim {name!r}, which no claims.toml has{nearest(name, claims)}")
    for column, choices in (("form", FORMS), ("outcome", OUTCOMES)):
        for value in checks[column].unique():
            require_choice(f"a check's {column}", value, choices)
    rows = [_row(name, *entry, checks[checks.claim == name], checks_file) for name, entry in claims.items()]
    return pd.DataFrame(rows, columns=COLUMNS.split())


def verdict(printed: list[str], corrected: list[str], by_variants: bool) -> str:
    """The rule in `RULES`, on the outcomes of the printed and of the corrected form."""
    if by_variants:
        unanimous = {"holds": "reproduced", "violated": "contradicted"}
        return unanimous.get(printed[0], "undecided") if len(set(printed)) == 1 else "undecided"
    if "violated" in printed:
        return "corrected" if "holds" in corrected and "violated" not in corrected else "contradicted"
    return "reproduced" if "holds" in printed else "undecided"


def _row(name: str, paper: Paper, claim: Claim, checks: pd.DataFrame, checks_file: str) -> dict[str, str]:
    printed, corrected = checks[checks.form == "printed"], checks[checks.form == "corrected"]
    by_variants = claim.variants
    outcome = verdict(list(printed.outcome), list(corrected.outcome), by_variants)
    measured = _tally(printed) + (f"; corrected: {_tally(corrected)}" if len(corrected) else "")
    if len(printed):
        # Of variants, the configured one comes first. Of problems, a violation says the most.
        order = printed.outcome.map({"violated": 0, "holds": 1, "not_applicable": 2})
        telling = printed.iloc[0 if by_variants else order.argmin()]
        measured += f". {telling.problem}: {telling.detail}"
    grids = printed.get("grid", pd.Series()).dropna()
    return {
        "id": name,
        "paper": paper.id or paper.title,
        "place": claim.place,
        "claim": claim.claim,
        "verdict": outcome,
        "measured": measured,
        "expected": claim.expected,
        "evidence": "; ".join([*([f"{claim.figure}.png"] if claim.figure else []), checks_file]),
        "rule": RULES["variants" if by_variants else "problems"],
        "correction": claim.correction if outcome == "corrected" else "",
        "grid": grids.iloc[0] if len(grids) else "; ".join(printed.problem) if by_variants else "",
    }


def _tally(checks: pd.DataFrame) -> str:
    counts = checks.outcome.value_counts()
    words = {"holds": "holds in", "violated": "violated in", "not_applicable": "no answer in"}
    return ", ".join(f"{word} {counts[name]}" for name, word in words.items() if name in counts) or "not checked"
