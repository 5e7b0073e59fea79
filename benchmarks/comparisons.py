"""Tuning a method on a grid of 7 rates × 5 seeds in float32, and the whole command that compares three."""

import os
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pandas as pd
import torch
import yaml
from harness import Case, Peer, Side, relative
from sklearn.datasets import load_digits
from torch_training import RATES, SEEDS, STEPS_A_RECORD, batches, training

import optscape
from optscape.studies.comparison.jobs import prepare
from optscape.studies.comparison.settings import ComparisonStudy

HERE = Path(__file__).resolve().parent
METHODS = {
    "SGD": {"use": "sgd"},
    "Nesterov": {"use": "sgd", "momentum": 0.9, "nesterov": True},
    "Adam": {"use": "adam"},
}
STRENGTH, TOLERANCE = 1e-3, 1e-3


def tuning_a_linear_model(steps=20_000) -> Case:
    data = optscape.mushrooms()
    inputs, signs = data.features.toarray().astype(np.float32), data.targets.astype(np.float32)
    with jax.enable_x64(False):  # The peer gets its batches for nothing.
        streams = [np.array(list(islice(batches(len(signs), 32, seed), steps))) for seed in SEEDS]
        arrays, streams = jax.device_put(((inputs, signs), streams))

    def peer():
        with jax.enable_x64(False):
            return np.array(
                [np.mean([_adam_in_jax(*arrays, rate, rows) for rows in streams]) for rate in RATES["Adam"]]
            )

    peers = [Peer([Side("JAX with optax, one run at a time", peer, _units(steps))], 4, 8)]
    ours = _ours({"data": data, "strength": STRENGTH}, 32, steps)
    return Case("Tuning, linear on mushrooms", "µs a step", ours, peers, relative, TOLERANCE)


def tuning_a_network(sizes, batch_size, steps, *targets) -> Case:
    """The peer's time is that of one seed. Its other seeds run once, for the agreement."""
    inputs, labels = _digits()
    tensors = torch.tensor(inputs).float(), torch.tensor(labels)

    def peer(seed=SEEDS[0]):
        ends = []
        for rate in RATES["Adam"]:
            model, step = training(sizes, *tensors, batch_size, "Adam", rate, seed)
            for _ in range(steps):
                step()
            with torch.no_grad():
                ends.append(torch.nn.functional.cross_entropy(model(tensors[0]), tensors[1]).item())
        return np.array(ends)

    def disagreement(ours, first):
        return relative(ours, np.mean([first, *map(peer, SEEDS[1:])], axis=0))

    peers = [Peer([Side("PyTorch, fused Adam", peer, _units(steps) // len(SEEDS))], *targets)]
    ours = _ours({"data": (inputs, labels), "sizes": sizes}, batch_size, steps)
    return Case(f"Tuning, {'-'.join(map(str, sizes))} on digits", "µs a step", ours, peers, disagreement, TOLERANCE)


def whole_command(steps=2000) -> Case:
    """Both start in a new folder with no compiled code, and end with their figures and page."""

    def in_new_folder(work):
        with TemporaryDirectory() as scratch:
            folder, (inputs, labels) = Path(scratch, "digits"), _digits()
            shutil.copytree(HERE / "benchopt_peer", folder)
            pd.DataFrame(inputs).add_prefix("pixel").assign(label=labels).to_csv(folder / "digits.csv", index=False)
            return work(folder)

    def command(folder, *arguments):
        paths = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(HERE)]))
        fresh = {"PYTHONPATH": paths, "JAX_ENABLE_COMPILATION_CACHE": "false"}
        subprocess.run(arguments, cwd=folder, env=os.environ | fresh, check=True, stdout=subprocess.DEVNULL)

    def ours(folder):
        study = _study({"data": "digits.csv", "sizes": [64, 64, 10]}, 32, steps, METHODS) | {"seeds": len(SEEDS)}
        (folder / "digits.yaml").write_text(yaml.safe_dump(study | {"records": 2 * steps // STEPS_A_RECORD}))
        command(folder, sys.executable, "-m", "optscape", "compare", "digits.yaml", "--out", "out")
        return pd.read_csv(folder / "out/trials.csv").sort_values("method", kind="stable")["mean"].to_numpy()

    def peer(folder):
        options = ["--max-runs", str(steps // STEPS_A_RECORD), "--no-timeout", "--no-display", "--output", "runs"]
        command(folder, Path(sys.executable).with_name("benchopt"), "run", ".", *options)
        ends = pd.read_parquet(folder / "outputs/runs.parquet").query(f"stop_val == {steps}")
        return ends.groupby(["p_solver_method", "p_solver_rate"]).objective_value.mean().to_numpy()

    peers = [Peer([Side("Benchopt with PyTorch solvers", lambda: in_new_folder(peer), 1)], 3, 6)]
    side = Side("optscape", lambda: in_new_folder(ours), 1)
    return Case("optscape compare, three methods", "s", side, peers, relative, TOLERANCE, cold=True)


def _digits():
    pixels, labels = load_digits(return_X_y=True)
    return pixels / 16, labels


def _units(steps):
    return steps * len(RATES["Adam"]) * len(SEEDS)


def _study(problem, batch_size, steps, names):
    methods = {name: METHODS[name] | {"tune": {"learning_rate": RATES[name]}} for name in names}
    effort = {"budget": steps, "batch_size": batch_size, "precision": "float32", "tuning_seeds": len(SEEDS)}
    return {"problems": {"problem": problem}, "methods": methods, **effort}


def _ours(problem, batch_size, steps):
    settings = ComparisonStudy(**_study(problem, batch_size, steps, ["Adam"]))
    (entrant,) = prepare(settings)[1].values()

    def work():
        return np.array([trial["mean"] for trial in entrant.tuned()[1]["trials"]])

    return Side("optscape", work, _units(steps))


@jax.jit
def _adam_in_jax(inputs, signs, rate, stream):
    def loss(weights, rows):
        return jnp.mean(jax.nn.softplus(-signs[rows] * (inputs[rows] @ weights))) + STRENGTH * weights @ weights / 2

    def step(carry, rows):
        updates, state = optimiser.update(jax.grad(loss)(carry[0], rows), carry[1])
        return (optax.apply_updates(carry[0], updates), state), None

    optimiser, start = optax.adam(rate), jnp.zeros(inputs.shape[1])
    return loss(jax.lax.scan(step, (start, optimiser.init(start)), stream)[0][0], slice(None))
