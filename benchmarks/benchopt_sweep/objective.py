import numpy as np
from benchopt import BaseObjective

STRENGTH = 1e-3


class Objective(BaseObjective):
    name = "Logistic regression"

    def set_data(self, features, signs):
        self.features, self.signs = features, signs

    def get_objective(self):
        return {"features": self.features, "signs": self.signs, "strength": STRENGTH}

    def evaluate_result(self, weights):
        return np.logaddexp(0, -self.signs * (self.features @ weights)).mean() + STRENGTH * weights @ weights / 2

    def get_one_result(self):
        return {"weights": np.zeros(self.features.shape[1])}
