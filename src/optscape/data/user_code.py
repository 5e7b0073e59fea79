"""Load ``FILE.py:NAME``."""

import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import optscape.objectives.precision  # noqa: F401  # Before the user's file makes its arrays.
from optscape.errors import InputError, nearest, user_line


def load_object(reference: str) -> Any:
    """The file runs as a module, and can import the modules beside it."""
    file, _, name = reference.rpartition(":")
    if not file or not name.isidentifier():
        raise InputError(f"{reference!r} must have the form FILE.py:NAME")
    if not Path(file).is_file():
        raise InputError(f"{file}: no such file")
    names = vars(_load_module(Path(file).absolute()))
    if name not in names:
        raise InputError(f"{file} defines no {name!r}{nearest(name, (n for n in names if not n.startswith('_')))}")
    return names[name]


@cache
def _load_module(path: Path) -> ModuleType:
    module = ModuleType(f"study_{path.stem}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    sys.path.insert(0, str(path.parent))
    sys.dont_write_bytecode = True  # Bytecode is trusted by size and whole seconds, so a quick edit could go unseen.
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except SyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.msg}") from error
    except Exception as error:
        raise InputError(f"{path.name} fails with {type(error).__name__}{user_line(error)}: {error}") from error
    return module
