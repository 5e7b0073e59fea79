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

from optscape.errors import stopping_on_mistakes
from optscape.pipeline.lock import lock_job
from optscape.pipeline.receipts import Recorder
from optscape.runtime.interrupts import keep_interrupts
from optscape.runtime.process import own_process


def main(key_file: str) -> None:
    started, recorder = time.monotonic(), Recorder()
    lock_job(key_file)
    key = json.loads(Path(key_file).read_bytes())
    receipt = Path(key["receipt"])
    receipt.unlink(missing_ok=True)

    gc.disable()  # Imports make a great many objects and no garbage.
    _hold_to(key["device"], key["user_code"], threads=os.environ.get("OMP_NUM_THREADS", "1"))
    resolve_name(key["function"])
    gc.freeze()
    gc.enable()
    execute(key)

    record = recorder.receipt(key_file, key["reads"], key["outputs"], key["user_code"])
    receipt.parent.mkdir(parents=True, exist_ok=True)
    receipt.write_text(json.dumps({"key": key, **record}, indent=1))
    print(f"{key['function']} wrote {', '.join(key['outputs'])} in {time.monotonic() - started:.1f} s", flush=True)
    if not key["user_code"]:
        os._exit(0)  # Everything is on disk, and unloading the libraries would add a tenth to a short job.


def execute(key: dict[str, Any]) -> None:
    """No output has its name until all of them are written whole."""
    function, write = resolve_name(key["function"]), resolve_name(key["writer"])
    arguments = _typed(function, key["arguments"]) | {name: _load(paths) for name, paths in key["inputs"].items()}
    outputs = [Path(output) for output in key["outputs"]]
    drafts = [output.with_name(f".draft.{output.name}") for output in outputs]
    for output in outputs:
        output.parent.mkdir(parents=True, exist_ok=True)
    try:
        write(lambda: function(**arguments), drafts, **_typed(write, key["options"]))
        for draft, output in zip(drafts, outputs, strict=True):
            draft.replace(output)
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)


def _hold_to(device: str, user_code: bool, threads: str) -> None:
    """Snakemake limits OpenMP and BLAS to the rule's threads, but not XLA, Numba or Arrow's reader."""
    os.environ.update(PJRT_NPROC=threads, NPROC=threads, NUMBA_NUM_THREADS=threads, ARROW_IO_THREADS=threads)
    own_process(user_code)
    if device == "cpu":
        os.environ["JAX_PLATFORMS"] = "cpu"
    else:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Jobs may share a GPU.
        resolve_name("optscape.runtime.device:use_device")(device)


def _typed(function: Callable[..., Any], values: dict[str, Any]) -> dict[str, Any]:
    """Turn JSON back into the settings sections that a function's annotations name."""
    parameters = inspect.signature(function).parameters
    return {
        name: getattr(parameters[name].annotation, "model_validate", lambda plain: plain)(value)
        for name, value in values.items()
    }


def _load(paths: Any) -> Any:
    from optscape.pipeline.store import open_batch

    if isinstance(paths, list):
        return [each for path in paths for each in (open_batch(path) if _is_result(path) else [_load(path)])]
    if isinstance(paths, dict):
        return {name: _load(path) for name, path in paths.items()}
    return open_batch(paths)[0] if _is_result(paths) else Path(paths).read_bytes()


def _is_result(path: Any) -> bool:
    return isinstance(path, str) and path.endswith(".zip")


if __name__ == "__main__":
    keep_interrupts()
    with stopping_on_mistakes():
        main(*sys.argv[1:])
