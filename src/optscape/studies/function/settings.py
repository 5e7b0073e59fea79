"""The keys of a function's study."""

from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag

from optscape.settings.base import ANY_CASE, Count, List, Positive, Real, Runs, Section, Whole
from optscape.studies.function.defaults import MULTIPLICATIVE, SEED

Coordinates = Annotated[List[Real], Tag("numbers")]


def _start_kind(start: Any) -> str:
    return "file" if isinstance(start, str) and ":" in start else "numbers"


class Trial(Section):
    """The runs that put a prescription to the test. What is left out follows from the function."""

    steps: Annotated[Count, Field(le=10**6)] | None = None
    runs: Runs | None = None
    additive: Positive | None = None
    multiplicative: Positive = MULTIPLICATIVE
    seed: Whole = SEED


class FunctionStudy(Trial):
    kind: Annotated[Literal["function"], ANY_CASE] = "function"
    function: str
    start: Annotated[Coordinates | Annotated[str, Tag("file")], Discriminator(_start_kind)]
    radius: Positive | None = None
    level: Positive | None = None
    optimiser: str | None = None
