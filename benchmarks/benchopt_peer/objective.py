import torch
from benchopt import BaseObjective


class Objective(BaseObjective):
    name = "Cross-entropy"

    def set_data(self, inputs, targets):
        self.inputs, self.targets = inputs, targets

    def get_objective(self):
        return {"inputs": self.inputs, "targets": self.targets}

    @torch.no_grad()
    def evaluate_result(self, model):
        return torch.nn.functional.cross_entropy(model(self.inputs), self.targets).item()

    def get_one_result(self):
        return {"model": torch.nn.Linear(64, 10)}
