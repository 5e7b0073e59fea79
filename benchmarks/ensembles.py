"""SGD, Nesterov's method and AGNES on a quadratic with both kinds of noise. Every side shares its draws among them."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from harness import Case, Peer, Side

import optscape

MU, ADDITIVE, MULTIPLICATIVE, STEP_SIZE = 0.01, 0.1, 0.5, 0.4
METHODS = {
    "gd": optscape.GradientDescent(STEP_SIZE),
    "nesterov": optscape.Nesterov(STEP_SIZE, MU),
    "agnes": optscape.Agnes(STEP_SIZE, MU, MULTIPLICATIVE),
}
COEFFICIENTS = [tuple(map(float, method.coefficients())) for method in METHODS.values()]


def three_methods(size=8, runs=10_000, steps=300, work="Three methods, noisy 8-D quadratic", targets=(2, 4)) -> Case:
    """Each side returns the mean of f and its standard error, by method and step."""
    curvature, noise = np.linspace(MU, 1, size), optscape.GaussianNoise(ADDITIVE, MULTIPLICATIVE)
    exact = [optscape.exact_moments(curvature, m, np.ones(size), steps, noise).gap[-1] for m in METHODS.values()]

    def ours():
        paths = optscape.compare(optscape.quadratic(curvature), METHODS, np.ones(size), steps, noise=noise, runs=runs)
        return np.array([(path.values, path.errors) for path in paths.values()])

    def disagreement(*answers):
        return max(np.abs((answer[:, 0, -1] - exact) / answer[:, 1, -1]).max() for answer in answers)

    def sides(kind, note=""):
        problem = (curvature[:, None], runs, steps, kind)
        return [
            Side(f"vectorised NumPy{note}", lambda: _in_numpy(*problem), runs * steps),
            Side(f"plain JAX{note}", lambda: np.asarray(_in_jax(*problem)), runs * steps),
        ]

    # Our draws are in single precision, so the peers get a second try with such draws.
    peers = [Peer(sides(np.float64), *targets), Peer(sides(np.float32, ", float32 draws"))]
    measure = "standard errors from exact"
    return Case(work, "ns a run and step", Side("optscape", ours, runs * steps), peers, disagreement, 4, measure)


def _step(xp, curvature, states, factor, tilt):
    """The same lines serve NumPy and JAX. The runs are on the last axis, which is the faster way for both."""
    slopes, moved, records = curvature * factor, [], []
    for (ahead, velocity), (eta, alpha, rho) in zip(states, COEFFICIENTS, strict=True):
        gradient = slopes * ahead + tilt
        ahead = point = ahead - eta * gradient
        if rho:
            velocity = rho * (velocity - alpha**0.5 * gradient)
            ahead = point + alpha**0.5 * velocity
        values = curvature[:, 0] / 2 @ (point * point)
        moved.append((ahead, velocity))
        records.append([values.mean(), values.std() / len(values) ** 0.5])
    return moved, xp.array(records)


def _noise(factor, tilt):
    return 1 + MULTIPLICATIVE * factor.astype(float, copy=False), ADDITIVE / len(tilt) ** 0.5 * tilt.astype(
        float, copy=False
    )


def _in_numpy(curvature, runs, steps, kind):
    rng, shape, records = np.random.default_rng(0), (len(curvature), runs), []
    states = [(np.ones(shape), np.zeros(shape))] * len(METHODS)
    for _ in range(steps):
        draws = _noise(rng.standard_normal(runs, kind), rng.standard_normal(shape, kind))
        states, record = _step(np, curvature, states, *draws)
        records.append(record)
    return np.moveaxis(records, 0, -1)


@partial(jax.jit, static_argnums=(1, 2, 3))
def _in_jax(curvature, runs, steps, kind):
    shape = (len(curvature), runs)

    def step(states, keys):
        draws = _noise(jax.random.normal(keys[0], (runs,), kind), jax.random.normal(keys[1], shape, kind))
        return _step(jnp, curvature, states, *draws)

    states = [(jnp.ones(shape), jnp.zeros(shape))] * len(METHODS)
    return jnp.moveaxis(jax.lax.scan(step, states, jax.random.split(jax.random.key(0), (steps, 2)))[1], 0, -1)
