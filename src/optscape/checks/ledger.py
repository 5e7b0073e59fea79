"""From checks to verdicts."""

from collections.abc import Sequence

import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import FORMS, OUTCOMES, check_table
from optscape.errors import InputError, nearest, require_choice
from optscape.settings.catalogue import Claim, Paper

VERDICTS = ("reproduced", "corrected", "contradicted", "undecided")
COLUMNS = "id paper place claim verdict measured expected evidence rule correction grid role cause rank remark"
RANKS = {"result": "wrong result", "constant": "wrong constant", "misprint": "misprint"}
RULES = {
    "problems": (
        "Reproduced if it holds on every problem where it applies. If one violates it: corrected if the correction "
        "holds on all, else contradicted. Undecided if it applies nowhere."
    ),
    "variants": (
        "Reproduced if it holds under every variant. If it fails under every one: corrected if the correction holds "
        "under all, else contradicted. Undecided if the data cannot tell, or the answer depends on the variant. "
        "A variant that does not meet the claim's hypotheses is not counted."
    ),
    "example": "The claim says that something can happen. Reproduced if one case shows it, and undecided otherwise.",
}
CONTROL_RULE = "It is undecided, not reproduced, if its test also passes a negative control."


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


def verdict(printed: list[str], corrected: list[str], rule: str, controls: Sequence[str] = ()) -> str:
    """One of `RULES`, on the outcomes of the printed form, the corrected form and the negative controls."""
    confirmed = "holds" in printed and "holds" not in controls
    if rule == "variants" and len(set(printed)) > 1:
        return "undecided"
    if rule != "example" and "violated" in printed:
        return "corrected" if "holds" in corrected and "violated" not in corrected else "contradicted"
    return "reproduced" if confirmed else "undecided"


def tally(ledger: pd.DataFrame) -> dict[str, int]:
    """The count of each verdict among the papers' own claims: no question, assumption or consequence counts."""
    counted = ledger.verdict[ledger.role == "claim"]
    return {name: int((counted == name).sum()) for name in VERDICTS}


def _row(name: str, paper: Paper, claim: Claim, checks: pd.DataFrame, checks_file: str) -> dict[str, str]:
    printed, corrected, controls = (checks[checks.form == form] for form in FORMS)
    rule = "example" if claim.example else "variants" if claim.variants else "problems"
    outcome = verdict(
        list(printed.outcome[~printed.unmet.astype(bool)]), list(corrected.outcome), rule, list(controls.outcome)
    )
    grids = printed.get("grid", pd.Series()).dropna()
    return {
        "id": name,
        "paper": paper.id or paper.title,
        "place": claim.place,
        "claim": claim.claim,
        "verdict": outcome,
        "measured": _measured(printed, corrected, controls, rule),
        "expected": claim.expected,
        "evidence": "; ".join([*([f"{claim.figure}.png"] if claim.figure else []), checks_file]),
        "rule": RULES[rule] + (f" {CONTROL_RULE}" if len(controls) else ""),
        "correction": claim.correction if outcome == "corrected" else "",
        "grid": grids.iloc[0] if len(grids) else "; ".join(printed.problem) if claim.variants else "",
        "role": "consequence" if claim.cause else claim.role,
        "cause": claim.cause and paper.full_id(claim.cause),
        "rank": RANKS[claim.rank] if claim.role == "claim" and outcome in ("corrected", "contradicted") else "",
        "remark": claim.remark,
    }


def _measured(printed: pd.DataFrame, corrected: pd.DataFrame, controls: pd.DataFrame, rule: str) -> str:
    if not len(printed):
        return "Nothing checks it."
    sentences = [f"As printed, it {_counts(printed)}."]
    if len(corrected):
        sentences.append(f"As corrected, it {_counts(corrected)}.")
    if len(controls):
        sentences.append(
            f"Its test rejects {(controls.outcome == 'violated').sum()} of {len(controls)} negative controls."
        )
    # An example says the most for a claim that needs one, and a violation for any other.
    order = ["holds", "violated"] if rule == "example" else ["violated", "holds"]
    telling = printed.iloc[printed.outcome.map([*order, "not_applicable"].index).argmin()]
    return " ".join([*sentences, f"For {telling.problem}: {telling.detail}"])


def _counts(checks: pd.DataFrame) -> str:
    counts = checks.outcome.value_counts()
    words = {"holds": "holds in", "violated": "fails in", "not_applicable": "gets no answer in"}
    listed = " and ".join(f"{word} {counts[name]}" for name, word in words.items() if name in counts)
    return f"{listed} of {len(checks)} {'checks' if len(checks) > 1 else 'check'}"
