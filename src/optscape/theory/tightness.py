"""Several searches for counterexamples, as a paper's checks and as a table of how tight each inequality is."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import check_table
from optscape.families.family import Family
from optscape.methods.momentum import Method
from optscape.methods.optimisers import Optimiser
from optscape.theory.claim_ratios import Claim
from optscape.theory.refutation import refute_all


class Search(NamedTuple):
    """`problems` describes the family in words. Each claim's key is its id in a check and its inequality in words."""

    problems: str
    method: Method | Optimiser
    family: Sequence[Family]
    claims: dict[tuple[str, str], Claim]


def searched(searches: Iterable[Search], steps: int, seed: int, effort: float = 0.5) -> Result:
    entries, rows = [], []
    for problems, method, family, claims in searches:
        named = {" ".join(key): claim for key, claim in claims.items()}
        results = refute_all(named, method, family, steps, seed=seed, effort=effort).values()
        for (name, inequality), found in zip(claims, results, strict=True):
            entries.append((name, f"a search of {problems}, over {steps} steps", found.as_check(inequality)))
            rows.append((inequality, problems, found.ratio, found.ratios[-1]))
    checks = check_table(entries)
    ratios = pd.DataFrame(rows, columns=["inequality", "problems", "ratio", "last_ratio"])
    return {"checks": checks, "tightness": checks[["claim", "form"]].join(ratios).assign(steps=steps)}
