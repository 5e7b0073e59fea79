"""The processor on which JAX computes. ``python -m optscape.runtime.device gpu`` checks that there is a GPU."""

import sys

import jax

from optscape.errors import InputError, require_choice, stopping_on_mistakes


def use_device(device: str) -> None:
    """From now on, run training, probing and ensembles on the `cpu` or on the first `gpu`."""
    require_choice("the device", device, ("cpu", "gpu"))
    try:
        jax.config.update("jax_default_device", jax.devices(device)[0])
    except RuntimeError as error:
        raise InputError(
            f"the device is {device}, but JAX finds none; a GPU needs its driver and JAX's build for it, "
            "such as pip install 'jax[cuda13]'"
        ) from error


if __name__ == "__main__":
    with stopping_on_mistakes():
        use_device(sys.argv[1])
