"""A progress bar for long loops, on terminals only."""

import sys
import time
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.console import Console

Item = TypeVar("Item")

PATIENCE_SECONDS = 0.5


def track(items: Sequence[Item], description: str) -> Iterator[Item]:
    """Yield the items, with a bar on standard error once the loop has proved slow."""
    started = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - started > PATIENCE_SECONDS and sys.stderr.isatty():
            from rich.progress import track as bar

            yield from bar(items[done:], description, len(items), completed=done, console=console(), transient=True)
            return
        yield item


@cache
def console() -> "Console":
    """One console for all bars, so that nested ones stack."""
    from rich.console import Console

    return Console(stderr=True)
