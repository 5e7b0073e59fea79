"""optscape against the tools that a user would pick instead, in one process on one core: ``make bench``."""

# ruff: noqa: E402  # The limits on threads must be set before the libraries load.
import os
import tempfile

if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PJRT_NPROC"], "1"))
EMPTY = tempfile.TemporaryDirectory()  # So that compilation is really paid.
os.environ.update(JAX_PLATFORMS="cpu", JAX_ENABLE_COMPILATION_CACHE="false", NUMBA_CACHE_DIR=EMPTY.name)
os.environ["JAX_ENABLE_X64"] = "1"  # The peers compute in our precision.

from argparse import ArgumentParser
from functools import partial
from pathlib import Path

import pandas as pd
from commands import sweep_command
from comparisons import tuning_a_linear_model, tuning_a_network, whole_command
from ensembles import three_methods
from grids import against_jax, against_scikit_learn, like_news20
from harness import measure
from networks import top_eigenvalue, training
from presentation import markdown, plot
from scipy.sparse import vstack
from spectra import MODELS, top_five, whole_spectrum

import optscape


def usual_cases(news20):
    mushrooms = optscape.mushrooms()
    text, name = (
        (optscape.read_dataset(news20, positive="1"), "news20") if news20 else (like_news20(), "synthetic text")
    )
    return [
        training,
        partial(against_scikit_learn, "Grid on mushrooms, plain", mushrooms, "none", 30, 4, 8),
        partial(against_scikit_learn, "Grid on mushrooms, ℓ₂", mushrooms, "l2", 30, 4, 8),
        partial(against_scikit_learn, f"Grid on {name}, plain", text, "none", 10, 2.5, 4),
        partial(against_scikit_learn, f"Grid on {name}, ℓ₂", text, "l2", 10, 2.5, 4),
        partial(against_jax, "Grid on mushrooms, ‖w‖", mushrooms, "norm", 10, 2, 5),
        partial(against_jax, "Grid on mushrooms, G", mushrooms, "g", 5, 2, 5),
        three_methods,
        top_eigenvalue,
        *(partial(case, name) for case in (whole_spectrum, top_five) for name in MODELS),
        tuning_a_linear_model,
        partial(tuning_a_network, [64, 64, 10], 32, 1000, 15, 25),
        partial(tuning_a_network, [64, 256, 256, 10], 128, 200, 1.5, 2),
        whole_command,
        sweep_command,
    ]


def large_cases():
    mushrooms, wide = optscape.mushrooms(), [12, *[350] * 9, 1]
    tall = optscape.Dataset(vstack([mushrooms.features] * 10), list(mushrooms.targets) * 10)
    return [
        partial(training, samples=1000, epochs=300, work="Training, 1,000 rows", targets=False),
        partial(training, wide, epochs=50, work="Training, width 350", targets=False),
        partial(against_scikit_learn, "Grid, 81,240 rows, ℓ₂", tall, "l2", 5),
        partial(three_methods, runs=100_000, work="Three methods, 10⁵ runs", targets=()),
        partial(three_methods, size=80, work="Three methods, 80-D", targets=()),
        partial(top_eigenvalue, wide, seeds=1, epochs=0, work="Top eigenvalue, width 350", targets=False),
    ]


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--news20", metavar="FILE", help="LIBSVM's news20.bz2; else synthetic rows of its shape")
    parser.add_argument("--large", action="store_true", help="ten times the usual sizes instead")
    parser.add_argument("--only", default="", metavar="WORD", help="only the cases whose function has it in its name")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("out"), metavar="DIR")
    options = parser.parse_args()

    rows = []
    for case in large_cases() if options.large else usual_cases(options.news20):
        if options.only not in getattr(case, "func", case).__name__:
            continue
        for row in measure(case(), options.repeats):
            print(f"{row['ratio']:5.1f}×  {row['work']}, against {row['peer']}", flush=True)
            rows.append(row)
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "speed.md").write_text(markdown(pd.DataFrame(rows)), encoding="utf-8")
    plot(pd.DataFrame(rows), options.out / "speed.png")
    print(f"Wrote speed.md and speed.png to {options.out}")


if __name__ == "__main__":
    main()
