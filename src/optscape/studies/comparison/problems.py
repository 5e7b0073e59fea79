"""A problem's settings, loaded: what its runs minimise, what else they measure, and what is known about it."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial
from scipy.sparse import issparse

from optscape.arrays import Array, Tree
from optscape.data.user_code import load_object
from optscape.errors import InputError, PrecisionWarning, require_at_most
from optscape.methods.noise import GaussianNoise
from optscape.methods.row_noise import MiniBatches
from optscape.methods.task import Task
from optscape.objectives.flat import flatten
from optscape.objectives.linear import REGULARISERS
from optscape.objectives.linear_calculus import subgradient_penalty
from optscape.objectives.networks import MLP, MOST_PARAMETERS
from optscape.objectives.objective import as_objective, as_point, as_pytree
from optscape.objectives.sparse_rows import SparseRows
from optscape.objectives.supervised import MEAN_LOSSES, Examples, Supervised, accuracy, linear
from optscape.objectives.tracing import as_scalar, trace_scalar
from optscape.runtime.precision import double_precision
from optscape.studies.comparison.constants import Constants, LinearFit, local_minimum, of_function
from optscape.studies.comparison.examples import Table, load_table
from optscape.studies.comparison.settings import DataProblem, FunctionProblem, Problem, is_plane
from optscape.studies.sources import load_function

MOST_DENSE, MOST_FOR_NEWTON = 2 * 10**8, 200
DENSE_SHARE = 0.02
"""From this share of non-zeros on, a linear model's dense products are the faster ones."""


class Loaded:
    """`facts` describe it. `held_out` gives a point's loss and accuracy on the held-out rows, if there are any."""

    task: Task
    budget: int
    facts: dict[str, Any]
    is_random: bool
    is_plane = False
    held_out: Callable[[Tree], Array] | None = None

    def described(self) -> dict[str, Any]:
        return {"notes": [], **self.facts, "minimum": self.minimum}

    @cached_property
    def minimum(self) -> float | None:
        """f*, where it is known."""
        return None

    @cached_property
    def constants(self) -> Constants:
        return Constants(basis="no constants are known that hold all over a network's loss")


