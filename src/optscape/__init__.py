"""Build and check optimisation papers.

The public names are listed in ``__init__.pyi`` and load on first use, so that a job imports, and depends on,
only what it needs.
"""

import importlib

import lazy_loader

_public, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    """`optscape.torch` is not in ``__all__``, since it needs PyTorch."""
    return importlib.import_module(".torch", __name__) if name == "torch" else _public(name)
