"""The user's files that a study's settings name."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from optscape.data.user_code import load_object
from optscape.errors import InputError


def load_function(reference: str) -> Any:
    if not callable(found := load_object(reference)):
        raise InputError(f"{reference} is not a function")
    return found


def load_optional(reference: str | None) -> Any:
    return None if reference is None else load_object(reference)


@contextmanager
def naming(source: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
