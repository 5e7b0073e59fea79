"""Importing this module switches JAX to double precision, and has it keep compiled code."""

import jax

from optscape.runtime.compiling import keep_compiled_code

jax.config.update("jax_enable_x64", True)
keep_compiled_code()
