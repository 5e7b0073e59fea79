"""Run the job that a key file describes: ``python -m optscape.pipeline.job results/keys/NAME.json``."""

import gc
import inspect
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from optscape.errors import InputError
from optscape.pipeline.receipts import Recorder


def main(key_file: str) -> None:
    started, recorder = time.monotonic(), Recorder()
    _hold_to_threads(os.environ.get("OMP_NUM_THREADS", "1"))
    key = json.loads(Path(key_file).read_bytes())
    receipt = Path(key["receipt"])
    receipt.unlink(missing_ok=True)

    gc.disable()  # Imports make a great many objects and no garbage.
    resolve_name(key["function"])
    gc.freeze()
    gc.enable()
    execute(key)

    record = recorder.receipt(key_file, key["reads"], key["outputs"], key["user_code"])
    receipt.parent.mkdir(parents=True, exist_ok=True)
    receipt.write_text(json.dumps({"key": key, **record}, indent=1))
    print(f"{key['function']} wrote {', '.join(key['outputs'])} in {time.monotonic() - started:.1f} s")


def execute(key: dict[str, Any]) -> None:
    function, write = resolve_name(key["function"]), resolve_name(key["writer"])
    arguments = _typed(function, key["arguments"]) | {name: _load(paths) for name, paths in key["inputs"].items()}
    outputs = [Path(output) for output in key["outputs"]]
    for output in outputs:
        output.parent.mkdir(parents=True, exist_ok=True)
    write(lambda: function(**arguments), outputs, **_typed(write, key["options"]))


def _hold_to_threads(threads: str) -> None:
    """Snakemake limits OpenMP and BLAS to the rule's threads, but not XLA or Numba."""
    os.environ.update(PJRT_NPROC=threads, NPROC=threads, NUMBA_NUM_THREADS=threads)
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Jobs may share a GPU.


def _typed(function: Callable[..., Any], values: dict[str, Any]) -> dict[str, Any]:
    """Turn JSON back into the settings sections that a function's annotations name."""
    parameters = inspect.signature(function).parameters
    return {
        name: getattr(parameters[name].annotation, "model_validate", lambda plain: plain)(value)
        for name, value in values.items()
    }


def _load(paths: Any) -> Any:
    from optscape.pipeline.store import load_result

    if isinstance(paths, list):
        return [_load(path) for path in paths]
    if isinstance(paths, dict):
        return {name: _load(path) for name, path in paths.items()}
    return load_result(paths) if paths.endswith(".zip") else Path(paths).read_bytes()


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    sys.stdout.flush()
    os._exit(0)  # Everything is on disk, and unloading the libraries would add a tenth to a short job.
