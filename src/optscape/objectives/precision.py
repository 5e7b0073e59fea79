"""Importing this module switches JAX to double precision."""

import jax

jax.config.update("jax_enable_x64", True)
