from benchopt import BaseSolver
from benchopt.stopping_criterion import NoCriterion
from torch_training import OPTIMISERS, RATES, SEEDS, STEPS_A_RECORD, training


class Solver(BaseSolver):
    name = "PyTorch"
    parameters = {"method, rate": [(name, rate) for name in OPTIMISERS for rate in RATES[name]], "seed": list(SEEDS)}  # noqa: RUF012
    stopping_criterion = NoCriterion(strategy="callback")

    def set_objective(self, inputs, targets):
        self.data = inputs, targets

    def get_next(self, steps):
        return steps + STEPS_A_RECORD

    def run(self, callback):
        self.model, step = training([64, 64, 10], *self.data, 32, self.method, self.rate, self.seed)
        while callback():
            step()

    def get_result(self):
        return {"model": self.model}
