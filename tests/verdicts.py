"""Compare the default build's verdicts with the tracked list: ``make verdicts``. With --write, renew the list."""

import sys
from pathlib import Path

import pandas as pd

TRACKED = Path(__file__).with_name("verdicts.csv")


def differences(built):
    both = pd.read_csv(TRACKED).merge(built, on="id", how="outer", suffixes=("_tracked", "_built")).fillna("absent")
    return both[(both.verdict_tracked != both.verdict_built) | (both.role_tracked != both.role_built)]


if __name__ == "__main__":
    built = pd.read_csv("figures/claims.csv", usecols=["id", "verdict", "role"])
    if sys.argv[1:] == ["--write"]:
        built.to_csv(TRACKED, index=False)
    if len(changed := differences(built)):
        sys.exit(f"These verdicts differ from {TRACKED.name}:\n{changed.to_string(index=False)}")
    print(f"All {len(built)} verdicts are as tracked.")
