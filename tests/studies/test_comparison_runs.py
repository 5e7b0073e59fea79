"""A comparison's curves against loops that share no code with it."""

import logging
import tracemalloc

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from scipy.linalg import norm
from scipy.optimize import minimize
from scipy.sparse import random_array
from scipy.special import expit, log_softmax, softmax

import optscape
from optscape import tune_and_compare
from optscape.intervals import mean_interval
from optscape.theory.guarantees import theorem15
from optscape.theory.problem import Problem

RNG = np.random.default_rng(0)
INPUTS = RNG.normal(size=(50, 4)) * [1, 3, 0.3, 1] + 0.5
SIGNS, CLASSES = np.where(INPUTS[:, 0] + RNG.normal(size=50) > 0.5, 1.0, -1.0), RNG.integers(3, size=50)
LOGISTIC = {"data": (INPUTS, SIGNS), "strength": 0.01}
BOWL = {"function": lambda x: x @ (np.array([0.1, 1.0, 4.0]) * x) / 2, "start": [1.0, -2.0, 0.5], "minimum": 0}


def batches(seed, steps, size=8, rows=50):
    rng = np.random.default_rng(seed)
    return np.concatenate([rng.integers(rows, size=rows) for _ in range(steps)])[: steps * size].reshape(steps, size)


def value(w, rows=slice(None)):
    return np.logaddexp(0, -SIGNS[rows] * (INPUTS[rows] @ w)).mean() + 0.005 * w @ w


def gradient(w, rows=slice(None)):
    return -INPUTS[rows].T @ (SIGNS[rows] * expit(-SIGNS[rows] * (INPUTS[rows] @ w))) / len(SIGNS[rows]) + 0.01 * w


def sgd_loop(rate, seed, steps):
    w, velocity, values = np.zeros(4), 0, [value(np.zeros(4))]
    for step, rows in enumerate(batches(seed, steps)):
        velocity = 0.9 * velocity + gradient(w, rows)
        w = w - (rate(step) if callable(rate) else rate) * velocity
        values.append(value(w))
    return values


def curve(found, method):
    return found.curves[found.curves.method == method].set_index("gradient_calls")


def test_sgd_is_tuned_on_other_seeds_and_then_follows_a_plain_loop(monkeypatch):
    monkeypatch.setattr("optscape.methods.task.CHUNK_STEPS", 16)
    rates = [0.001, 0.02, 1.0]
    methods = {
        "tuned": {"use": "sgd", "momentum": 0.9, "tune": {"learning_rate": rates}},
        "cosine": {"use": "sgd", "momentum": 0.9, "learning_rate": 0.1, "schedule": "cosine", "warmup": 0.25},
    }
    found = tune_and_compare({"p": LOGISTIC}, methods, budget=40, batch_size=8, seeds=4)
    trials = [np.mean([sgd_loop(rate, 10**6 + seed, 40)[-1] for seed in range(3)]) for rate in rates]
    assert found.trials["mean"].tolist() == pytest.approx(trials, rel=1e-11)

    def cosine(step):
        return 0.1 * ((step + 1) / 10 if step < 10 else (1 + np.cos(np.pi * (step - 10) / 30)) / 2)

    best = minimize(value, np.zeros(4), jac=gradient, tol=1e-12).fun
    for method, rate in {"tuned": rates[np.argmin(trials)], "cosine": cosine}.items():
        expected = np.maximum(mean_interval(np.array([sgd_loop(rate, seed, 40) for seed in range(4)])), best)
        assert curve(found, method)[["mean", "low", "high"]].T.to_numpy() == pytest.approx(np.array(expected), rel=1e-9)
    assert found.problems["p"]["minimum"] == pytest.approx(best, rel=1e-12)


