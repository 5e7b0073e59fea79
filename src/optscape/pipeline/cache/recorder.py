"""Record what a job really reads, much as a compiler writes a dependency file."""

import os
import sys
import time
from collections import Counter
from collections.abc import Collection, Iterator
from importlib import metadata
from typing import Any

from optscape.pipeline.cache import digests, places
from optscape.pipeline.cache.environment import Variables, is_for_the_user
from optscape.pipeline.cache.system_calls import CONNECT, LIST, LOOK, READ, RUN, WRITE, Touch, Watcher, action_of

_NUMERICAL = ("jax", "jaxlib", "numpy", "scipy", "numba", "llvmlite", "pandas", "pyarrow", "optax", "PEPit", "cvxpy")
LIBRARIES = {name: name for name in (*_NUMERICAL, "matplotlib", "contourpy", "kiwisolver", "jinja2", "tueplots")}
LIBRARIES |= {"sklearn": "scikit-learn", "PIL": "pillow", "fontTools": "fonttools"}
"""The modules through which our own code can get another number or pixel, with their distributions."""
_NAME_SERVICES = ("/var/run/nscd/", "/run/systemd/", "/run/dbus/", "/var/lib/sss/")


class Recorder:
    """Python's own hooks watch from its creation on, and the system from `watcher.start()` on."""

    def __init__(self, user_code: bool) -> None:
        self.watcher = Watcher(places.is_ignored)
        self._user_code, self._folder, self._started = user_code, os.getcwd(), time.time()
        self._variables = Variables(user_code)
        self._touches: dict[tuple[str, str], bool] = {}
        self._sought: set[str] = set()
        self._listed_by_imports = Counter[str]()
        sys.addaudithook(self._note)

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            if not self.watcher.watching:
                self._touch(action_of(arguments[2]), arguments[0])
        elif event in ("os.listdir", "os.scandir") and not isinstance(arguments[0], int):
            if "importlib" not in sys._getframe(1).f_code.co_filename:
                self._touch(LIST, arguments[0] or ".")
            elif self.watcher.watching:
                self._listed_by_imports[os.path.abspath(arguments[0] or ".")] += 1
        elif event == "import":
            self._sought.add(arguments[0].partition(".")[0])
        elif event in ("ctypes.dlopen", "os.fork"):  # C code and other processes read variables unseen.
            self._variables.all_read |= is_for_the_user(sys._getframe(1))

    def _touch(self, action: str, file: Any) -> None:
        path = os.path.join(os.getcwd(), os.fsdecode(file))
        if not places.is_ignored(path) and (action == LIST or path not in sys.path):
            self._touches.setdefault((action, path), os.path.exists(path))

    def record(
        self, inputs: Collection[str], outputs: Collection[str], variables: Collection[str] = ()
    ) -> dict[str, Any]:
        """The parts of a receipt, for a job that has ended. The `variables` were read for it before it began."""
        self._variables.read.update(variables)
        modules = dict(sys.modules)
        touches = [Touch(*key, existed) for key, existed in list(self._touches.items())]
        touches += self._seen_by_system()
        touches += self._imports(modules)
        touches += [Touch(READ, os.path.join(self._folder, name), True) for name in inputs]
        files, looked_at = self._files([touch for touch in touches if touch.action != CONNECT], outputs)
        unknown = [touch.path for touch in touches if touch.action == CONNECT and self._user_code]
        unknown += [name for name, digest in files.items() if digest == "no plain file"]
        if self._user_code and not self.watcher.watching:
            unknown.append("files that this system does not let optscape see")
        return {
            "files": files,
            "looked_at": looked_at,
            "unknown": sorted(set(unknown)),
            "variables": self._variables.record(),
            "all_variables": self._variables.all_read,
            "versions": {name: digests.of_library(name) for name in sorted(self._libraries(modules))},
            "folder": self._folder if self._user_code else ".",
        }

    def _seen_by_system(self) -> Iterator[Touch]:
        """Less what imports do: they list each folder that they search, and try the entries of the path."""
        searched = set(map(os.path.abspath, sys.path))
        for touch in self.watcher.touches():
            path = os.path.normpath(touch.path)
            if touch.action == RUN:  # Another program gets the whole environment.
                self._variables.all_read |= self._user_code
            if touch.action == CONNECT:
                wanted = not path.startswith(_NAME_SERVICES)
            elif touch.action == LIST:
                self._listed_by_imports[path] -= 1
                wanted = self._listed_by_imports[path] < 0
            else:
                wanted = path not in searched and (touch.action == READ or not path.startswith(places.PACKAGE))
            if wanted and not (touch.action == RUN and places.is_ignored(path)):
                yield touch

    def _imports(self, modules: dict[str, Any]) -> Iterator[Touch]:
        """Each module's source. An import that failed would succeed if its file appeared beside the user's."""
        sources = (getattr(module, "__dict__", {}).get("__file__") for module in modules.values())
        paths = {os.path.abspath(file) for file in sources if isinstance(file, str)}
        files = {path for path in paths if not places.is_ignored(path) and os.path.isfile(path)}
        yield from (Touch(READ, file, True) for file in files)
        folders = {os.path.dirname(file) for file in files if not places.is_library(file)}
        if any(os.path.relpath(folder, self._folder).startswith("..") for folder in folders):
            self._variables.read.add("PYTHONPATH")
        for folder in folders:
            for module in self._sought - modules.keys():
                for path in (f"{folder}/{module}{end}" for end in (".py", "/__init__.py")):
                    yield Touch(LOOK, path, not self._has_changed(path))  # One that was there all along is no news.

    def _files(self, touches: list[Touch], outputs: Collection[str]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The digests of what was read, and of what was only looked at. What the job made for itself is neither."""
        actions: dict[str, dict[str, bool]] = {}
        for action, path, existed in touches:
            if action != LOOK or not places.is_on_the_way(path):
                actions.setdefault(places.name_of(path, self._folder), {}).setdefault(action, existed)
        files: dict[str, str | None] = {}
        looked_at: dict[str, str | None] = {}
        for name, done in sorted(actions.items()):
            path, (first, existed) = os.path.join(self._folder, places.locate(name)), next(iter(done.items()))
            if name in outputs or (first == WRITE and not (existed and done.keys() & {READ, LIST})):
                continue
            if not existed:
                looked_at[name] = None
            elif done.keys() & {READ, LIST, RUN}:
                files[name] = (
                    "changed during the job" if self._has_changed(path) else digests.of_file(places.locate(name))
                )
            elif WRITE not in done:
                looked_at[name] = digests.of_presence(path)
        return files, looked_at

    def _has_changed(self, path: str) -> bool:
        """A file that was saved or removed while the job ran may not be the one that the job read."""
        if os.path.isdir(path):
            return False
        return not os.path.exists(path) or self._started < os.stat(path).st_ctime <= time.time()

    def _libraries(self, modules: dict[str, Any]) -> set[str]:
        loaded = {name.partition(".")[0] for name in modules} - {"optscape"}
        libraries = {"python", *(LIBRARIES[name] for name in loaded & LIBRARIES.keys())}
        if self._user_code:
            homes = metadata.packages_distributions()
            libraries |= {home for name in loaded for home in homes.get(name, ())}
            libraries |= {name for name in self._sought - loaded if name not in sys.stdlib_module_names}
        return libraries - {"optscape"}
