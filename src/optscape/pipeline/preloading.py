"""Import the large libraries once for many jobs, and hide each from a job until that job imports it.

A job therefore depends on the same libraries and variables as if it had loaded them itself.
"""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from optscape.pipeline.cache import digests
from optscape.pipeline.cache.environment import Variables
from optscape.pipeline.cache.places import PACKAGE
from optscape.pipeline.cache.recorder import LIBRARIES

_MODULES = {
    "numpy": (),
    "pyarrow": ("parquet",),
    "pandas": (),
    "pydantic": ("main", "fields"),
    "scipy": ("special", "sparse.linalg", "optimize"),
    "jax": (),
    "PIL": ("Image",),
    "matplotlib": ("figure", "style", "backends.backend_agg", "backends.backend_pdf", "backends.backend_svg"),
}
"""Each library comes after those that it imports, and with the submodules that most of its jobs need."""


class Preloaded(MetaPathFinder, Loader):
    """`variables` are those that the libraries which are not hidden read as they loaded."""

    def __init__(self) -> None:
        self.variables: set[str] = set()
        self._hidden: dict[str, dict[str, ModuleType]] = {}
        self._needs: dict[str, tuple[set[str], set[str]]] = {}

    def load(self) -> None:
        for module in list(sys.modules.values()):  # Receipts must describe what was loaded, though it may change.
            if (file := getattr(module, "__file__", None)) and file.startswith(PACKAGE):
                digests.of_file(file)
        sys.meta_path.insert(0, self)
        watched = Variables(user_code=False)
        for library, parts in _MODULES.items():
            for name in (library, *(f"{library}.{part}" for part in parts)):
                import_module(name)
            loaded = self._hide()
            for name in {library, *(loaded - self._needs.keys())}:
                self._needs[name] = loaded, self.variables | watched.read
            self.variables.clear()
            watched.read.clear()
        for library in self._hidden:
            digests.of_library(LIBRARIES[library])

    def _hide(self) -> set[str]:
        names = [name for name in sys.modules if name.partition(".")[0] in LIBRARIES]
        for name in names:
            self._hidden.setdefault(name.partition(".")[0], {})[name] = sys.modules.pop(name)
        return {name.partition(".")[0] for name in names}

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._hidden else None

    def exec_module(self, module: ModuleType) -> None:
        """An import gives whatever is in `sys.modules` after this."""
        libraries, variables = self._needs[module.__name__]
        self.variables |= variables
        for library in libraries:
            sys.modules.update(self._hidden.pop(library, {}))
