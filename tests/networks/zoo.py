"""Small PyTorch models with their data, and PyTorch's own dense derivatives as the oracle."""

import copy

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

ROWS = 11


class Tagger(nn.Module):
    """Embeddings tied to the head, fused attention, and dictionaries in and out."""

    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(5, 4)
        self.block = nn.TransformerEncoderLayer(4, 2, 4, dropout=0.5, activation="gelu", batch_first=True)
        self.head = nn.Linear(4, 5)
        self.head.weight = self.embedding.weight

    def forward(self, input_ids, attention_mask):
        hidden = self.block(self.embedding(input_ids), src_key_padding_mask=attention_mask == 0)
        return {"logits": self.head(hidden), "hidden": hidden}


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm, self.head, self.unused = nn.LSTM(2, 3, batch_first=True), nn.Linear(3, 3), nn.Linear(1, 1)

    def forward(self, inputs):
        return self.head(self.lstm(inputs)[0][:, -1])


def mlp():
    return nn.Sequential(nn.Linear(4, 6), nn.Tanh(), nn.Dropout(), nn.Linear(6, 3)), torch.randn(ROWS, 4), labels()


def cnn():
    model = nn.Sequential(
        nn.Conv2d(2, 4, 3, padding=1),
        nn.BatchNorm2d(4),
        nn.ReLU(inplace=True),
        nn.Conv2d(4, 2, (3, 2), stride=2, groups=2, bias=False),
        nn.BatchNorm2d(2, affine=False),
        nn.MaxPool2d((1, 2)),
        nn.Flatten(),
        nn.Linear(4, 3),
    )
    model(3 * torch.randn(ROWS, 2, 6, 5) + 1)  # So that the running statistics are not the first ones.
    model[0].bias.requires_grad_(False)
    return model, torch.randn(ROWS, 2, 6, 5), labels()


def transformer():
    mask = (torch.arange(3) < torch.randint(2, 4, (ROWS, 1))).long()
    inputs = {"input_ids": torch.randint(5, (ROWS, 3)), "attention_mask": mask}
    return Tagger(), inputs, torch.randint(5, (ROWS, 3)).masked_fill(mask == 0, -100)


def recurrent():
    return Recurrent(), torch.randn(ROWS, 4, 2), labels()


def labels():
    return torch.randint(3, (ROWS,))


def make(build, dtype=torch.float64):
    torch.manual_seed(0)
    model, inputs, targets = build()
    return model.to(dtype), inputs if isinstance(inputs, dict) else inputs.to(dtype), targets


def rows_of(inputs, rows):
    return {name: each[rows] for name, each in inputs.items()} if isinstance(inputs, dict) else inputs[rows]


def in_batches(inputs, targets, size=4):
    return [(rows_of(inputs, slice(at, at + size)), targets[at : at + size]) for at in range(0, len(targets), size)]


def cross_entropy(outputs, targets, **options):
    logits = outputs["logits"] if isinstance(outputs, dict) else outputs
    return functional.cross_entropy(logits.flatten(0, -2), targets.flatten(), **options)


class Dense:
    """The loss on all rows at once, in float64, as a function of one vector."""

    def __init__(self, model, inputs, targets, loss=cross_entropy, weight_decay=0.0):
        self.model, self.targets, self.loss, self.decay = (
            copy.deepcopy(model).double().eval(),
            targets,
            loss,
            weight_decay,
        )
        self.inputs = inputs if isinstance(inputs, dict) else inputs.double()
        self.named = {name: each for name, each in self.model.named_parameters() if each.requires_grad}
        self.point = nn.utils.parameters_to_vector(self.named.values()).detach()

    def __call__(self, point, rows=slice(None), **options):
        pieces = torch.as_tensor(point).split([each.numel() for each in self.named.values()])
        weights = {name: piece.view_as(each) for piece, (name, each) in zip(pieces, self.named.items(), strict=True)}
        inputs = rows_of(self.inputs, rows)
        arguments = ((), inputs) if isinstance(inputs, dict) else ((inputs,), {})
        with sdpa_kernel(SDPBackend.MATH):
            outputs = torch.func.functional_call(self.model, weights, *arguments)
        return self.loss(outputs, self.targets[rows], **options) + self.decay * sum((p**2).sum() for p in pieces) / 2

    def gradient(self, rows=slice(None), **options):
        return torch.autograd.functional.jacobian(lambda point: self(point, rows, **options), self.point).numpy()

    def hessian(self):
        return torch.autograd.functional.hessian(self, self.point).numpy()

    def inside(self, prefix):
        return np.concatenate([np.full(each.numel(), name.startswith(prefix)) for name, each in self.named.items()])


def flat(tree):
    return np.concatenate([np.ravel(each) for each in tree.values()])
