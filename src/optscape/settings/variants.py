"""Variants: other values for the settings that a paper omits."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, Generic

from optscape.settings.base import Part
from optscape.settings.validation import validate

CONFIGURED = "configured"


class Variants(dict[str, Part], Generic[Part]):
    """Settings by a name that suits a file: the configured ones, then each other combination of the `axes`' values.

    >>> from optscape.settings import Section
    >>> class Run(Section):
    ...     start: float
    ...     steps: int
    >>> variants = Variants(Run(start=1, steps=10), start=[1, 0.5])
    >>> list(variants), variants["start-0.5"], variants.labels
    (['configured', 'start-0.5'], Run(start=0.5, steps=10), ['start 1', 'start 0.5'])
    """

    def __init__(self, configured: Part, /, **axes: Sequence[Any]) -> None:
        super().__init__({CONFIGURED: configured})
        self._axes: dict[str, None] = {}
        for values in product(*axes.values()):
            self.add(**dict(zip(axes, values, strict=True)))

    def add(self, **changes: Any) -> str:
        """The name of the variant with these changes. Equal settings share a name, and so are computed once."""
        configured = self[CONFIGURED]
        settings = validate(type(configured), dict(configured) | changes, "a variant")
        self._axes |= dict.fromkeys(changes)
        differing = {name: value for name, value in settings if value != getattr(configured, name)}
        name = "_".join(f"{name}-{shown(value)}" for name, value in differing.items()) or CONFIGURED
        if not re.fullmatch(r"[a-z0-9_.+-]{1,100}", name):
            name = "_".join(differing)[:80] + "-" + hashlib.sha256(repr(differing).encode()).hexdigest()[:10]
        self[name] = settings
        return name

    @property
    def labels(self) -> list[str]:
        """Each variant in words, to name it in a check or a legend."""
        return labels([{name: getattr(settings, name) for name in self._axes} for settings in self.values()])


def labels(variants: Sequence[Mapping[str, Any]]) -> list[str]:
    """Only the settings that vary are named."""
    varied = [name for name in variants[0] if any(each[name] != variants[0][name] for each in variants)]
    return [", ".join(f"{name} {shown(each[name])}" for name in varied or each) or CONFIGURED for each in variants]


def shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "(" + ", ".join(map(shown, value)) + ")"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
