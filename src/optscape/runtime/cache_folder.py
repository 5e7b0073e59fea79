"""Where compiled code is kept between processes."""

import os
import platform
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

MOST_BYTES, MOST_SECONDS = 10**9, 30 * 24 * 3600


def cache_root() -> Path:
    """Compiled code runs when it is loaded, so it stays with the user and never in a project that may be shared."""
    return user_cache_path("optscape")


def compiled_code_folder() -> Path:
    """The folder for this machine and number of threads, on both of which the code depends. Old entries are dropped."""
    threads = os.environ.get("PJRT_NPROC", "all")
    folder = cache_root() / f"{platform.node()}-{threads}"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileNotFoundError):  # Another job may be doing the same.
        kept = 0
        files = [entry for entry in os.scandir(folder) if entry.is_file()]  # On a GPU, XLA adds a folder.
        for entry in sorted(files, key=lambda entry: -entry.stat().st_mtime):
            kept += entry.stat().st_size
            if kept > MOST_BYTES or time.time() - entry.stat().st_mtime > MOST_SECONDS:
                os.unlink(entry)
    return folder
