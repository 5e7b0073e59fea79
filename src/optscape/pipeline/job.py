"""A job is one call of a function: its inputs are loaded, and what it returns is written to its outputs."""

import inspect
import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from optscape.errors import InputError
from optscape.pipeline.cache.digests import of_value
from optscape.pipeline.layout import PICTURES, job_name

Files = Mapping[str, str | list[str]]
"""Paths by name. Those that have none are under the empty name."""
FOR_THE_ENGINE = ("call", "device", "title", "user_code")
"""The params that a function gets only if it asks for them."""


@dataclass(frozen=True)
class Job:
    """The param `call` names the function as ``module:name``."""

    inputs: Files
    outputs: Files
    params: Mapping[str, Any]
    style: Any = None

    @cached_property
    def written(self) -> list[str]:
        return flat(self.outputs)

    @property
    def name(self) -> str:
        return job_name(self.written)

    @property
    def draws(self) -> bool:
        return any(output.endswith(PICTURES) for output in self.written)

    @cached_property
    def key(self) -> dict[str, Any]:
        """All that the rule says about this job."""
        return {
            **{f"param {name}": of_value(value) for name, value in sorted(self.params.items())},
            "inputs": flat(self.inputs),
            "outputs": self.written,
            "names": of_value([dict(self.inputs), dict(self.outputs)]),
            "style": of_value(self.style) if self.draws else None,
        }

    def function(self) -> Callable[..., Any]:
        call = str(self.params["call"])
        module, _, name = call.partition(":")
        try:
            function: Callable[..., Any] = resolve_name(f"{module.removesuffix('.py').replace('/', '.')}:{name}")
        except (ImportError, AttributeError, ValueError) as error:
            if error.__class__ is not ValueError and getattr(error, "name", None) not in (
                name,
                *module.split("."),
                module,
            ):
                raise  # The module was found, and has failed by itself.
            raise InputError(f"call={call!r} should name a function as module:name, but {error}") from error
        return function

    def run(self) -> None:
        """No output has its name until all of them are written whole."""
        from optscape.pipeline.files import write

        for output in self.written:
            os.makedirs(os.path.dirname(output) or ".", exist_ok=True)
        try:
            with self._styled():
                value = self.function()(**self._arguments())
                if value is None and all(map(os.path.exists, self.written)):
                    return  # The function was given its paths, and has written them itself.
                for name, paths in self.outputs.items():
                    drafts = [Path(draft_of(path)) for path in flat({name: paths})]
                    write(self._part(value, name), drafts, self.params.get("title", ""))
            for output in self.written:
                os.replace(draft_of(output), output)
        finally:
            for output in self.written:
                Path(draft_of(output)).unlink(missing_ok=True)

    def _styled(self) -> AbstractContextManager[None]:
        return resolve_name("optscape.plots.canvas:styled")(self.style) if self.draws else nullcontext()

    def _arguments(self) -> dict[str, Any]:
        from optscape.pipeline.files import load

        signature = inspect.signature(self.function())
        asked = signature.parameters
        arguments = {name: value for name, value in self.params.items() if name not in FOR_THE_ENGINE or name in asked}
        named = {name: paths for name, paths in self.inputs.items() if name}
        if twice := arguments.keys() & named.keys():
            raise InputError(f"{min(twice)!r} names both an input and a param")
        try:
            signature.bind(**arguments, **named)
        except TypeError as error:
            given = ", ".join([*named, *arguments]) or "nothing"
            raise InputError(
                f"{self.params['call']} does not fit its rule: {error}. It gets the rule's named inputs and its params "
                f"by name, which are: {given}"
            ) from None
        for name, paths in named.items():
            arguments[name] = load(paths, as_paths=name in asked and "Path" in str(asked[name].annotation))
        return arguments

    def _part(self, value: Any, name: str) -> Any:
        if len(self.outputs) == 1:
            return value
        if not isinstance(value, Mapping) or name not in value:
            raise InputError(f"{self.params['call']} must return a dictionary with an entry for each named output")
        return value[name]


def flat(files: Files) -> list[str]:
    return [path for paths in files.values() for path in ([paths] if isinstance(paths, str) else paths)]


def draft_of(output: str) -> str:
    return os.path.join(os.path.dirname(output), f".draft.{os.path.basename(output)}")
