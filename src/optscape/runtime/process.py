"""Settings for a process that is ours: a command or a job. JAX reads them when it is first imported."""

import atexit
import gc
import os
import warnings
from contextlib import suppress

from optscape.runtime.cache_folder import compiled_code_folder


def collect_seldom() -> None:
    """Imports and figures make many objects and little garbage, which Python would search for after every 700."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)  # Nor need it search as the process ends.


def own_process(user_code: bool) -> None:
    """Compiled code holds the arrays that a function closes over, so that of users' code is never kept on disk."""
    os.environ["JAX_ENABLE_X64"] = "1"
    if not user_code and "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        with suppress(OSError):  # There may be nowhere to write.
            os.environ["JAX_COMPILATION_CACHE_DIR"] = str(compiled_code_folder())
            os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0.02"
            # An entry that a kill or a full disk cut short fails its checksum, and JAX compiles afresh.
            warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
