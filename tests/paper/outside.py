"""Papers that lie outside the package, as users' do."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass, field

import h5py
import numpy as np
import pandas as pd
import scipy.io
from pipeline.project import Project
from safetensors.numpy import save_file

from optscape.paper.launch import start_project


def _sqlite(path, value):
    with closing(sqlite3.connect(path)) as database:
        pd.DataFrame({"v": [value]}).to_sql("t", database, if_exists="replace")


def _hdf5(path, value):
    with h5py.File(path, "w") as file:
        file["v"] = value


def _text(path, value):
    path.write_text(f"{value}\n")


def _appears(path, value):
    path.unlink(missing_ok=True) if value == 1 else _text(path, value)


def _in_folder(path, value):
    path.mkdir(exist_ok=True)
    for file in path.iterdir():
        file.unlink()
    pd.DataFrame({"v": [value]}).to_parquet(path / f"{value}.parquet")


def _behind_a_link(path, value):
    """data/link/../link.txt is data/far/link.txt, and not data/link.txt."""
    (path.parent / "far/deep").mkdir(parents=True, exist_ok=True)
    _text(path.parent / "far/link.txt", value)
    if not path.exists():
        path.symlink_to("far/deep")


# What writes a number to data/NAME, and the code that reads it from `path`.
READERS = {
    "parquet": (
        lambda path, v: pd.DataFrame({"v": [v]}).to_parquet(path),
        "import pandas; v = pandas.read_parquet(path).v[0]",
    ),
    "hdf5": (_hdf5, "import h5py; v = h5py.File(path)['v'][()]"),
    "safetensors": (
        lambda path, v: save_file({"v": np.array([v])}, path),
        "from safetensors.numpy import load_file; v = load_file(path)['v'][0]",
    ),
    "sqlite": (_sqlite, "import sqlite3; v = sqlite3.connect(path).execute('select v from t').fetchone()[0]"),
    "matrix.mtx": (
        lambda path, v: scipy.io.mmwrite(path, np.array([[v]])),
        "import scipy.io; v = scipy.io.mmread(path)[0, 0]",
    ),
    "memmap": (lambda path, v: np.array([v], float).tofile(path), "import numpy; v = numpy.memmap(path, float)[0]"),
    "appears": (_appears, "v = open(path).read() if os.path.exists(path) else 1"),
    "folder": (_in_folder, "import pyarrow.dataset; v = pyarrow.dataset.dataset(path).to_table()['v'][0].as_py()"),
    "link": (_behind_a_link, "v = open(path + '/../link.txt').read()"),
    "program": (_text, "import subprocess; v = subprocess.check_output(['cat', path])"),
    "variable": (None, "v = os.environ['FOR_VARIABLE']"),
    "shell": (None, "import subprocess; v = subprocess.check_output('echo $FOR_SHELL', shell=True)"),
}
READING_RULES = """
rule read:
    output: "results/read/{reader}.json"
    params: call="readers:read", path="data/{reader}", code=lambda wildcards: CODE[wildcards.reader]
    script: JOB

rule gather:
    input: found=expand("results/read/{reader}.json", reader=CODE)
    output: project.table("readers")
    params: call="readers:gather", names=list(CODE)
    script: JOB
"""
READING_CODE = """
import os

def read(path, code):
    names = {"os": os, "path": path}
    exec(compile(code, __file__, "exec"), names)
    return [float(names["v"])]

def gather(found, names):
    import pandas
    return pandas.DataFrame({"reader": names, "value": [value for (value,) in found]})
"""
HEAD = """
from optscape.paper import JOB, RULES, Project
project = Project(workflow)
rule all:
    input: project.target()
"""


@dataclass
class Paper(Project):
    variables: dict = field(default_factory=dict)

    @classmethod
    def template(cls, root):
        start_project(root, paper=True)
        return cls(root)

    @classmethod
    def bare(cls, root, rules, **files):
        """Without a config or a profile. A file's name has _ for its dot."""
        root.mkdir(exist_ok=True)
        paper = cls(root)
        for name, text in ({"Snakefile": HEAD + rules, "claims_toml": 'title = "Mine"'} | files).items():
            paper.append(".".join(name.rsplit("_", 1)), text)
        return paper

    def with_readers(self, names):
        self.append("Snakefile", f"\nCODE = { ({name: READERS[name][1] for name in names})!r}\n{READING_RULES}")
        self.append("readers.py", READING_CODE)
        for name in names:
            self.store(name, 1)
        return self

    def store(self, reader, value):
        (self.root / "data").mkdir(exist_ok=True)
        if write := READERS[reader][0]:
            write(self.root / "data" / reader, float(value))
        else:
            self.variables[f"FOR_{reader.upper()}"] = str(value)

    def copy(self, root):
        return Paper(super().copy(root).root, dict(self.variables))

    def start(self, *arguments, config=(), cores=2, within=()):
        command = [sys.executable, "-m", "snakemake", *arguments, "--cores", str(cores), "--scheduler", "greedy"]
        return subprocess.Popen(
            [*within, *command, "--show-failed-logs", *(["--config", *config] if config else [])],
            cwd=self.root,
            env=os.environ | self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def replace(self, name, old, new):
        """The file keeps its date."""
        path = self.root / name
        before, text = path.stat(), path.read_text()
        assert old in text
        path.write_text(text.replace(old, new, 1))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def text(self, name):
        return (self.root / name).read_text()

    def fails(self, *arguments, **options):
        done = self.snakemake(*arguments, check=False, **options)
        assert done.returncode != 0, done.stdout
        return done.stdout
