"""Gather all that is wrong with a file, so that one refusal can list it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field

from optscape.errors import InputError

MOST_SHOWN = 40


@dataclass
class Faults:
    """A reader adds a fault and carries on as if its remedy had been given, so the remedies work together."""

    causes: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    needs_editing: bool = False

    def add(self, cause: str, *remedy: str) -> None:
        """`remedy` is the words of the options that get past the fault. Without any, the input must be corrected."""
        self.causes.append(cause)
        self.options += remedy
        self.needs_editing |= not remedy

    def refusal(self) -> InputError:
        lead = "Once the rest is corrected, these" if self.needs_editing else "These"
        advice = [f"{lead} options would read it: {shlex.join(self.options)}"] if self.options else []
        if len(self.causes) == 1:
            return InputError(". ".join([*self.causes, *advice]))
        causes = listed([f"- {cause}" for cause in self.causes], "\n")
        return InputError("\n".join([f"{len(self.causes)} things are wrong.", causes, *advice]))


def listed(items: Sequence[str], separator: str = ", ", most: int = MOST_SHOWN) -> str:
    return separator.join([*items[:most], *([f"and {len(items) - most} more"] if len(items) > most else [])])
