"""A file's labels as targets: ±1 for two classes, the places of many, or the numbers themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from optscape.arrays import Floats
from optscape.data.faults import Faults, listed
from optscape.data.tables.numerals import MISSING, plain_numbers
from optscape.data.text import clean
from optscape.errors import nearest

SIGNS = {"+": "1", "-": "-1"}
FEW_CLASSES = 10
"""A column with more values than this is hardly meant as classes."""
Many = Literal["refused", "numbers", "classes"]
"""What more than two labels are taken for, where none is named as the positive one."""


@dataclass(frozen=True)
class Labels:
    """A column that is, or might be, the label. `cells` are indexed by line, and `where` names them in a message."""

    cells: pd.Series
    where: str

    @cached_property
    def values(self) -> pd.Series:
        """Numbers if all are, so that +1, 1 and 1.0 are one class."""
        if (cells := self.cells.dropna()).dtype == float:
            return cells
        words = cells.astype(str).str.lower().replace(SIGNS)
        numbers = plain_numbers(pa.array(words))
        return words if numbers is None else pd.Series(numbers, words.index)

    @cached_property
    def classes(self) -> pd.Index:
        return pd.Index(self.values.unique()).sort_values()

    @property
    def numeric(self) -> bool:
        return bool(self.values.dtype == float)

    def find(self, positive: str) -> float | str | None:
        word = clean(str(positive)).strip().lower()
        word = SIGNS.get(word, word)
        spellings = plain_numbers(pa.array([word])) if self.numeric else [word, word.removesuffix(".")]
        return next((each for each in ([] if spellings is None else spellings) if each in self.classes), None)

    def usable(self, positive: str | None, many: Many) -> bool:
        if positive is not None:
            return len(self.classes) >= 2 and self.find(positive) is not None
        takes_many = many == "classes" or (many == "numbers" and self.numeric)
        return len(self.classes) == 2 or (len(self.classes) > 2 and takes_many)

    def check(self, positive: str | None, many: Many, faults: Faults, others: Sequence[str] = ()) -> None:
        """`others` name the columns with two values, if one of those may have been meant."""
        if not self.numeric and (missing := self.values.isin(MISSING)).any():
            faults.add(f"{self.values.index.name} {missing.idxmax()} has no usable label")
        elif not self.usable(positive, many):
            cause, remedy = self._trouble(positive)
            faults.add(
                cause + (f"; or take a column with two values (--label): {listed(others)}" if others else ""), *remedy
            )

    def numbered(self, positive: str | None, many: Many) -> list[float | str]:
        """The classes in order, if the targets are their places."""
        return self.classes.tolist() if positive is None and many == "classes" else []

    def targets(self, positive: str | None, many: Many) -> tuple[Floats, str | None]:
        """The targets, and the name of the class +1 if there is one."""
        if self.numbered(positive, many):
            return self.classes.get_indexer(self.values).astype(float), None
        if positive is None and len(self.classes) > 2:
            return self.values.to_numpy(copy=True), None
        chosen = self.classes[1] if positive is None else self.find(positive)
        return np.where(self.values == chosen, 1.0, -1.0), _name(chosen)

    def _trouble(self, positive: str | None) -> tuple[str, list[str]]:
        names = [_name(value) for value in self.classes[: 10**4]]
        if len(names) < 2:
            return f"there is only one class in {self.where}: {names[0]}" if names else f"{self.where} is empty", []
        if positive is not None:
            return f"the class {positive!r} does not occur in {self.where}{nearest(positive, names)}", []
        counts, shown = self.values.value_counts(), ", ".join(names[:6]) + (", …" if len(names) > 6 else "")
        cause = f"there are {len(counts)} classes in {self.where} ({shown})"
        if self.numeric and (len(counts) > FEW_CLASSES or (self.values % 1).any()):
            return f"{cause}; fit them as numbers", ["--loss", "squared"]
        if counts.min() == 1:
            cause += f"; the rarest is on {self.values.index.name} {(self.values == counts.idxmin()).idxmax()}"
        cause += "; name the positive one" + (", or fit the numbers (--loss squared)" if self.numeric else "")
        return cause, ["--positive", _name(counts.idxmax())]


def _name(value: object) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"
