"""Draw the pictures of the guides again, from the guides' own examples: `python docs/pictures.py [NAME ...]`."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from optscape.plots.canvas import panels, styled
from optscape.settings.style import Style

DOCS = Path(__file__).resolve().parent
# For each picture: the arguments of Python that draw it, and the file that the last of them writes.
EXAMPLES = {
    "tutorial": (["-m optscape diagnose examples/valley.py:valley --start 2,1 --out out"], "out/convergence.png"),
    "sweep": (["-m optscape sweep examples/machines.csv --row-scaling columns --out out"], "out/step_sizes.png"),
    "papers": (["-m optscape init --paper out", "-m optscape build -d out"], "out/figures/convergence.png"),
    "refute": (["examples/counterexample.py"], "counterexample.png"),
}
RIPPLES = {0: "strongly convex", 0.03: "strongly aiming", 0.05: "PL only", 0.3: "none of these"}


def draw_example(name: str) -> None:
    commands, picture = EXAMPLES[name]
    with TemporaryDirectory() as folder:
        shutil.copytree(DOCS.parent / "examples", Path(folder, "examples"))
        for command in commands:
            subprocess.run([sys.executable, *shlex.split(command)], cwd=folder, check=True)
        shutil.copyfile(Path(folder, picture), DOCS / f"{name}.png")


def draw_concepts() -> None:
    x = np.linspace(-5, 5, 501)
    with styled(Style()):
        figure, (row,) = panels(1, len(RIPPLES))
        for axes, (ripple, condition) in zip(row, RIPPLES.items(), strict=True):
            axes.plot(x, 0.02 * x**2 + ripple * np.sin(x) ** 2)
            axes.set(title=f"{condition}\n$r = {ripple}$", xlabel="$x$", ylim=(-0.02, 0.8))
        row[0].set_ylabel(r"$0.02x^2 + r \sin^2 x$")
        figure.set_figheight(1.9)
        figure.savefig(DOCS / "concepts.png")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["concepts", *EXAMPLES]:
        draw_concepts() if name == "concepts" else draw_example(name)
