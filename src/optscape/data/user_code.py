"""Load ``FILE.py:NAME``."""

import sys
import unicodedata
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from optscape.errors import InputError, nearest, user_line


def is_reference(text: str) -> bool:
    """Whether it has the form FILE:NAME. The file's name need not end in .py."""
    file, _, name = text.rpartition(":")
    return bool(file) and unicodedata.normalize("NFKC", name).isidentifier()


def load_object(reference: str) -> Any:
    """The file runs as a module, and can import the modules beside it."""
    if not is_reference(reference):
        raise InputError(f"{reference!r} must have the form FILE.py:NAME")
    file, _, name = reference.rpartition(":")
    name = unicodedata.normalize("NFKC", name)  # As Python does with the names in the file.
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
        place = f"{error.filename}, line {error.lineno}" if error.lineno else f"{path} is not UTF-8 text"
        raise InputError(f"{place}: {error.msg}") from error
    except (Exception, SystemExit) as error:  # A script's own exit would end the study without a word.
        raise InputError(f"{path.name} fails with {type(error).__name__}{user_line(error)}: {error}") from error
    return module
