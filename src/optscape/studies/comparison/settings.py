"""The keys of a comparison. In Python, a function or an array may stand where a file names one."""

import math
from collections.abc import Mapping
from numbers import Real as Number
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from optscape.data.user_code import is_reference
from optscape.errors import nearest, require_at_most
from optscape.settings.base import ANY_CASE, Count, Fraction, NonNegative, Real, Section
from optscape.settings.logistic import Sampling, Scaling
from optscape.studies.comparison.values import (
    MOST_CANDIDATES,
    BatchSize,
    Budget,
    Code,
    Grid,
    Name,
    Precision,
    Start,
    named_or_own,
    typed,
)
from optscape.studies.data_settings import FileOptions

MOST_RECORDS = 10**7
REGULARISERS, LOSSES = ("none", "norm", "g", "l2"), ("logistic", "squared", "cross_entropy")


class Noise(Section):
    additive: NonNegative = 0.0
    multiplicative: NonNegative = 0.0


class _Entry(Section):
    @model_serializer(mode="wrap")
    def _as_written(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A page that listed every default of every entry would bury what was chosen."""
        fields = type(self).model_fields
        written = {key: value for key, value in dump(self).items() if getattr(self, key) != fields[key].default}
        inner = written.get("settings", {})
        return (
            written if inner.keys() & fields.keys() else {k: v for k, v in written.items() if k != "settings"} | inner
        )


class FunctionProblem(_Entry):
    function: Code
    start: Start
    minimum: Real | None = None
    noise: Noise = Noise()
    budget: Budget | None = None
    precision: Precision | None = None


class DataProblem(FileOptions, _Entry):
    """A linear model, or with `sizes` or `apply` a network."""

    data: Any
    sizes: Annotated[list[Count], Field(min_length=2)] | None = None
    activation: Annotated[str, ANY_CASE] | None = None
    apply: Code | None = None
    parameters: Any = None
    loss: Annotated[Any, named_or_own(LOSSES)] | None = None
    regulariser: Annotated[Any, named_or_own(REGULARISERS)] | None = None
    strength: NonNegative | None = None
    intercept: bool = False
    row_scaling: Scaling = "raw"
    held_out: Annotated[NonNegative, Field(lt=1)] = 0.0
    minimum: Real | None = None
    batch_size: BatchSize | None = None
    sampling: Sampling | None = None
    budget: Budget | None = None
    precision: Precision | None = None

    @model_validator(mode="after")
    def _one_model(self) -> Self:
        faults = {
            "give either sizes, for an MLP, or apply, for your own network": self.sizes and self.apply,
            "apply and parameters go together": (self.apply is None) != (self.parameters is None),
            "apply needs a loss": self.apply and not self.loss,
            "activation is that of an MLP, so it needs sizes": self.activation and not self.sizes,
            "intercept is for linear models": self.intercept and not self.is_linear,
        }
        for fault in filter(faults.get, faults):
            raise ValueError(fault)
        return self

    @property
    def is_linear(self) -> bool:
        return self.sizes is None and self.apply is None


def _problem(entry: Any) -> Any:
    if isinstance(entry, Section):
        return entry
    if not isinstance(entry, Mapping) or ("function" in entry) == ("data" in entry):
        raise ValueError("needs either a function and its start, or data")
    return (FunctionProblem if "function" in entry else DataProblem).model_validate(entry)


Problem = FunctionProblem | DataProblem


class Method(_Entry):
    """Every other key of its entry is one of its `settings`."""

    use: Any
    tune: dict[str, Grid] = {}
    prescribed: bool = False
    settings: Annotated[dict[str, Any], AfterValidator(typed)] = {}

    @model_validator(mode="after")
    def _each_setting_once(self) -> Self:
        for name in self.settings.keys() & self.tune.keys():
            raise ValueError(f"{name} is both given and tuned")
        for name, value in self.settings.items():
            if isinstance(value, str) and value.lower() == "auto":
                raise ValueError(f"to search for {name}, write tune: {{{name}: auto}}")
        if math.prod(8 if grid == "auto" else len(grid) for grid in self.tune.values()) > MOST_CANDIDATES:
            raise ValueError(f"its grids have more than {MOST_CANDIDATES:,} combinations")
        return self


def _method(entry: Any) -> Any:
    if not isinstance(entry, Mapping | None):
        return entry if isinstance(entry, Method) else {"use": entry}
    entry = entry or {}
    if entry.get("use") is None:
        hint = nearest("use", entry).replace("the nearest valid one is", "it has") if entry else ""
        raise ValueError(f"needs `use`: the name of an optimiser, or FILE.py:NAME{hint}")
    own = {key: value for key, value in entry.items() if key in Method.model_fields}
    if not isinstance(inner := own.get("settings", {}), Mapping):
        return own
    return own | {"settings": {**inner, **{key: value for key, value in entry.items() if key not in own}}}


class Effort(Section):
    """What each method gets on each problem."""

    seeds: Annotated[Count, Field(le=10**4)] = 10
    tuning_seeds: Annotated[Count, Field(le=10**4)] = 3
    trials: Annotated[Count, Field(ge=12, le=MOST_CANDIDATES)] = 20
    records: Annotated[Count, Field(ge=2, le=10**5)] = 100


class ComparisonStudy(Effort):
    kind: Annotated[Literal["comparison"], ANY_CASE] = "comparison"
    problems: Annotated[dict[Name, Annotated[Problem, BeforeValidator(_problem)]], Field(min_length=1, max_length=1000)]
    methods: Annotated[dict[Name, Annotated[Method, BeforeValidator(_method)]], Field(min_length=1)]
    budget: Budget = 1000
    batch_size: BatchSize = "full"
    sampling: Sampling = "independent"
    precision: Precision = "float64"
    tolerance: Fraction = 0.01
    seconds: bool = False

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if len(self.methods) > 12:
            raise ValueError(f"methods: a figure keeps 12 apart, and there are {len(self.methods)}")
        require_at_most(
            "problems × methods × seeds × records",
            len(self.problems) * len(self.methods) * self.seeds * self.records,
            MOST_RECORDS,
        )
        return self

    def problem(self, name: str) -> Problem:
        """With the study's own value for each key that it leaves open."""
        given = self.problems[name]
        shared = (key for key in ("budget", "batch_size", "sampling", "precision") if key in type(given).model_fields)
        return given.model_copy(update={key: getattr(given, key) or getattr(self, key) for key in shared})

    @property
    def runs_user_code(self) -> bool:
        def names_code(value: Any) -> bool:
            inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
            return is_reference(value) if isinstance(value, str) else any(map(names_code, inner))

        return names_code(self.model_dump())

    @property
    def omitted(self) -> list[str]:
        """The figures that this study has no use for."""
        problems = self.problems.values()
        starts = [problem.start for problem in problems if isinstance(problem, FunctionProblem)]
        wanted = {
            "sensitivity": any(method.tune for method in self.methods.values()),
            "held_out": any(getattr(problem, "held_out", 0) for problem in problems),
            "paths": any(map(is_plane, starts)),
            "performance_profile": len(problems) > 1,
            "seconds": self.seconds,
        }
        return [name for name, is_wanted in wanted.items() if not is_wanted]


def is_plane(start: Any) -> bool:
    """Whether it is two numbers, so that paths can be drawn."""
    is_pair = isinstance(start, list | tuple) and len(start) == 2 and all(isinstance(x, Number) for x in start)
    return is_pair or getattr(start, "shape", None) == (2,)
