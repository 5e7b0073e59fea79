"""From the methods' runs on one problem to their ranking, curves and sensitivities; and the profile over problems."""

from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Floats, Result
from optscape.intervals import mean_interval, rank_paired

Runs = Mapping[str, Result]
"""Each method's result on one problem."""
NOT_RUN = "not_prescribed"
INTERVAL = ("mean", "low", "high")
HELD_OUT = {"held_out_loss": (None, np.inf), "accuracy": (0.0, 1.0)}
"""Each measure, with the range that it can have."""


def were_run(runs: Runs) -> dict[str, Result]:
    return {method: run for method, run in runs.items() if "values" in run}


def least_value(runs: Runs) -> float:
    return float(min((run["values"].min() for run in were_run(runs).values()), default=np.inf))


def _floor(runs: Runs, problem: dict[str, Any]) -> float | None:
    """f*, or else 0 for a loss that has stayed above it."""
    is_loss = problem["minimum"] is None and problem["model"] != "function" and least_value(runs) >= 0
    return 0.0 if is_loss else problem["minimum"]


def rank(runs: Runs, problem: dict[str, Any], seeds: int) -> Iterator[dict[str, Any]]:
    """By the mean loss at the end of the budget. Seeds are compared by ratios above f*, or else above 0."""
    ran, floor, least = were_run(runs), _floor(runs, problem), least_value(runs)
    if ran:
        count = seeds if any(run["facts"]["is_random"] for run in ran.values()) else 2
        ends = pd.DataFrame({method: np.broadcast_to(run["values"][:, -1], count) for method, run in ran.items()})
        start, means = next(iter(ran.values()))["values"][:, 0].mean(), ends.mean()
        rounding = 16 * float(np.finfo(problem["precision"]).eps)
        regressed = ends.columns[means > start + rounding * abs(start)]
        resolution = max(problem["resolution"], rounding * float(np.nan_to_num(abs(means.min()), posinf=0)))
        table = rank_paired(ends - (least if floor is None else floor), regressed, resolution, floor is not None)
        for place, (method, outcome) in enumerate(table.standing.items(), 1):
            yield {"method": method, "rank": place, "outcome": outcome} | _ending(ran[method], floor)
    for method in (method for method in runs if method not in ran):
        blank = dict.fromkeys([*INTERVAL, "steps"], np.nan) | {"trials": 0, "edges": [], "diverged_seeds": 0}
        blank["is_random"] = False
        yield {"method": method, "rank": None, "outcome": NOT_RUN} | _told(runs[method]) | blank


def _told(run: Result) -> dict[str, Any]:
    return {name: run["facts"][name] for name in ("use", "settings", "tuned", "searched", "basis")}


def _ending(run: Result, floor: float | None) -> dict[str, Any]:
    facts, ends = run["facts"], run["values"][:, -1]
    row = _told(run) | dict(zip(INTERVAL, map(float, _interval(run, ends, floor)), strict=True))
    row["is_random"] = facts["is_random"]
    row["steps"] = int(facts["steps"]) if facts["steps"].is_integer() else facts["steps"]
    row |= {"trials": len(facts["trials"]), "edges": facts["edges"], "diverged_seeds": int(np.isinf(ends).sum())}
    for name, held in zip(HELD_OUT, run["held_out"][:, -1].T, strict=True):
        if not np.isnan(held).all():
            row |= dict(
                zip(
                    (name, f"{name}_low", f"{name}_high"),
                    map(float, _interval(run, held, *HELD_OUT[name])),
                    strict=True,
                )
            )
    return row


def _interval(run: Result, samples: Floats, floor: float | None, ceiling: float = np.inf) -> tuple[Floats, ...]:
    """It ends at the values that the true mean cannot pass."""
    mean, low, high = mean_interval(samples) if run["facts"]["is_random"] else (samples[0],) * 3
    return mean, low if floor is None else np.maximum(low, np.minimum(floor, mean)), np.minimum(high, ceiling)


