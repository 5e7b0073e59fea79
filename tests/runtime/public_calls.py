"""A user's script that calls the public names, from JAX's default float32. It prints what went wrong, as JSON."""

import dataclasses
import inspect
import json
import logging
import os
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import jax
import jax.numpy as jnp
import matplotlib
import numpy as np
import optax
import pandas as pd


def process():
    return {
        "jax": dict(jax.config.values),
        "draw": float(jax.random.normal(jax.random.key(0))),
        "path": list(sys.path),
        "environment": dict(os.environ),
        "folder": os.getcwd(),
        "bytecode": sys.dont_write_bytecode,
        "logging": list(logging.root.handlers),
        "numpy": (np.geterr(), np.get_printoptions()),
        "style": {key: value for key, value in dict.items(matplotlib.rcParams) if key != "backend"},
    }


BEFORE = process()

import optscape as o  # noqa: E402
from optscape.pipeline.store import save_result  # noqa: E402

START, RNG = [0.7, -0.3], np.random.default_rng(0)
INPUTS, TARGETS = RNG.normal(size=(6, 2)), np.array([1.0, -1, 1, 1, -1, -1])
SCHEDULE = optax.linear_schedule(0.1, 0.01, 7)


def bowl(x):
    return (0.1 * x[0] ** 2 + x[1] ** 2) / 2


def quartic(w):
    return jnp.sum(w**4) / 3 + w @ w


def model(regulariser="l2"):
    return o.LinearModel(INPUTS, TARGETS, regulariser, 0.1)


def regression():
    return o.Regression(o.MLP([2, 4, 1]), INPUTS[:3], TARGETS[:3] / 3)


def weights():
    return o.MLP([2, 4, 1]).init(0)


def network_loss():
    return o.NetworkLoss(o.MLP([2, 4, 1]), "squared", (INPUTS[:1], TARGETS[:1]), weights=weights())


def at_start(objective):
    return objective(START), objective.gradient(START)


def hessian():
    operator = o.Hessian(bowl, START)
    return operator @ START, operator.eigenvalues(), operator.trace(3), operator.density(1, 2)


def written(name, text):
    Path(name).write_text(text)
    return name


def small_sweep(regulariser="l2", **options):
    return o.sweep(o.Dataset(INPUTS, TARGETS), regulariser, epochs=3, seeds=2, curvatures=[1], **options)


def small_probe():
    return o.probe_network(o.MLP([2, 4, 1]), weights(), INPUTS[:3], TARGETS[:3], epochs=20, surfaces={"points": 3})


def halved(run):
    return run.gaps[-1], 0.5 * run.gaps[0]


