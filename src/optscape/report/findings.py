"""The ledger as a reader needs it: each consequence with its cause, and the gravest failure first."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from optscape.checks.ledger import RANKS, VERDICTS
from optscape.notation import listed
from optscape.settings.catalogue import Claim, Paper

ADVERSE = ("corrected", "contradicted")
WORDS = {
    "question": dict(zip(VERDICTS, ("holds", "corrected", "fails", "undecided"), strict=True)),
    "assumption": dict(zip(VERDICTS, ("met", "not met", "not met", "undecided"), strict=True)),
}
"""What a paper does not claim can be neither reproduced nor contradicted."""
STATEMENTS = ("Theorem", "Proposition", "Corollary", "Lemma")
MOST_PLACES = 6


@dataclass(eq=False)
class Entry:
    """One claim with its `row` of the ledger. `whose` is empty only if the report has one paper, without a name."""

    id: str
    whose: str
    claim: Claim
    row: dict[str, str]
    checks: list[dict[str, Any]]
    consequences: list["Entry"] = field(default_factory=list, repr=False)
    cause: "Entry | None" = field(default=None, repr=False)

    @property
    def verdict(self) -> str:
        return self.row["verdict"]

    @property
    def word(self) -> str:
        return WORDS.get(self.claim.role, {}).get(self.verdict, self.verdict)

    @property
    def adverse(self) -> bool:
        return self.verdict in ADVERSE

    @property
    def place(self) -> str:
        return ", ".join(filter(None, [self.whose, self.claim.place or self.id]))

    @property
    def finding(self) -> str:
        """The author's own sentence counts only if the checks bear it out."""
        openings = {
            "reproduced": "This holds as printed",
            "corrected": "This does not hold as printed",
            "contradicted": "This does not hold",
            "undecided": "The checks cannot decide this",
        }
        return (self.adverse and self.claim.finding) or f"{openings[self.verdict]}: “{self.claim.claim}”"

    @property
    def stands(self) -> str:
        mended = f"It holds once corrected. {self.claim.correction}".strip() * (self.verdict == "corrected")
        return (self.adverse and self.claim.stands) or mended

    @property
    def evidence(self) -> str:
        outcomes = Counter(check["outcome"] for check in self.checks if check["form"] == "printed")
        if not (total := outcomes.total()):
            return "Nothing checks it"
        count, verb = (outcomes["violated"], "fails") if self.adverse else (outcomes["holds"], "holds")
        share = "its one check" if total == count == 1 else f"{count} of {total} check{'s' * (total > 1)}"
        return f"It {verb} in {share}"


@dataclass
class Standing:
    """A paper, and the entries that its tally counts."""

    paper: Paper
    claims: list[Entry]

    @property
    def name(self) -> str:
        return self.paper.name or self.paper.title

    @property
    def tally(self) -> dict[str, int]:
        return counts(self.claims)

    @property
    def intact(self) -> str:
        """A sentence on the places at which no claim fails or stays open. Theorems come first."""
        entries = [each for entry in self.claims for each in (entry, *entry.consequences)]
        doubted = [
            place for entry in entries if entry.verdict != "reproduced" for place in _each_place(entry.claim.place)
        ]
        places = [
            place
            for place in dict.fromkeys(entry.claim.place for entry in entries)
            if place and not any(re.match(rf"{re.escape(place)}(?!\w)", other) for other in doubted)
        ]
        places.sort(key=_weight)
        # A comma would blur the list.
        named = [place for place in places if "," not in place][:MOST_PLACES] or places[:1]
        if rest := len(places) - len(named):
            named.append(f"{rest} more place{'s' * (rest > 1)}")
        return f"All that was checked holds in {listed(named)}." if named else ""


def read_entries(papers: list[Paper], ledger: pd.DataFrame, checks: pd.DataFrame) -> dict[str, Entry]:
    rows = {row["id"]: row for row in ledger.to_dict("records")}
    by_claim = {name: table.to_dict("records") for name, table in checks.groupby("claim")}
    entries = {
        name: Entry(name, paper.name or paper.title * (len(papers) > 1), claim, rows[name], by_claim.get(name, []))
        for paper in papers
        for name, claim in paper.by_id.items()
    }
    for entry in entries.values():
        if cause := entries.get(entry.row["cause"]):
            entry.cause = cause
            cause.consequences.append(entry)
    return entries


def standings(papers: list[Paper], entries: dict[str, Entry]) -> list[Standing]:
    counted = ([entries[name] for name in paper.by_id if entries[name].row["role"] == "claim"] for paper in papers)
    return [Standing(paper, claims) for paper, claims in zip(papers, counted, strict=True) if claims]


def counts(entries: list[Entry]) -> dict[str, int]:
    return {name: sum(entry.verdict == name for entry in entries) for name in VERDICTS}


def findings(entries: list[Entry]) -> list[Entry]:
    """The papers' claims that fail: central ones first unless they are misprints, then by rank, theorems first.

    A consequence is a finding of its own only if its cause does not fail.
    """
    failed = [each for each in entries if each.row["rank"] and not (each.cause and each.cause.adverse)]
    return sorted(
        failed,
        key=lambda each: (
            not each.claim.central or each.claim.rank == "misprint",
            list(RANKS).index(each.claim.rank),
            _weight(each.claim.place),
            not each.claim.finding,
            -sum(consequence.adverse for consequence in each.consequences),
        ),
    )


def tally_sentence(tally: dict[str, int]) -> str:
    """
    >>> tally_sentence({"reproduced": 2, "corrected": 0, "contradicted": 1, "undecided": 0})
    'Of 3 claims, 2 hold as printed and 1 fails.'
    """
    phrases = {
        "reproduced": ("holds as printed", "hold as printed"),
        "corrected": ("holds only once corrected", "hold only once corrected"),
        "contradicted": ("fails", "fail"),
        "undecided": ("is undecided", "are undecided"),
    }
    total = sum(tally.values())
    parts = [f"{count} {phrases[name][count > 1]}" for name, count in tally.items() if count]
    return f"Of {total} claim{'s' * (total > 1)}, {listed(parts)}."


def failures_sentence(found: list[Entry]) -> str:
    ranks = Counter(entry.row["rank"] for entry in found)
    parts = [f"{count} {rank}{'s' * (count > 1)}" for rank in RANKS.values() if (count := ranks[rank])]
    return f"The checks found {listed(parts)}." if found else "No check refuted a claim."


def _each_place(place: str) -> list[str]:
    """
    >>> _each_place("Theorems 2 and 4")
    ['Theorems 2 and 4', 'Theorem 2', 'Theorem 4']
    """
    several = re.match(r"(\w+)s (\d.*)", place)
    return [place, *(f"{several[1]} {number}" for number in re.findall(r"\d+", several[2]))] if several else [place]


def _weight(place: str) -> int:
    return next((order for order, word in enumerate(STATEMENTS) if place.startswith(word)), len(STATEMENTS))