def _curve(run: Result, samples: Floats, *ends: Any, **labels: str) -> pd.DataFrame:
    estimates = dict(zip(INTERVAL, _interval(run, samples, *ends), strict=True))
    return pd.DataFrame({**labels, "gradient_calls": run["calls"], **estimates})


def curves(runs: Runs, problem: dict[str, Any]) -> Iterator[pd.DataFrame]:
    floor = _floor(runs, problem)
    for method, run in were_run(runs).items():
        yield _curve(run, run["values"], floor, method=method).assign(least=run["values"].min(axis=0))


def held_out_curves(runs: Runs) -> Iterator[pd.DataFrame]:
    for method, run in were_run(runs).items():
        for measure, samples in zip(HELD_OUT, np.moveaxis(run["held_out"], -1, 0), strict=True):
            if not np.isnan(samples).all():
                yield _curve(run, samples, *HELD_OUT[measure], method=method, measure=measure)


def trials(runs: Runs) -> Iterator[pd.DataFrame]:
    for method, run in were_run(runs).items():
        if run["facts"]["trials"]:
            yield pd.DataFrame(run["facts"]["trials"]).assign(method=method)[["method", "settings", "mean"]]


def sensitivities(runs: Runs) -> Iterator[pd.DataFrame]:
    """Each value's best trial. A search looks closely only where a grid does best, so along it the grids stay there."""
    for method, run in were_run(runs).items():
        facts = run["facts"]
        for name in facts["tuned"]:
            held = set(facts["tuned"]) - set(facts["searched"]) if name in facts["searched"] else ()
            rows = [
                {"value": str(value := trial["settings"][name]), "number": _number(value), "mean": trial["mean"]}
                for trial in facts["trials"]
                if all(trial["settings"][other] == facts["settings"][other] for other in held)
            ]
            table = pd.DataFrame(rows).groupby("value", sort=False).min().reset_index()
            table.insert(0, "setting", name)
            table.insert(0, "method", method)
            yield table.assign(chosen=table.value == str(facts["settings"][name]))


def _number(value: Any) -> float:
    return float(value) if isinstance(value, Real) and not isinstance(value, bool) else np.nan


def paths(runs: Runs) -> Iterator[pd.DataFrame]:
    for method, run in were_run(runs).items():
        if len(run["path"]):
            calls, x, y = run["path"].T
            yield pd.DataFrame({"method": method, "gradient_calls": calls.astype(int), "x": x, "y": y})


def performance_profile(problems: Mapping[str, Runs], methods: list[str], seeds: int, tolerance: float) -> pd.DataFrame:
    """Dolan and Moré's profile, with Moré and Wild's test: the share solved within a ratio of the fewest calls."""
    ratios = np.concatenate([_ratios(runs, methods, seeds, tolerance) for runs in problems.values()], axis=1)
    tables = []
    for method, own in zip(methods, ratios, strict=True):
        steps = np.union1d([1.0], own[np.isfinite(own)])
        shares = np.searchsorted(np.sort(own), steps, side="right") / len(own)
        tables.append(pd.DataFrame({"method": method, "ratio": steps, "share": shares}))
    return pd.concat(tables, ignore_index=True)


def _ratios(runs: Runs, methods: list[str], seeds: int, tolerance: float) -> Floats:
    """By method and seed. A run has solved its problem once only `tolerance` of the best descent is left."""
    needed = np.full((len(methods), seeds), np.inf)
    values = {name: np.broadcast_to(run["values"], (seeds, len(run["calls"]))) for name, run in were_run(runs).items()}
    values = {name: np.where(np.isfinite(own[:, -1:]), own, own[:, :1]) for name, own in values.items()}
    for method, own in values.items():
        least = np.min([other.min(axis=1, keepdims=True) for other in values.values()], axis=0)
        solved = (own <= least + tolerance * (own[:, :1] - least)) & (own < own[:, :1])
        needed[methods.index(method)] = np.where(solved, runs[method]["calls"], np.inf).min(axis=1)
    return np.asarray(np.divide(needed, needed.min(axis=0), out=needed.copy(), where=np.isfinite(needed)))
