"""Whatever is edited between builds, the incremental build equals a clean one."""

import gzip
import os
import random
import shutil

import pytest
import yaml
from pipeline.project import SMALL, Project

pytestmark = pytest.mark.xdist_group("small build")

SETTINGS = {
    "students.momentum": [0.9, 0.95],
    "students.initialisation": ["pytorch", "fan_in"],
    "students.teacher.seed": [1, 2],
    "students.probe.spacing": [0.02, 0.05],
    "logistic.strength": [0.01, 0.1],
    "logistic.window": [1, 2],
    "logistic.sampling": ["shuffled", "file"],
    "manifold.mu": [1, 3],
    "oscillating.frequency": [3, 5],
    "oscillating.race.start": [0.5, 2],
    "style.font": ["sans", "serif"],
    "studies.bowl.steps": [10, 30],
}
CODE = [
    ("methods/momentum.py", "x - eta * g", "x - 0.9 * eta * g"),
    ("methods/normal.py", "-2 * jnp.log", "-2.1 * jnp.log"),
    ("methods/lanes.py", "0.6931471803691238", "0.69"),
    ("methods/sgd_kernel.py", "(1.0 + exp(", "(1.1 + exp("),
    ("objectives/networks.py", "n**-0.5, (m, n)", "n**-0.4, (m, n)"),
    ("geometry/line_probe.py", "loss.min()", "loss.max()"),
    ("plots/canvas.py", '"lines.linewidth": 1.1', '"lines.linewidth": 1.5'),
    ("report/latex.py", "digits: int = 4", "digits: int = 2"),
    ("report/templates/style.css", "{", "{ outline: none;"),
]
SOURCES = ("src", "workflow", "profiles", "code", "parts")


def setting(project, rng):
    path, key = project.root / "config.yaml", rng.choice(list(SETTINGS))
    section = config = yaml.safe_load(path.read_text())
    *parents, name = key.split(".")
    for parent in parents:
        section = section[parent]
    section[name] = rng.choice([value for value in SETTINGS[key] if value != section[name]])
    path.write_text(yaml.safe_dump(config))
    return key


def code(project, rng):
    """Its date stays, and an edit made before is undone."""
    module, old, new = rng.choice(CODE)
    project.edit(module, *((new, old) if new in (project.root / "src/optscape" / module).read_text() else (old, new)))
    return module


def data(project, rng):
    path = project.root / "src/optscape/data/mushrooms.csv.gz"
    records = gzip.decompress(path.read_bytes()).replace(b"poisonous", b"edible", rng.randint(1, 50))
    path.write_bytes(gzip.compress(records))


def users_file(project, rng):
    name, text = rng.choice(
        [
            ("code/bowl.py", "SCALES = SCALES + {}\n"),
            ("code/shape.py", "SCALES = SCALES * {}\n"),
            ("code/local.py", "import numpy\nSCALES = numpy.array([1, {}])\n"),
            (f"parts/{rng.randrange(10**6)}.txt", "1 {}\n"),
        ]
    )
    project.append(name, text.format(rng.uniform(2, 3)))
    return name


def users_file_removed(project, rng):
    files = sorted({*project.root.glob("parts/*"), *project.root.glob("code/local.py")})
    return (files[0].unlink(), files[0].name) if len(files) > 1 else users_file(project, rng)


def output(project, rng):
    """Deleted or damaged, be it a figure, an intermediate, or a receipt."""
    name = rng.choice(sorted(name for name in project.digests() if not name.endswith(".optscape")))
    path = project.root / name
    rng.choice([path.unlink, lambda: os.truncate(path, path.stat().st_size // 2)])()
    return name


def folder(project, rng):
    name = rng.choice([".snakemake", "results/receipts", "results/students", "figures/data", "logs"])
    shutil.rmtree(project.root / name, ignore_errors=True)
    return name


def dates(project, rng):
    for path in sorted(project.root.rglob("*")):
        os.utime(path, (rng.uniform(1e9, 1.5e9),) * 2)


def moved(project, rng):
    project.root = project.root.rename(project.root.with_name(f"moved {rng.randrange(10**6)}"))


EDITS = [
    setting,
    setting,
    code,
    code,
    data,
    users_file,
    users_file,
    users_file_removed,
    output,
    output,
    folder,
    dates,
    moved,
]


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(21))
def test_the_incremental_build_equals_a_clean_one(unbroken, tmp_path, seed):
    rng, project = random.Random(seed), unbroken.copy(tmp_path / "incremental")
    for rounds_left in reversed(range(3 if seed else 2)):
        for edit in rng.choices(EDITS, k=2):
            print(edit.__name__, edit(project, rng))
        # Between edits, users build all, a part or nothing.
        part = rng.choice([SMALL, ["figures/tables/students.csv"], ["studies"], [*SMALL, "--dry-run"]])
        print("built", part if rounds_left else SMALL, len(project.build(*(part if rounds_left else SMALL))))

    clean = Project(tmp_path / "clean")
    for name in SOURCES:
        shutil.copytree(project.root / name, clean.root / name, ignore=shutil.ignore_patterns("*.nb?"))
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(project.root / name, clean.root / name)
    clean.build(*SMALL, cores=1 + seed % 2)  # Nor may the number of cores matter.
    expected = clean.outputs()
    assert {name: digest for name, digest in project.outputs().items() if name in expected} == expected
    assert project.stale(*SMALL) == set()
