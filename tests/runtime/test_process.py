"""The caller's process is theirs, and users' data stay out of the cache of compiled code."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from optscape import GaussianNoise, Nesterov, ellipse, run
from optscape.runtime.threads import one_blas_thread


def python(folder, *arguments, **variables):
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")} | variables
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def compiled_code(folder):
    return {path.name for path in folder.glob("cache/optscape/*/*")}


def test_every_public_name_is_exact_from_float32_and_leaves_the_process_alone(tmp_path):
    assert json.loads(python(tmp_path, Path(__file__).with_name("public_calls.py"))) == {}
    assert not compiled_code(tmp_path)


def test_runs_in_threads_agree_and_leave_a_waiting_thread_in_float32():
    inside, checked = threading.Event(), threading.Event()

    def slow(x):
        inside.set()
        checked.wait(60)
        return ellipse().function(x)

    def last(function):
        return run(function, Nesterov(0.01, 2), [0.7, 0.3], 20).values[-1]

    with jax.enable_x64(False), ThreadPoolExecutor(3) as threads:
        before = dict(jax.config.values)
        values = threads.map(last, [slow] * 3)
        inside.wait(60)
        during = dict(jax.config.values)
        checked.set()
        assert list(values) == [last(ellipse())] * 3
    assert during == before


def test_a_caller_with_strict_rules_of_promotion_gets_the_same_run():
    def values():
        return run(ellipse(), Nesterov(0.01, 2), [0.7, 0.3], 3, noise=GaussianNoise(0.1, 0.1), runs=3).values.tolist()

    with jax.numpy_dtype_promotion("strict"), jax.numpy_rank_promotion("raise"):
        strict = values()
    assert strict == values()


def test_a_callback_gets_float64_from_a_caller_in_float32(tmp_path):
    script = """
import jax, numpy as np, optscape
value = lambda x: jax.pure_callback(np.cosh, jax.ShapeDtypeStruct((), float), x, vmap_method="expand_dims")
slope = lambda x: jax.pure_callback(np.sinh, jax.ShapeDtypeStruct((), float), x, vmap_method="expand_dims")
function = jax.custom_vjp(value)
function.defvjp(lambda x: (value(x), x), lambda x, back: (back * slope(x),))
print(optscape.run(function, optscape.GradientDescent(0.1), 0.3, 1).final)
"""
    assert float(python(tmp_path, "-c", script)) == pytest.approx(0.3 - 0.1 * np.sinh(0.3), rel=1e-14)


def test_calls_that_overlap_give_blas_its_threads_back():
    with threadpool_limits(2, "blas"):
        before, first, second = threadpool_info(), one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None), second.__exit__(None, None, None)
        assert threadpool_info() == before


def write_table(path, seed):
    rng = np.random.default_rng(seed)
    rows = [f"{a:.4f},{b:.4f},{n % 2}" for n, (a, b) in enumerate(rng.normal(size=(6, 2)))]
    path.write_text("\n".join(["width,height,label", *rows]))


SWEEP = ["-m", "optscape", "sweep", "table.csv", "--epochs=2", "--seeds=2"]
PROBE = ["-m", "optscape", "probe", "table.csv", "--sizes=2,8,1", "--epochs=2000"]


def test_a_command_keeps_no_code_once_a_users_file_runs_whatever_its_name(tmp_path):
    write_table(tmp_path / "table.csv", 0)
    source = "import jax, numpy\nDATA = numpy.array([3.0, 4.0])\nf = lambda w: jax.jit(lambda v: DATA @ v**2)(w)\n"
    (tmp_path / "penalty").write_text(source)
    python(tmp_path, *SWEEP, "--regulariser=penalty:f")
    assert not compiled_code(tmp_path)


@pytest.mark.thorough
@pytest.mark.parametrize("arguments", [SWEEP, [*SWEEP, "--regulariser=g"], PROBE, [*PROBE, "--buffers=0/0"]])
def test_the_code_that_a_command_keeps_does_not_depend_on_the_data(arguments, tmp_path):
    """An entry's name is a hash of the program with its constants. Here every program is kept, however quick."""
    entries = []
    for seed in range(2):
        write_table(tmp_path / "table.csv", seed)
        seeded = [f"--seed={seed}"] if "probe" in arguments else []  # It draws the buffer.
        cache = {"JAX_COMPILATION_CACHE_DIR": str(tmp_path / "cache/optscape/all")}
        python(tmp_path, *arguments, *seeded, **cache, JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS="0")
        entries.append(compiled_code(tmp_path))
    assert entries[0] == entries[1] != set()
