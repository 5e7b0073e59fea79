"""optscape against the tools that a user would pick instead, in one run on one core: ``make benchmark``.

Each comparison first checks that both sides compute the same thing.
"""

import os

if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", PJRT_NPROC="1", JAX_PLATFORMS="cpu")

import time
from itertools import pairwise

import numpy as np
import torch
from scipy.sparse import csr_array, random_array
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.linear_model import LogisticRegression, SGDClassifier

import optscape
from optscape.data.teacher import teacher_labels
from optscape.methods.schedules import curvature_grid

STUDENT = optscape.MLP([12, *[35] * 9, 1])
STUDENT_DATA = teacher_labels(optscape.MLP([12, *[20] * 6, 1]), 100, seed=0)


def timed(work, repeats=3):
    """The result, the first call's seconds (with any compilation), and the best of the later calls'."""
    seconds = []
    for _ in range(1 + repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return result, seconds[0], min(seconds[1:])


def report(task, peer, unit, count, first, ours, theirs, agreement):
    scale = {"ns": 1e9, "µs": 1e6, "ms": 1e3}[unit.split()[0]] / count
    times = f"{ours * scale:.3g} | {theirs * scale:.3g} | {unit}"
    print(
        f"| {task} | {peer} | {times} | {theirs / ours:.1f}× | {max(first - ours, 0):.1f} s | {agreement} |", flush=True
    )


def torch_problem(sizes, weights, inputs, targets):
    layers = [torch.nn.Linear(n, m, dtype=torch.float64) for n, m in pairwise(sizes)]
    for layer, (weight, bias) in zip(layers, weights, strict=True):
        layer.weight.data, layer.bias.data = torch.tensor(weight), torch.tensor(bias)
    model = torch.nn.Sequential(*[module for layer in layers for module in (layer, torch.nn.Tanh())][:-1])
    x, y = torch.tensor(inputs), torch.tensor(targets)
    return list(model.parameters()), lambda: torch.nn.functional.mse_loss(model(x), y) / 2


def student_training(epochs=10_000):
    objective, start = optscape.Regression(STUDENT, *STUDENT_DATA).objective, STUDENT.init(0)
    method = optscape.Nesterov.from_momentum(0.005, 0.99)

    def peer():
        parameters, loss = torch_problem(STUDENT.sizes, start, *STUDENT_DATA)
        optimiser, curve = torch.optim.SGD(parameters, lr=0.005, momentum=0.99, nesterov=True), []
        for _ in range(epochs):
            optimiser.zero_grad()
            value = loss()
            value.backward()
            optimiser.step()
            curve.append(value.item())
        return np.array(curve)

    path, first, ours = timed(lambda: optscape.run(objective, method, start, epochs, at_lookahead=True))
    curve, _, theirs = timed(peer, repeats=1)
    difference = np.abs(path.values[:-1] / curve - 1).max()
    assert difference < 1e-4, difference
    report(
        "Student training", "PyTorch eager", "µs an epoch", epochs, first, ours, theirs, f"losses to {difference:.0e}"
    )
    return [optscape.run(objective, method, STUDENT.init(seed), epochs).final for seed in range(5)]


def top_eigenvalue(task, network, trained, inputs, targets, tolerance=1e-8):
    """For each of the trained networks, to a residual of `tolerance` times the eigenvalue."""
    objective = optscape.Regression(network, inputs, targets).objective
    hessians = [optscape.Hessian(objective, weights) for weights in trained]
    problems = [torch_problem(network.sizes, weights, inputs, targets) for weights in trained]

    def peer(solve):
        for parameters, loss in problems:
            # As in PyHessian, the gradient's graph is built once and kept.
            gradient = torch.cat([g.ravel() for g in torch.autograd.grad(loss(), parameters, create_graph=True)])

            def product(vector, gradient=gradient, parameters=parameters):
                parts = torch.autograd.grad(gradient, parameters, torch.from_numpy(vector), retain_graph=True)
                return torch.cat([part.ravel() for part in parts]).numpy()

            yield solve(product, np.random.default_rng(0).standard_normal(len(gradient)))

    def power_iteration(product, vector):
        while True:
            vector = vector / np.linalg.norm(vector)
            image = product(vector)
            value = vector @ image
            if np.linalg.norm(image - value * vector) <= tolerance * abs(value):
                return value
            vector = image

    def lanczos(product, start):
        operator = LinearOperator((len(start),) * 2, product, dtype=float)
        return eigsh(operator, 1, which="LA", v0=start, ncv=12, tol=tolerance)[0][0]

    pairs, first, ours = timed(lambda: [hessian.eigenvalues(tolerance=tolerance) for hessian in hessians])
    values = np.array([each.values[0] for each in pairs])
    assert all(each.residuals[0] <= tolerance * each.values[0] for each in pairs)
    for name, solve in (("power iteration, as in PyHessian", power_iteration), ("SciPy's Lanczos", lanczos)):
        found, _, theirs = timed(lambda solve=solve: list(peer(solve)), repeats=2)
        difference = np.abs(values / found - 1).max()
        assert difference < 1e-10, difference
        report(
            task,
            f"PyTorch's products in {name}",
            "ms",
            len(trained),
            first,
            ours,
            theirs,
            f"values to {difference:.0e}",
        )


def step_size_grid(task, features, targets, epochs, seeds):
    rows, size = features.shape
    model, schedules = (
        optscape.LinearModel(features, targets, "l2", 1e-3),
        curvature_grid(0.01, 0.1, [0, 0.25, 0.5, 0.75, 1], rows),
    )
    narrow = csr_array(
        (features.data, features.indices.astype(np.int32), features.indptr.astype(np.int32)), features.shape
    )
    options = {"alpha": 1e-3, "fit_intercept": False, "learning_rate": "constant", "eta0": 0.01, "tol": None}

    def peer():  # One of the six schedules and one seed; its cost per step is that of all.
        return SGDClassifier("log_loss", max_iter=epochs, random_state=0, **options).fit(narrow, targets)

    values, first, ours = timed(
        lambda: optscape.sparse_sgd(model, list(schedules.values()), np.zeros(size), epochs, seeds, "shuffled"), 2
    )
    fitted, _, theirs = timed(peer)
    difference = abs(values[0, :, -1].mean() / model.value(fitted.coef_[0]) - 1)
    assert difference < 0.02, difference
    runs = len(schedules) * seeds
    report(
        task,
        "scikit-learn's SGDClassifier",
        "ns a step",
        rows * epochs * runs,
        first,
        ours,
        theirs * runs,
        f"F to {difference:.0e}",
    )


def optimum(features, targets):
    model = optscape.LinearModel(features, targets, "l2", 1e-3)
    peer = LogisticRegression(C=1e3 / len(targets), fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    found, first, ours = timed(lambda: optscape.solve_optimum(model))
    fitted, _, theirs = timed(lambda: peer.fit(features, targets))
    difference = abs(model.value(fitted.coef_[0]) - found.value)
    assert difference < 1e-13, difference
    report(
        "F* on mushrooms", "scikit-learn's LogisticRegression", "ms", 1, first, ours, theirs, f"F* to {difference:.0e}"
    )


def noisy_ensemble(size=8, runs=10_000, steps=500):
    curvature, method = np.linspace(0.01, 1, size), optscape.Nesterov(1.0, 0.01)
    objective, rho = optscape.quadratic(curvature), method.coefficients().momentum

    def peer():
        rng, x, v, means = np.random.default_rng(0), np.ones((runs, size)), np.zeros((runs, size)), []
        for _ in range(steps):
            gradient = curvature * (x + v) + 0.1 / size**0.5 * rng.standard_normal((runs, size), np.float32)
            x, v = x + v - gradient, rho * (v - gradient)
            means.append(np.mean(x**2 @ curvature) / 2)
        return means

    path, first, ours = timed(
        lambda: optscape.run(objective, method, np.ones(size), steps, noise=optscape.GaussianNoise(0.1), runs=runs)
    )
    means, _, theirs = timed(peer, repeats=2)
    errors = abs(path.values[-1] - means[-1]) / (2**0.5 * path.errors[-1])
    assert errors < 4, errors
    agreement = f"means {errors:.1f} standard errors apart"
    report("Noisy Nesterov, 10,000 runs", "NumPy", "ns a step", runs * steps, first, ours, theirs, agreement)


def main():
    torch.set_num_threads(1)
    print("| Task | Peer | optscape | Peer's | Unit | Ratio | Compilation | Agreement |")
    print("|---|---|--:|--:|---|--:|--:|---|")
    top_eigenvalue("Top eigenvalue of the five students", STUDENT, student_training(), *STUDENT_DATA)
    rng, wide = np.random.default_rng(0), optscape.MLP([100, 700, 700, 700, 1])
    top_eigenvalue(
        "The same, 1.05 million parameters",
        wide,
        [wide.init(0)],
        rng.normal(size=(100, 100)),
        rng.normal(size=(100, 1)),
    )
    records = optscape.mushrooms()
    step_size_grid("ℓ₂ grid on mushrooms", records.features, records.targets, epochs=100, seeds=10)
    sparse = random_array((20_000, 47_000), density=74 / 47_000, rng=rng, format="csr")
    step_size_grid("ℓ₂ grid, 20,000 × 47,000", sparse, np.sign(sparse @ rng.normal(size=47_000)), epochs=10, seeds=3)
    optimum(records.features, records.targets)
    noisy_ensemble()


if __name__ == "__main__":
    main()