@pytest.mark.parametrize(("precision", "tolerance"), [("float64", 1e-10), ("float32", 1e-4)])
def test_adam_on_a_network_follows_pytorch(precision, tolerance):
    torch = pytest.importorskip("torch")
    problem = {"data": (INPUTS, CLASSES), "sizes": [4, 5, 3], "held_out": 0.2}
    options = {"budget": 30, "batch_size": 8, "seeds": 2, "precision": precision}
    found = tune_and_compare({"p": problem}, {"Adam": {"use": "adam", "learning_rate": 0.02}}, **options)

    held, kept = (np.sort(part) for part in np.split(np.random.default_rng(0).permutation(50), [10]))
    inputs, classes, curves, accuracies = torch.tensor(INPUTS), torch.tensor(CLASSES), [], []
    for seed in range(2):
        layers = [[torch.tensor(a, requires_grad=True) for a in layer] for layer in optscape.MLP([4, 5, 3]).init(seed)]
        optimiser = torch.optim.Adam([*layers[0], *layers[1]], 0.02)

        def logits(rows, layers=layers):
            return torch.nn.functional.linear(torch.nn.functional.linear(inputs[rows], *layers[0]).tanh(), *layers[1])

        curves.append([])
        for rows in kept[batches(seed, 30, rows=40)]:
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(logits(rows), classes[rows]).backward()
            optimiser.step()
            curves[-1].append(torch.nn.functional.cross_entropy(logits(kept), classes[kept]).item())
        accuracies.append((logits(held).argmax(1) == classes[held]).double().mean().item())
    means = curve(found, "Adam")["mean"].to_numpy()[1:]
    assert means == pytest.approx(np.mean(curves, axis=0), rel=tolerance)
    assert (means == pytest.approx(np.mean(curves, axis=0), rel=1e-10)) == (precision == "float64")
    assert found.ranking.accuracy[0] == pytest.approx(np.mean(accuracies))


def searching_loop(optimiser, budget, rows_by_step=None):
    """f after the last step that each number of calls pays for, with the calls counted by a callback."""
    calls = []

    def loss(w, rows):
        jax.debug.callback(calls.append, w)
        return jnp.logaddexp(0, -jnp.asarray(SIGNS)[rows] * (jnp.asarray(INPUTS)[rows] @ w)).mean() + 0.005 * w @ w

    @jax.jit
    def step(w, state, rows):
        def batch(w):
            return loss(w, rows)

        reuses = rows_by_step is None and optax.tree.get(state, "grad") is not None
        f, g = optax.value_and_grad_from_state(batch)(w, state=state) if reuses else jax.value_and_grad(batch)(w)
        updates, state = optimiser.update(g, state, w, value=f, grad=g, value_fn=batch)
        return w + updates, state

    w, state, values = jnp.zeros(4), optimiser.init(jnp.zeros(4)), np.full(budget + 1, value(np.zeros(4)))
    for steps in range(budget + 1):
        w, state = step(w, state, np.arange(50) if rows_by_step is None else rows_by_step[steps])
        jax.effects_barrier()
        if len(calls) > budget:
            return values, steps
        values[len(calls) :] = value(np.asarray(w))
    raise AssertionError("each step takes a call")


BACKTRACKING = optax.chain(optax.sgd(5.0), optax.scale_by_backtracking_linesearch(30))


@pytest.mark.parametrize(
    ("entry", "optimiser", "batch_size"),
    [
        ("lbfgs", optax.lbfgs(), "full"),
        pytest.param("lbfgs", optax.lbfgs(), 8, marks=pytest.mark.thorough),
        ({"use": "sgd", "learning_rate": 5, "line_search": "backtracking"}, BACKTRACKING, 8),
    ],
)
def test_line_searches_pay_for_every_call(entry, optimiser, batch_size):
    found = tune_and_compare({"p": LOGISTIC}, {"m": entry}, budget=17, batch_size=batch_size, seeds=1)
    values, steps = searching_loop(optimiser, 17, None if batch_size == "full" else batches(0, 18))
    assert curve(found, "m")["mean"].to_numpy() == pytest.approx(values, rel=1e-11)
    assert found.ranking.steps[0] == steps < 17


