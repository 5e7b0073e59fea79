"""A user's own studies, as entries under `studies:` or as the options of a command."""

import unicodedata
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from optscape.errors import nearest
from optscape.settings.base import Text
from optscape.studies.comparison.settings import ComparisonStudy
from optscape.studies.dataset.settings import DatasetStudy
from optscape.studies.function.settings import FunctionStudy
from optscape.studies.network.settings import NetworkStudy

Study = FunctionStudy | DatasetStudy | NetworkStudy | ComparisonStudy
KINDS: dict[str, type[Study]] = {
    "function": FunctionStudy,
    "dataset": DatasetStudy,
    "network": NetworkStudy,
    "comparison": ComparisonStudy,
}


def _by_kind(entry: Any) -> Study:
    kind = str(entry.get("kind", "")).lower() if isinstance(entry, dict) else ""
    if kind not in KINDS:
        raise ValueError(f"needs a kind, one of {', '.join(KINDS)}" + (nearest(kind, KINDS) if kind else ""))
    return KINDS[kind].model_validate(entry)


def _printable(name: str) -> str:
    if not name.strip() or len(name) > 250 or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise ValueError("a study's name should be one line of 1 to 250 characters")
    return name


Studies = Annotated[
    dict[Annotated[Text, AfterValidator(_printable)], Annotated[Study, BeforeValidator(_by_kind)]],
    BeforeValidator(lambda studies: studies or {}),
]
