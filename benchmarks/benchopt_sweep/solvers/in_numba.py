import numpy as np
from benchopt import BaseSolver
from benchopt.stopping_criterion import NoCriterion
from numba import njit


@njit(cache=True, fastmath=True)
def run_epoch(weights, starts, columns, entries, signs, rows, step, strength):
    """The weights are kept as a multiple of a vector, so that a step costs only its row's non-zeros."""
    scale = 1.0
    for row in rows:
        score = 0.0
        for entry in range(starts[row], starts[row + 1]):
            score += entries[entry] * weights[columns[entry]]
        pull = step * signs[row] / (1 + np.exp(signs[row] * scale * score))
        scale *= 1 - step * strength
        pull /= scale
        for entry in range(starts[row], starts[row + 1]):
            weights[columns[entry]] += pull * entries[entry]
    weights *= scale


class Solver(BaseSolver):
    name = "Numba"
    parameters = {"schedule": ["constant", "0", "0.25", "0.5", "0.75", "1"], "seed": list(range(10))}  # noqa: RUF012
    stopping_criterion = NoCriterion(strategy="callback")

    def set_objective(self, features, signs, strength):
        self.data, self.strength = (features.indptr, features.indices, features.data, signs), strength
        self.rows, self.size = features.shape

    def get_next(self, epoch):
        return epoch + 1

    def run(self, callback):
        self.weights, rng, epoch = np.zeros(self.size), np.random.default_rng(self.seed), 0
        while callback():
            epoch += 1
            step = 0.01 if self.schedule == "constant" else 0.1 / epoch ** (1 / (2 - float(self.schedule)))
            run_epoch(self.weights, *self.data, rng.integers(self.rows, size=self.rows), step, self.strength)

    def get_result(self):
        return {"weights": self.weights}
