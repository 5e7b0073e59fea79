"""Import a paper's own modules."""

import sys
from collections.abc import Sequence
from importlib.machinery import (
    BYTECODE_SUFFIXES,
    EXTENSION_SUFFIXES,
    SOURCE_SUFFIXES,
    ExtensionFileLoader,
    FileFinder,
    SourceFileLoader,
    SourcelessFileLoader,
)
from types import CodeType

from optscape.pipeline.cache.places import PACKAGE, is_library


class _FromSource(SourceFileLoader):
    """Python trusts bytecode by the source's size and whole seconds, so a quick edit could go unseen."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


def _finder(folder: str) -> FileFinder:
    if is_library(f"{folder}/") or PACKAGE.startswith(f"{folder}/optscape/"):
        raise ImportError
    loaders = (ExtensionFileLoader, EXTENSION_SUFFIXES), (_FromSource, SOURCE_SUFFIXES)
    return FileFinder.path_hook(*loaders, (SourcelessFileLoader, BYTECODE_SUFFIXES))(folder)  # type: ignore[return-value]


def search_first(folders: Sequence[str]) -> None:
    sys.path[:0] = folders
    sys.path_hooks.insert(0, _finder)
    sys.path_importer_cache.clear()