@double_precision()
def load_problem(settings: Problem) -> Loaded:
    """Everything that is wrong with a problem shows here."""
    problem = _Function(settings) if isinstance(settings, FunctionProblem) else _Data(settings)
    task, problem.budget = problem.task, int(settings.budget or 0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore" if task.precision == "float32" else "default", PrecisionWarning)
        trace_scalar(Partial(lambda point, data: task.function(data, point)), task.start(0), task.arrays)
    if not np.isfinite(first := task.value(task.first_point(0))):
        raise InputError(f"the loss is {first} at the start, in {task.precision}")
    if settings.minimum is not None:
        if settings.minimum > first:
            raise InputError(f"minimum: {settings.minimum:g} lies above the loss at the start, {first:g}")
        problem.minimum = settings.minimum
    problem.facts |= {"first_value": float(first)}
    problem.facts |= {"parameters": task.size, "budget": problem.budget, "precision": task.precision}
    return problem


def named(thing: Any) -> str:
    """For a summary, which must not hold an object's address."""
    return thing if isinstance(thing, str) else str(getattr(thing, "__name__", type(thing).__name__))


def _own(given: Any) -> Any:
    return load_function(given) if isinstance(given, str) and ":" in given else given


def _starts(given: Any) -> tuple[Callable[[int], Tree], bool]:
    """From a point, or a function from a seed to one; and whether it is that."""
    start = load_object(given) if isinstance(given, str) else given
    if not (callable(start) and jax.tree_util.all_leaves([start])):  # A model may be a pytree that can be called.
        point = as_point(start)
        return lambda seed: point, False

    @double_precision()
    def drawn(seed: int) -> Tree:
        try:
            return as_point(start(seed))
        except Exception as error:
            raise InputError(f"{named(given)} should give a start for the seed {seed}, but: {error}") from error

    return drawn, True


class _Function(Loaded):
    def __init__(self, settings: FunctionProblem) -> None:
        self._objective, self._noise = as_objective(_own(settings.function)), GaussianNoise(**dict(settings.noise))
        (start, has_seeds), function = _starts(settings.start), self._objective.function
        noise = self._noise if self._noise != GaussianNoise() else None
        self.task = Task(
            lambda _, point: as_scalar(as_pytree(function), point), None, start, noise, str(settings.precision)
        )
        self.is_random, self.is_plane = has_seeds or noise is not None, is_plane(settings.start)
        self.facts = {"model": "function", "source": named(settings.function), "noise": dict(settings.noise)}
        self.facts["minimum_is_local"] = settings.minimum is None and self._objective.minimum is None

    @cached_property
    def minimum(self) -> float | None:
        if self._objective.minimum is not None:
            return float(self._objective.minimum)
        return local_minimum(self._objective, self.task.start(0)) if self.task.size <= MOST_FOR_NEWTON else None

    @cached_property
    def constants(self) -> Constants:
        return of_function(self._objective, self.task.start(0), self._noise.multiplicative)


class _Data(Loaded):
    def __init__(self, settings: DataProblem) -> None:
        by_default = (
            "logistic" if settings.is_linear else "cross_entropy" if (settings.sizes or [1])[-1] > 1 else "squared"
        )
        loss = _own(settings.loss or by_default)
        training, held = load_table(settings, loss).split(settings.held_out)
        rows, size = len(training.targets), settings.batch_size
        noise = MiniBatches(size, str(settings.sampling), rows) if isinstance(size, int) and size < rows else None
        apply, start, has_seeds = _model(settings, training)

        regulariser: Any = _own(settings.regulariser or ("l2" if settings.is_linear or settings.strength else "none"))
        strength = 0.0 if regulariser == "none" else 1e-3 if settings.strength is None else settings.strength
        regulariser = regulariser if strength else "none"
        is_own = callable(regulariser)
        penalty = subgradient_penalty(regulariser, flatten(start(0)).size) if is_own else REGULARISERS[regulariser]
        model = Supervised(apply, MEAN_LOSSES.get(loss, loss), penalty if strength else None, strength)

        examples = _examples(training, settings.is_linear, noise is not None)
        is_product = settings.is_linear and isinstance(examples.inputs, np.ndarray) and start(0).ndim == 1
        self.task = Task(
            model, examples, start, noise, str(settings.precision), noise.size if noise else rows, is_product
        )
        self.is_random = has_seeds or (noise is not None and noise.sampling != "file")
        self._fit = LinearFit(training, loss, regulariser, strength) if settings.is_linear else None
        self._held = None if held is None else _examples(held, settings.is_linear)
        self._model, self._classifies = model, loss in ("logistic", "cross_entropy")
        self.facts = {
            "model": "linear" if settings.is_linear else named(settings.apply or "MLP"),
            "source": str(settings.data) if hasattr(settings.data, "__fspath__") else named(settings.data),
            "sizes": settings.sizes,
            "activation": getattr(apply, "activation", None),
            "rows": rows,
            "held_out_rows": 0 if held is None else len(held.targets),
            "classes": training.classes or (2 if loss == "logistic" else None),
            "loss": named(settings.loss or by_default),
            "regulariser": regulariser if isinstance(regulariser, str) else named(settings.regulariser),
            "strength": strength,
            "intercept": settings.intercept,
            "row_scaling": settings.row_scaling,
            "batch_size": "full" if noise is None else size,
            "sampling": None if noise is None else noise.sampling,
            "notes": training.notes,
        }
        if training.classes:
            _require_outputs(apply, start(0), self.task.data, training.classes)

    @cached_property
    def held_out(self) -> Callable[[Tree], Array] | None:  # type: ignore[override]
        def measures(examples: Examples, point: Tree) -> Array:
            outputs = self._model.apply(point, examples.inputs)
            correct = accuracy(outputs, examples.targets) if self._classifies else jnp.nan
            return jnp.array([jnp.reshape(self._model.loss(outputs, examples.targets), ()), correct])

        return None if self._held is None else self.task.measure(measures, self.task.placed(self._held))

    @cached_property
    def minimum(self) -> float | None:
        return None if self._fit is None else self._fit.minimum

    @cached_property
    def constants(self) -> Constants:
        return super().constants if self._fit is None else self._fit.constants(getattr(self.task.noise, "size", None))


def _model(settings: DataProblem, table: Table) -> tuple[Any, Callable[[int], Tree], bool]:
    """The function of the parameters and the inputs, each seed's start, and whether those differ."""
    if settings.apply:
        return _own(settings.apply), *_starts(settings.parameters)
    if settings.sizes:
        if table.inputs.shape[1:] != (settings.sizes[0],):
            raise InputError(f"sizes: starts with {settings.sizes[0]}, but the inputs have shape {table.inputs.shape}")
        network = MLP(settings.sizes, settings.activation or "tanh")
        return network, network.init, True
    shape = (table.inputs.shape[1], *([table.classes] if table.classes else table.targets.shape[1:]))
    require_at_most("features × classes", np.prod(shape, dtype=float), MOST_PARAMETERS)
    return linear, lambda seed: np.zeros(shape), False


def _examples(table: Table, is_linear: bool, in_batches: bool = False) -> Examples:
    inputs = table.inputs
    if not issparse(inputs):
        return Examples(inputs.astype(float) if inputs.dtype.kind == "f" else inputs, table.targets)
    entries = inputs.shape[0] * inputs.shape[1]
    if is_linear and (entries > MOST_DENSE or inputs.nnz < DENSE_SHARE * entries):
        return Examples(SparseRows.of(inputs), table.targets)
    if entries > MOST_DENSE:
        raise InputError(
            f"a network takes dense inputs, and {entries:.1e} entries are past the limit of {MOST_DENSE:.0e}"
        )
    # Indicators fit in a byte each, so that the rows of the next batch are more often in the processor's cache.
    is_narrow = is_linear and in_batches and np.isin(inputs.data, range(256)).all()
    return Examples(inputs.astype(np.uint8 if is_narrow else float).toarray(), table.targets)


def _require_outputs(apply: Any, start: Tree, examples: Examples, classes: int) -> None:
    """A class without an output of its own would count as a logit of 0."""
    try:
        shape = jax.eval_shape(lambda *arguments: apply(*arguments), start, examples.inputs).shape
    except Exception:  # `load_problem` explains it.
        return
    if len(shape) != 2 or shape[0] != len(examples.targets) or shape[1] < classes:
        raise InputError(
            f"the data have {classes} classes, so each row needs as many outputs, but they have shape {shape}"
        )
