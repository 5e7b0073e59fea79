"""Build and check optimisation papers.

The public names are listed in ``__init__.pyi`` and load on first use, so that a job imports, and depends on,
only what it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