def test_lbfgs_without_a_search_follows_the_two_loop_recursion():
    entry = {"use": "lbfgs", "learning_rate": 0.5, "memory_size": 3, "linesearch": None}
    found, points = tune_and_compare({"p": LOGISTIC}, {"m": entry}, budget=12), [np.zeros(4)]
    for _ in range(12):
        slopes = [gradient(point) for point in points]
        pairs = list(zip(np.diff(points, axis=0), np.diff(slopes, axis=0), strict=True))[-3:]
        way, shares = slopes[-1], []
        for s, y in reversed(pairs):
            shares.append(s @ way / (s @ y))
            way = way - shares[-1] * y
        way = way * (pairs[-1][0] @ pairs[-1][1] / np.sum(pairs[-1][1] ** 2) if pairs else min(1, 1 / norm(way)))
        for (s, y), share in zip(pairs, reversed(shares), strict=True):
            way = way + (share - y @ way / (s @ y)) * s
        points.append(points[-1] - 0.5 * way)
    assert curve(found, "m")["mean"].tolist() == pytest.approx(list(map(value, points)), rel=1e-11)


def test_a_searchs_last_call_is_not_reused_where_a_wrapper_moves_elsewhere():
    inner = optax.chain(optax.sgd(0.1), optax.scale_by_backtracking_linesearch(5, store_grad=True))

    def update(grads, state, params, *, value, grad, value_fn):
        updates, state = inner.update(grads, state, params, value=value, grad=grad, value_fn=value_fn)
        return updates / 2, state

    methods = {"halved": optax.GradientTransformationExtraArgs(inner.init, update)}
    (row,) = tune_and_compare({"p": BOWL}, methods, budget=8).ranking.itertuples()
    end = BOWL["start"] * (1 - 0.05 * np.array([0.1, 1.0, 4.0])) ** 4
    assert (row.steps, row.mean) == (4, pytest.approx(BOWL["function"](end), rel=1e-12))


def extragradient(step_size, looks=1):
    def update(grads, state, params, *, value_fn, **_):
        for _ in range(looks):
            grads = jax.grad(value_fn)(params - step_size * grads)
        return -step_size * grads, state

    return optax.GradientTransformationExtraArgs(lambda _: (), update)


def test_a_users_further_gradients_are_counted_and_come_from_the_same_batch():
    methods = {"m": {"use": extragradient, "tune": {"step_size": [0.1, 1e-4], "looks": [2]}}}
    found, w = tune_and_compare({"p": LOGISTIC}, methods, budget=20, batch_size=8, seeds=1), np.zeros(4)
    for rows in batches(0, 6):
        w = w - 0.1 * gradient(w - 0.1 * gradient(w - 0.1 * gradient(w, rows), rows), rows)
    assert (found.ranking.steps[0], found.ranking["mean"][0]) == (6, pytest.approx(value(w), rel=1e-12))


def test_a_sparse_model_of_many_classes_follows_a_plain_loop():
    features = random_array((50, 300), density=0.015, rng=0).tocsr()
    problem = {"data": (features, np.array(["x", "y", "z"])[CLASSES]), "loss": "cross_entropy"}
    methods = {"m": {"use": "gradient_descent", "step_size": 2.0}}
    found = tune_and_compare({"p": problem}, methods, budget=12, batch_size=8, seeds=1)
    dense, chosen, w = features.toarray(), np.eye(3)[CLASSES], np.zeros((300, 3))

    def objective(flat):
        return -(log_softmax(dense @ flat.reshape(300, 3), axis=1) * chosen).sum() / 50 + 5e-4 * flat @ flat

    def slope(w, rows):
        return dense[rows].T @ (softmax(dense[rows] @ w, axis=1) - chosen[rows]) / len(rows) + 1e-3 * w

    for rows in batches(0, 12):
        w = w - 2 * slope(w, rows)
    assert found.ranking["mean"][0] == pytest.approx(objective(w.ravel()), rel=1e-12)
    for _ in range(600):
        w = w - 30 * slope(w, np.arange(50))
    assert found.problems["p"]["minimum"] == pytest.approx(objective(w.ravel()), rel=1e-9)


