"""From a method's entry to its optimiser: by its name in optax or here, or by a user's function."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import jax
import jax.numpy as jnp
import optax

from optscape.arrays import Array
from optscape.data.user_code import load_object
from optscape.errors import InputError, first_line, nearest, require_choice, user_line
from optscape.methods.momentum import Agnes, FixedMomentum, GradientDescent, Method, Nesterov
from optscape.methods.optimisers import Optimiser
from optscape.methods.schedules import PowerSchedule, Schedule, StepSize
from optscape.theory.rates import CurvatureSchedule


def nesterov(step_size: StepSize, mu: float | None = None, momentum: float | None = None) -> Method:
    if momentum is not None and mu is None:
        return FixedMomentum(step_size, momentum)
    if mu is None or momentum is not None:
        raise InputError("nesterov takes either mu or momentum")
    return Nesterov(step_size, mu)


def convex_nesterov(step_size: StepSize) -> Method:
    return FixedMomentum(step_size, lambda step: step / (step + 3))


def decreasing_nesterov(mu: float, smoothness: float) -> Method:
    """The Nesterov paper's Theorem 14."""
    return Nesterov(PowerSchedule(1 / mu, 2.0, math.sqrt(smoothness / mu) + 1), mu)


def curvature_sgd(curvature: float, beta: float, smoothness: float) -> Method:
    """The curvature paper's Theorem 3."""
    return GradientDescent(CurvatureSchedule(curvature, beta, smoothness))


OURS: dict[str, Callable[..., Method]] = {
    "gradient_descent": GradientDescent,
    "agnes": Agnes,
    **{make.__name__: make for make in (nesterov, convex_nesterov, decreasing_nesterov, curvature_sgd)},
}
STEP_SIZES = ("learning_rate", "step_size")
SHAPES: dict[str, Callable[[Array, Array], Array]] = {
    "constant": lambda step, steps: 1.0,
    "linear": lambda step, steps: 1 - step / steps,
    "cosine": lambda step, steps: (1 + jnp.cos(jnp.pi * step / steps)) / 2,
    "inverse_sqrt": lambda step, steps: (1.0 + step) ** -0.5,
    "inverse": lambda step, steps: 1 / (1.0 + step),
}
LINE_SEARCHES: dict[str, Callable[[], Any]] = {
    "backtracking": lambda: optax.scale_by_backtracking_linesearch(30),
    "zoom": lambda: optax.scale_by_zoom_linesearch(20),
}
ADDITIONS = ("schedule", "warmup", "line_search")
"""Settings that any method with a step size may have. A function that takes one of these names gets it instead."""


