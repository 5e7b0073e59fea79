"""The spectra of trained PyTorch classifiers in float32, against curvlinops and PyHessian."""

import copy
import warnings
from functools import cache, partial

import curvlinops
import numpy as np
import pyhessian
import torch
from harness import Case, Peer, Side
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.datasets import load_digits
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel

import optscape

ROWS = 512
"""In one batch, which is the fastest form for both peers: only then does PyHessian keep its graph."""
TOLERANCE, TRACE_PROBES, DENSITY_PROBES, STEPS = 3e-4, 32, 4, 50
"""For us and for curvlinops. The tolerance is our default in float32."""
LOOSE = 3e-2
"""Against PyHessian, whose default leaves larger errors than this does."""
ROUNDING = 1e-5
"""Errors below this share of the top eigenvalue count as equal."""
MEASURE = "times the peer's error"


class Transformer(nn.Module):
    """Each row of an image is a token."""

    def __init__(self):
        super().__init__()
        self.embedding, self.places, self.head = nn.Linear(8, 32), nn.Parameter(torch.randn(8, 32)), nn.Linear(32, 10)
        block = nn.TransformerEncoderLayer(32, 4, 64, activation="gelu", batch_first=True)
        self.blocks = nn.TransformerEncoder(block, 2, enable_nested_tensor=False)

    def forward(self, images):
        return self.head(self.blocks(self.embedding(images[:, 0]) + self.places).mean(1))


def _convolution(inputs, outputs):
    return nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU()


MODELS = {
    "MLP": lambda: nn.Sequential(
        nn.Flatten(), nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 10)
    ),
    "CNN": lambda: nn.Sequential(
        *_convolution(1, 16), *_convolution(16, 32), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(512, 10)
    ),
    "transformer": Transformer,
}


@cache
def _trained(name):
    """The model after ten epochs, its data, and its five largest and its least eigenvalue."""
    torch.manual_seed(0)
    images, labels = (torch.tensor(part[:ROWS]) for part in load_digits(return_X_y=True))
    images, model = (images / 16).float().reshape(-1, 1, 8, 8), MODELS[name]()
    optimiser = torch.optim.SGD(model.parameters(), 0.02, 0.9)
    for rows in (rows for _ in range(10) for rows in torch.randperm(ROWS).split(32)):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(images[rows]), labels[rows]).backward()
        optimiser.step()
    return model, (images, labels), _exact(copy.deepcopy(model.eval()).double(), images.double(), labels)


@sdpa_kernel(SDPBackend.MATH)
def _exact(model, images, labels):
    """By plain PyTorch in float64, and SciPy."""
    parameters, loss = list(model.parameters()), nn.functional.cross_entropy(model(images), labels)
    gradient = nn.utils.parameters_to_vector(
        part.contiguous() for part in torch.autograd.grad(loss, parameters, create_graph=True)
    )

    def product(vector):
        parts = torch.autograd.grad(gradient @ torch.from_numpy(vector), parameters, retain_graph=True)
        return torch.cat([part.ravel() for part in parts]).numpy()

    return _extremes(LinearOperator((len(gradient),) * 2, product, dtype=float), 1e-6)


def _extremes(operator, tolerance):
    options = {"tol": tolerance, "return_eigenvectors": False, "rng": np.random.default_rng(0)}
    top, least = (eigsh(operator, count, which=end, **options) for count, end in ((5, "LA"), (1, "SA")))
    return np.r_[np.sort(top)[::-1], least]


def _error_ratio(exact, ours, theirs):
    errors = [np.abs(np.array(found) - exact[: len(found)]).max() / exact[0] for found in (ours, theirs)]
    return errors[0] / max(errors[1], ROUNDING)


def whole_spectrum(name) -> Case:
    """The top five eigenvalues, the least, the trace and the density."""
    model, data, exact = _trained(name)

    def ours():
        hessian = optscape.Hessian(optscape.NetworkLoss(model, "cross_entropy", data))
        ends = np.r_[hessian.eigenvalues("largest", 5).values, hessian.eigenvalues("least").values]
        return ends, hessian.trace(TRACE_PROBES), hessian.density(DENSITY_PROBES, STEPS)

    @sdpa_kernel(SDPBackend.MATH)
    def theirs():
        torch.manual_seed(0)
        problem = model, nn.CrossEntropyLoss(), list(model.parameters()), [data]
        operator = curvlinops.HessianLinearOperator(*problem, check_deterministic=False)
        ends, trace = _extremes(operator.to_scipy(), TOLERANCE), curvlinops.hutchinson_trace(operator, TRACE_PROBES)
        options = {"num_repeats": DENSITY_PROBES, "boundaries": (float(ends[-1]), float(ends[0]))}
        return ends, float(trace), curvlinops.lanczos_approximate_spectrum(operator, STEPS, **options)

    def disagreement(found, peers):
        """The traces are random, so they need only agree to within their intervals."""
        traces_agree = abs(found[1].value - peers[1]) <= found[1].high - found[1].low
        return _error_ratio(exact, found[0], peers[0]) if traces_agree else np.inf

    peer = Peer([Side("curvlinops with SciPy", theirs, 1)], 2, 4)
    return Case(f"Whole spectrum, {name}", "ms", Side("optscape", ours, 1), [peer], disagreement, 1, MEASURE)


def top_five(name) -> Case:
    model, data, exact = _trained(name)

    def ours():
        hessian = optscape.Hessian(optscape.NetworkLoss(model, "cross_entropy", data))
        return hessian.eigenvalues(count=5, tolerance=LOOSE).values

    @sdpa_kernel(SDPBackend.MATH)
    def theirs():
        torch.manual_seed(0)
        model.zero_grad()
        with warnings.catch_warnings(action="ignore"):  # It calls backward with create_graph.
            values = pyhessian.hessian(model, nn.CrossEntropyLoss(), data, cuda=False).eigenvalues(top_n=5)[0]
        model.zero_grad()
        return sorted(values, reverse=True)

    peer, compared = Peer([Side("PyHessian", theirs, 1)], 2.5, 5), partial(_error_ratio, exact)
    return Case(f"Top five eigenvalues, {name}", "ms", Side("optscape", ours, 1), [peer], compared, 1, MEASURE)