def test_noise_scoring_points_and_the_papers_methods_are_those_of_run():
    methods = {
        "agnes": (
            {"use": "agnes", "mu": 0.1, "sigma": 1, "tune": {"step_size": [0.1, 1e-5]}},
            optscape.Agnes(0.1, 0.1, 1),
        ),
        "convex": ({"use": "convex_nesterov", "step_size": 0.1}, None),
        "free": ({"use": "schedule_free_sgd", "learning_rate": 0.1}, optax.contrib.schedule_free_sgd(0.1)),
    }
    problem = BOWL | {"noise": {"additive": 0.1, "multiplicative": 0.5}}
    found = tune_and_compare({"p": problem}, {name: entry for name, (entry, _) in methods.items()}, budget=15, seeds=2)
    convex = optscape.Nesterov.from_momentum(0.1, lambda n: n / (n + 3))
    theirs = {name: method or convex for name, (_, method) in methods.items()}
    noise = optscape.GaussianNoise(0.1, 0.5)
    paths = [optscape.compare(BOWL["function"], theirs, BOWL["start"], 15, noise=noise, seed=seed) for seed in (0, 1)]
    for name in methods:
        expected = np.mean([each[name].values for each in paths], axis=0)
        assert curve(found, name)["mean"].to_numpy() == pytest.approx(expected, rel=1e-6)


def test_a_linear_models_prescriptions_are_the_theorems():
    problems = {"p": {"data": (INPUTS, SIGNS), "loss": "squared"}, "net": {"data": (INPUTS, SIGNS), "sizes": [4, 1]}}
    methods = {"AGNES": {"use": "agnes", "prescribed": True}}
    linear, network = tune_and_compare(problems, methods, budget=5, batch_size=2, seeds=2).ranking.to_dict("records")
    hessian = INPUTS.T @ INPUTS / 50 + 1e-3 * np.eye(4)
    end, (mu, *_, smoothness) = np.linalg.solve(hessian, INPUTS.T @ SIGNS / 50), np.linalg.eigvalsh(hessian)

    def variance(w):
        return (INPUTS * (INPUTS @ w - SIGNS)[:, None]).var(axis=0).sum() / 2

    points = [share * end for share in np.linspace(0, 0.999, 2000)]
    sigma = max(max(variance(w) - 2 * variance(end), 0) / np.sum((hessian @ (w - end)) ** 2) for w in points) ** 0.5
    noise = optscape.GaussianNoise(0.0, linear["settings"]["sigma"])
    method = theorem15(Problem(optscape.quadratic(hessian), smoothness, mu, mu), noise).method
    assert linear["settings"] == pytest.approx({"step_size": method.step_size, "mu": mu, "sigma": method.sigma})
    assert method.sigma == pytest.approx(sigma, rel=0.05)
    assert (network["outcome"], network["settings"]) == ("not_prescribed", None)


def test_more_settings_seeds_and_calls_compile_nothing_more_and_take_no_more_memory(caplog):
    def study(rates, **options):
        methods = {"Adam": {"use": "adam", "b1": 0.77, "tune": {"learning_rate": rates}}}
        caplog.clear()
        tracemalloc.start()
        with jax.log_compiles(), caplog.at_level(logging.WARNING):
            tune_and_compare({"p": LOGISTIC | {"minimum": 0}}, methods, batch_size=8, records=4, **options)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return sum(record.message.startswith("Compiling jit(_advance") for record in caplog.records), peak

    assert study("auto", budget=10, seeds=7)[0] == 1
    (compiled, short), (_, long) = (study([0.01, 0.02], budget=budget, seeds=1) for budget in (8200, 60_000))
    assert compiled == 0
    assert long < 1.5 * short  # All its batches at once would take five times as much.
