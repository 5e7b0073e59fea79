"""A private copy of the repository, to build in and to edit."""

import compileall
import hashlib
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from py_compile import PycInvalidationMode

import yaml

from optscape.pipeline.layout import workflow_folder

TINY = Path(__file__).with_name("tiny.yaml")
SMALL = ("paper", "studies")
BOWL = {"kind": "function", "function": "code/bowl.py:f", "start": [1, 1], "steps": 20}
USERS_FILES = {
    "code/bowl.py": "from shape import SCALES\n\ndef f(x):\n    return x @ (SCALES * x) / 2\n",
    "code/shape.py": """
import contextlib, glob
import numpy as np

SCALES = sum(map(np.loadtxt, sorted(glob.glob("parts/*"))))
with contextlib.suppress(ImportError):
    from local import SCALES
""",
    "code/unused.py": "A = 1\n",
    "parts/scales.txt": "0.25 2\n",
}


@dataclass
class Project:
    root: Path

    @classmethod
    def clone(cls, root):
        """What a fresh clone holds: the sources and the tracked PNGs."""
        repository = workflow_folder()
        for folder in ("src", "workflow", "profiles"):
            shutil.copytree(repository / folder, root / folder)
        (root / "figures").mkdir()
        for file in (
            "Snakefile",
            "config.yaml",
            *(p.relative_to(repository) for p in repository.glob("figures/*.png")),
        ):
            shutil.copy(repository / file, root / file)
        return cls(root)

    @classmethod
    def with_study(cls, root):
        """The study's function imports a module, which lists a folder, reads its files and tries another import."""
        project, config = cls.clone(root), root / "config.yaml"
        config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | {"studies": {"bowl": BOWL}}))
        for name, text in USERS_FILES.items():
            project.append(name, text)
        # This spares every job compiling the sources. By hash, since the tests edit files and keep their dates.
        compileall.compile_dir(root / "src", force=True, quiet=1, invalidation_mode=PycInvalidationMode.CHECKED_HASH)
        return project

    def append(self, name, text):
        (self.root / name).parent.mkdir(exist_ok=True)
        with (self.root / name).open("a") as file:
            file.write(text)

    def copy(self, root):
        """A moved copy with new dates and without Snakemake's own memory: neither may matter."""
        shutil.copytree(self.root, root, copy_function=shutil.copy, ignore=shutil.ignore_patterns(".snakemake"))
        return Project(root)

    def start(self, *arguments, config=(), cores=2, within=()):
        """A running Snakemake, in a process group of its own. `within` is a command that runs it."""
        command = [sys.executable, "-m", "snakemake", *arguments, "--cores", str(cores), "--configfile", str(TINY)]
        paths = os.pathsep.join(str(self.root / folder) for folder in ("src", "libraries"))
        return subprocess.Popen(
            [*within, *command, *(["--config", *config] if config else [])],
            cwd=self.root,
            env=os.environ | {"PYTHONPATH": paths, "PYTHONDONTWRITEBYTECODE": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def snakemake(self, *arguments, check=True, **options):
        running = self.start(*arguments, **options)
        output = running.communicate()[0]
        assert not check or running.returncode == 0, output[-3000:]
        return subprocess.CompletedProcess(running.args, running.returncode, output)

    def build(self, *arguments, **options):
        """The names of the jobs that ran."""
        return set(re.findall(r"^\s+log: logs/(.*)\.log", self.snakemake(*arguments, **options).stdout, re.MULTILINE))

    def stale(self, *arguments, **options):
        return self.build(*arguments, "--dry-run", **options)

    def edit(self, module, old, new):
        """Change a source file and keep its date."""
        path = self.root / "src/optscape" / module
        before, text = path.stat(), path.read_text()
        assert old in text
        path.write_text(text.replace(old, new, 1))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def install_version(self, library, version):
        record = self.root / "libraries" / f"{library}-{version}.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {library}\nVersion: {version}\n")

    def digests(self):
        files = (
            path for folder in ("figures", "results") for path in (self.root / folder).rglob("*") if path.is_file()
        )
        return {str(path.relative_to(self.root)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}

    def outputs(self):
        """Without the receipts, since a study's receipt names the folder that it was built in."""
        return {name: digest for name, digest in self.digests().items() if not name.startswith("results/receipts/")}
