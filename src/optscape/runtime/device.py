"""The processor on which JAX computes. ``python -m optscape.runtime.device gpu`` checks that there is a GPU."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import jax

from optscape.errors import InputError, require_choice, stopping_on_mistakes

_chosen: Any = None


def use_device(device: str) -> None:
    """From now on, run training, probing and ensembles on the `cpu` or on the first `gpu`. Your own JAX stays put."""
    global _chosen
    require_choice("the device", device, ("cpu", "gpu"))
    try:
        _chosen = jax.devices(device)[0]
    except RuntimeError as error:
        raise InputError(
            f"the device is {device}, but JAX finds none; a GPU needs its driver and JAX's build for it, "
            "such as pip install 'jax[cuda13]'"
        ) from error


def on_chosen_device() -> AbstractContextManager[Any]:
    return nullcontext() if _chosen is None else jax.default_device(_chosen)


if __name__ == "__main__":
    with stopping_on_mistakes():
        use_device(sys.argv[1])
