"""Type names shared by all packages."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Array: TypeAlias = Any
"""A number, a NumPy array or a JAX array: the code that takes one works for each."""
Tree: TypeAlias = Any
"""A JAX pytree of arrays."""
Result: TypeAlias = dict[str, Any]
"""What an experiment returns: named tables (DataFrames), NumPy arrays and plain dictionaries."""


def part(result: Result, prefix: str) -> Result:
    """The entries named ``prefix.NAME``, by NAME."""
    return {name.removeprefix(f"{prefix}."): item for name, item in result.items() if name.startswith(f"{prefix}.")}