@dataclass(frozen=True)
class Maker:
    """Makes the optimiser of `use` from its settings, for a run of `budget` steps."""

    use: Any
    budget: int

    @cached_property
    def function(self) -> Any:
        found = _lookup(self.use) if isinstance(self.use, str) else self.use
        if isinstance(found, Method | Optimiser) and not isinstance(found, type):
            return lambda: found
        if not callable(found):
            raise InputError(f"use: {self.use} is neither an optimiser nor a function that returns one")
        return found

    @cached_property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        try:
            return inspect.signature(self.function).parameters
        except ValueError:
            raise InputError(f"use: {self.use} has no arguments that can be named") from None

    def is_random(self, settings: Mapping[str, Any]) -> bool:
        """Whether it gets a `key` from each run's seed."""
        return "key" in self.parameters and not {"key", "seed"} & settings.keys()

    def __call__(self, settings: Mapping[str, Any], seed: Array = 0) -> Any:
        given = {name: self._built(name, value) for name, value in _nested(settings).items()}
        added = {name: given.pop(name) for name in ADDITIONS if name in given and name not in self.parameters}
        added = {name: value for name, value in added.items() if value is not None}
        rate = next((name for name in STEP_SIZES if name in self.parameters), None)
        if self.is_random(given):
            given["key"] = jax.random.key(seed)
        if (search := added.pop("line_search", None)) is not None and rate:
            given.setdefault(rate, 1.0)
        self._require_known(given)
        if added:
            if rate is None or given.get(rate) is None or callable(given[rate]):
                raise InputError(
                    f"{' and '.join(added)}: a schedule needs a learning_rate or step_size that is a number"
                )
            given[rate] = self._scheduled(given[rate], **added)
        made = self._called(given)
        if search is None:
            return made
        if isinstance(made, Method) or "linesearch" in self.parameters:
            raise InputError("line_search: it serves optimisers in optax's convention that have none of their own")
        if not isinstance(search, Optimiser):
            require_choice("line_search", search, LINE_SEARCHES)
            search = LINE_SEARCHES[search]()
        return optax.chain(made, search)

    def _called(self, given: Mapping[str, Any]) -> Any:
        try:
            return self.function(**given)
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"making it fails with {type(error).__name__}{user_line(error)}: {first_line(error)}"
            ) from error

    def _built(self, name: str, value: Any) -> Any:
        """A setting may itself be an entry with `use`, such as one of optax's schedules."""
        if not (isinstance(value, Mapping) and "use" in value):
            return value
        try:
            return Maker(value["use"], self.budget)({key: each for key, each in value.items() if key != "use"})
        except InputError as error:
            raise InputError(f"{name}: {error}") from error

    def _scheduled(self, size: Array, schedule: str = "constant", warmup: Array = 0) -> Schedule:
        require_choice("schedule", schedule, SHAPES)
        if not isinstance(warmup, jax.core.Tracer) and not (isinstance(warmup, Real) and 0 <= float(warmup) < 1):
            raise InputError(f"warmup: should be a share of the budget, from 0 to below 1, not {warmup!r}")
        rise: Array = warmup * self.budget

        def step_size(step: Array) -> Array:
            step = jnp.asarray(step, float)
            shape = SHAPES[schedule](jnp.maximum(step - rise, 0), self.budget - rise)
            return size * shape * jnp.minimum((step + 1) / jnp.maximum(rise, 1), 1)

        return step_size

    def _require_known(self, given: Mapping[str, Any]) -> None:
        named = {name: p for name, p in self.parameters.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
        takes_any = any(p.kind is p.VAR_KEYWORD for p in self.parameters.values())
        for name, value in given.items():
            if name in named:
                _require_suitable(name, value, named[name])
            elif not takes_any:
                close = [rate for rate in STEP_SIZES if rate in named and name in ("lr", "eta", *STEP_SIZES)]
                hint = nearest(name, close or [*named, *ADDITIONS, "tune", "prescribed"]) if named else ""
                raise InputError(f"unknown key {name!r}{hint} (it takes {', '.join(named) or 'no settings'})")
        for name in (name for name, p in named.items() if p.default is p.empty and name not in given):
            example = f", as in tune: {{{name}: auto}}" if name in STEP_SIZES else ""
            raise InputError(f"{name} is missing; give it, or tune it{example}")


def _require_suitable(name: str, value: Any, parameter: inspect.Parameter) -> None:
    """optax checks nothing: it would take any word for true, and a negative rate for a wish to climb."""
    if isinstance(value, jax.core.Tracer) or value is None:
        return
    if isinstance(parameter.default, bool) and not isinstance(value, bool):
        raise InputError(f"{name}: should be true or false, not {value!r}")
    is_numeric = name in (*STEP_SIZES, "momentum", "mu", "sigma") or type(parameter.default) in (int, float)
    if is_numeric and (isinstance(value, str | list | dict | bool) or (isinstance(value, float) and math.isnan(value))):
        advice = "; to try several, put them under tune" if isinstance(value, list) else ""
        raise InputError(f"{name}: should be a number, not {value!r}{advice}")
    if name in STEP_SIZES and isinstance(value, Real) and not 0 < float(value) < math.inf:
        raise InputError(f"{name}: should be positive and finite, not {value!r}")


def _lookup(name: str) -> Any:
    if ":" in name:
        return load_object(name)
    known = {**vars(optax.contrib), **vars(optax.schedules), **vars(optax), **OURS}
    known = {key.lower(): value for key, value in known.items() if callable(value) and not key.startswith("_")}
    plain = name.lower().removeprefix("optax.").removeprefix("contrib.")
    if (key := next((key for key in (plain.replace("-", "_"), plain.replace("-", "")) if key in known), None)) is None:
        raise InputError(f"use: neither optax nor optscape has {name!r}{nearest(plain, known)}")
    return known[key]


def _nested(settings: Mapping[str, Any]) -> dict[str, Any]:
    """``a.b`` is the setting b of the entry a."""
    nested = {name: value for name, value in settings.items() if "." not in name}
    for name in settings.keys() - nested.keys():
        outer, _, inner = name.partition(".")
        if not isinstance(nested.get(outer), Mapping):
            raise InputError(f"{name}: {outer} should be given too, as an entry with `use`")
        nested[outer] = {**nested[outer], inner: settings[name]}
    return nested
