"""Each study through Python, the command line and Snakemake, at a usual size and with one size ten times as large.

Every timing is of a new process that writes all outputs, with no compiled JAX code at hand.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml
from matplotlib import get_cachedir
from scipy.sparse import random_array
from sklearn.datasets import dump_svmlight_file

COMMAND = [sys.executable, "-m", "optscape"]
FUNCTION = """
import jax.numpy as jnp
import numpy as np

start = np.cos(np.arange({size}))


def f(x):
    return jnp.sum(np.linspace(0.05, 1, {size}) * x**2 + 0.02 * jnp.sin(x + jnp.roll(x, 1)) ** 2)
"""


def diagnose(folder, dimensions=17, steps=300, runs=150):
    (folder / "mine.py").write_text(FUNCTION.format(size=dimensions))
    options = {"steps": steps, "runs": runs}
    call = f"import mine; study = optscape.diagnose(mine.f, mine.start, **{options})"
    return call, {"kind": "function", "function": "mine.py:f", "start": "mine.py:start", **options}


def sweep(folder, rows=7000, features=900, epochs=40, seeds=6):
    rng = np.random.default_rng(0)
    matrix = random_array((rows, features), density=33 / features, rng=rng, format="csr")
    labels = np.sign(matrix @ rng.normal(size=features) + rng.normal(size=rows))
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    dump_svmlight_file(matrix, labels, str(folder / "data.txt"))
    options = {"epochs": epochs, "seeds": seeds}
    return f"study = optscape.sweep('data.txt', **{options})", {"kind": "dataset", "data": "data.txt", **options}


def probe(folder, rows=45, width=22, epochs=4000):
    inputs, sizes = np.random.default_rng(0).normal(size=(rows, 5)), [5, width, width, 1]
    np.savez(folder / "data.npz", inputs=inputs, targets=np.sin(inputs.sum(axis=1) / 2))
    call = f"import numpy; net = optscape.MLP({sizes}); data = numpy.load('data.npz')\n"
    call += f"study = optscape.probe_network(net, net.init(), **data, epochs={epochs})"
    return call, {"kind": "network", "data": "data.npz", "sizes": sizes, "epochs": epochs}


def commands(feature, folder, **sizes):
    call, study = feature(folder, **sizes)
    (folder / "config.yaml").write_text(yaml.safe_dump({"studies": {"mine": study}}))
    _, source, *options = study.items()
    flags = [f"--{name}={str(value).strip('[]')}" for name, value in options]
    return [
        [sys.executable, "-c", f"import optscape\n{call}\noptscape.save_study(study, 'from-python')"],
        [*COMMAND, feature.__name__, source[1], *flags, "--out", "from-command"],
        [*COMMAND, "build", "studies"],
    ]


def timed(command, folder):
    """Seconds, and gigabytes of the largest process."""
    with TemporaryDirectory() as cache, open(folder / "log", "w") as log:
        started, environment = (
            time.perf_counter(),
            os.environ | {"XDG_CACHE_HOME": cache, "MPLCONFIGDIR": get_cachedir()},
        )
        running = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(running.pid, 0)
    if status:
        raise SystemExit((folder / "log").read_text()[-2000:])
    return f"{time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 1e6:.1f} GB"


def main(chosen):
    print("| Study | Size | Python | Command | Snakemake |\n|---|---|--:|--:|--:|")
    for feature in (each for each in (diagnose, sweep, probe) if each.__name__ in chosen or not chosen):
        usual = dict(zip(feature.__code__.co_varnames[1:], feature.__defaults__, strict=False))
        for sizes in (usual, *({name: 10 * size} for name, size in usual.items())):
            with TemporaryDirectory() as folder:
                cells = [timed(command, Path(folder)) for command in commands(feature, Path(folder), **sizes)]
            label = ", ".join(f"{name} {size:,}" for name, size in sizes.items())
            print(f"| `{feature.__name__}` | {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