BOWLS = o.families.Family(lambda start: (o.Objective(bowl, 0.0, jnp.zeros_like), start), [(0.1, 1), (0.1, 1)])
CALLS = {
    "Agnes": lambda: o.Agnes(SCHEDULE, 0.1, 1.0).coefficients(np.arange(3)),
    "CurvatureSchedule": lambda: o.CurvatureSchedule(0.5, 0.1, 1.0)(np.arange(3)),
    "Dataset": lambda: o.Dataset(INPUTS, TARGETS),
    "GaussianNoise": lambda: o.run(bowl, o.GradientDescent(0.1), START, 3, noise=o.GaussianNoise(0.1, 0.1), runs=2),
    "GradientDescent": lambda: o.GradientDescent(SCHEDULE).coefficients(2),
    "Hessian": hessian,
    "LinearModel": lambda: [model(penalty).value(START) for penalty in ("g", quartic)],
    # Like agnes, it is a part for users' own JAX code and follows their precision, so both go through a call of ours.
    "MLP": lambda: o.Objective(lambda each: jnp.sum(o.MLP([2, 4, 1])(each, INPUTS)))(weights()),
    "Nesterov": lambda: o.Nesterov.from_momentum(0.1, SCHEDULE).coefficients(2),
    "NetworkLoss": lambda: (network_loss()(), network_loss().gradient()),
    "Objective": lambda: at_start(o.Objective(bowl)),
    "Path": lambda: o.run(bowl, o.Nesterov(0.1, 0.1), START, 3, keep=[1]),
    "PowerSchedule": lambda: o.PowerSchedule(0.1, 0.5)(np.arange(3)),
    "Regression": lambda: (regression().objective(weights()), regression().residuals(weights(), INPUTS, TARGETS)),
    "agnes": lambda: o.run(bowl, o.agnes(0.1, 0.1, 1.0), START, 3),
    "compare": lambda: o.compare(bowl, {"a": optax.lookahead(optax.sgd(0.1), 2, 0.3)}, START, 3),
    "curvature_profile": lambda: o.curvature_profile(bowl, [0.0, 0.0], [0.01, 0.1, 1.0]),
    "diagnose": lambda: o.diagnose(bowl, START, steps=5, runs=30),
    "ellipse": lambda: at_start(o.ellipse()),
    "exact_moments": lambda: o.exact_moments([0.1, 1], o.GradientDescent(SCHEDULE), START, 3),
    "families": lambda: o.families.smooth_convex(0.1),
    "gradient_noise": lambda: o.gradient_noise(network_loss(), 2),
    "heavy_ball": lambda: o.heavy_ball(bowl, 0.1, START, [0.1]),
    "load_result": lambda: (save_result({"inputs": INPUTS}, "result.zip"), o.load_result("result.zip")),
    "loss_slice": lambda: o.loss_slice(bowl, START, [START], [0.1, 0.2]),
    "mushrooms": lambda: o.mushrooms(),
    "nearest_minimiser": lambda: o.nearest_minimiser(regression(), weights()),
    "oscillating": lambda: at_start(o.oscillating(0.1, 1.3)),
    "probe": lambda: o.probe(network_loss(), parts="noise"),
    "probe_line": lambda: o.probe_line(o.Objective(bowl), START),
    "probe_network": small_probe,
    "quadratic": lambda: at_start(o.quadratic([0.1, 1.0])),
    "random_direction": lambda: o.random_direction(weights()),
    "read_dataset": lambda: o.read_dataset(written("table.csv", "width,label\n0.1,0\n0.7,1\n0.3,1\n")),
    "refute": lambda: o.refute(halved, o.GradientDescent(SCHEDULE), BOWLS, 3, effort=0.01),
    "refute_all": lambda: o.refute_all({"a": halved}, o.GradientDescent(SCHEDULE), BOWLS, 3, effort=0.01),
    "run": lambda: o.run(model(quartic), o.GradientDescent(SCHEDULE), START, 3),
    "run_batch": lambda: o.run_batch(bowl, o.GradientDescent(0.1), [START, START], 3),
    "save_study": lambda: o.save_study(small_sweep(), "study"),
    "solve_optimum": lambda: o.solve_optimum(model(quartic)),
    "sparse_sgd": lambda: o.sparse_sgd(model(), [SCHEDULE], np.zeros(2), 2, 2, "file"),
    "sweep": lambda: small_sweep(quartic, optimiser=optax.sgd(0.1)),
    "MiniBatches": lambda: o.run(model(), o.GradientDescent(0.1), START, 3, noise=o.MiniBatches(2)),
    "tune_and_compare": lambda: o.tune_and_compare(
        {"bowl": {"function": bowl, "start": START, "minimum": 0}},
        {"sgd": {"use": "sgd", "tune": {"learning_rate": [0.1, 0.3]}}},
        budget=3,
    ),
    "use_device": lambda: o.use_device("cpu"),
}


def numbers(result):
    """Every array and float in a result, lazy attributes and tables too."""
    if isinstance(result, np.ndarray | jax.Array | np.floating | float):
        if np.asarray(result).dtype.kind == "f":
            yield np.asarray(result)
    elif isinstance(result, pd.DataFrame):
        yield from numbers([column.to_numpy() for _, column in result.items()])
    elif isinstance(result, dict | list | tuple):
        for item in result.values() if isinstance(result, dict) else result:
            yield from numbers(item)
    elif dataclasses.is_dataclass(result):
        lazy = inspect.getmembers(type(result), lambda member: isinstance(member, property | cached_property))
        names = [field.name for field in dataclasses.fields(result)] + [name for name, _ in lazy]
        yield from numbers([getattr(result, name) for name in names if not name.startswith("_")])
        yield from numbers(result.tables() if hasattr(result, "tables") else None)


def in_double(call):
    with jax.enable_x64(True):
        return list(numbers(call()))


def faults(name):
    found = list(numbers(CALLS[name]()))
    if any(array.dtype != np.float64 for array in found):
        yield "a result is not float64"
    with ThreadPoolExecutor(1) as thread:
        expected = thread.submit(in_double, CALLS[name]).result()
    if [array.tobytes() for array in found] != [array.tobytes() for array in expected]:
        yield "the results depend on the caller's precision or thread"
    member = getattr(o, name)
    with suppress(Exception):
        member(*[None for each in inspect.signature(member).parameters.values() if each.default is each.empty])
    with suppress(o.InputError):
        o.run(lambda x: x[5], o.GradientDescent(0.1), START, 1)
    yield from (f"it changes the caller's {part}" for part, now in process().items() if now != BEFORE[part])


if __name__ == "__main__":
    warnings.simplefilter("error", o.PrecisionWarning)
    members = {name: getattr(o, name) for name in o.__all__}
    errors = {name for name, member in members.items() if inspect.isclass(member) and issubclass(member, Exception)}
    report = {name: ["it has no call here"] for name in set(members) - errors - set(CALLS)}
    report |= {name: found for name in CALLS if (found := list(faults(name)))}
    print(json.dumps(report))
