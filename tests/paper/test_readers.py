"""Whatever a user's code reads counts, through whichever library."""

import socket
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from paper.outside import READERS, Paper

from optscape.pipeline.cache.digests import of_library

ONE_JOB = """
rule one:
    output: project.add("results/one.json")
    params: call="code_of_mine:f"
    script: JOB
"""


def one_job(root, body):
    return Paper.bare(root, ONE_JOB, code_of_mine_py=f"import os\ndef f():\n    {body}\n")


def test_each_reader_reruns_when_its_own_source_changes(tmp_path):
    paper, names = Paper.bare(tmp_path, "").with_readers(READERS), list(READERS)
    paper.build()
    paper.variables["TERM"] = "another terminal"
    paper.append("notes.txt", "A file that nothing reads.")
    assert paper.stale() == set()
    changed = set()
    for half in (names[:10:2], names[1:10:2], names[10:]):
        for name in half:
            paper.store(name, 2)
        changed |= set(half)
        stale = {name.removeprefix("read/").removesuffix(".json") for name in paper.stale()}
        # A program that a job starts may read any variable.
        assert stale - {"figures/tables/readers"} == changed
    paper.build()
    assert pd.read_csv(tmp_path / "figures/tables/readers.csv").value.tolist() == [2] * len(names)
    assert "FOR_VARIABLE" in (receipt := paper.text("results/receipts/read/variable.json.json"))
    assert '"2"' not in receipt


def test_an_unread_variable_reruns_nothing_and_an_unset_one_counts(tmp_path):
    paper = one_job(tmp_path, "return [os.getenv('SCALE', 1)]")
    paper.build()
    paper.variables["UNRELATED"] = "1"
    assert paper.stale() == set()
    paper.variables["SCALE"] = "2"
    assert "$SCALE changed" in paper.snakemake("-n").stdout


@pytest.mark.skipif(not Path("/dev/shm").is_dir(), reason="needs /dev/shm")
@pytest.mark.thorough
def test_data_in_shared_memory_and_a_project_inside_the_compilation_cache(tmp_path):
    with tempfile.NamedTemporaryFile("w", dir="/dev/shm") as shared:
        paper = one_job(tmp_path / "paper", f"return [open({shared.name!r}).read(), open('own.txt').read()]")
        paper.append("own.txt", "1")
        paper.variables["JAX_COMPILATION_CACHE_DIR"] = str(tmp_path)
        paper.build()
        assert paper.stale() == set()
        shared.write("2"), shared.flush()
        assert paper.build() == {"one.json"}
        paper.append("own.txt", "2")
        assert paper.stale() == {"one.json"}


def test_a_job_that_reads_from_a_server_always_reruns(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        paper = one_job(tmp_path, f"import socket; socket.create_connection({server.getsockname()}); return [1]")
        paper.build()
    assert "it reads the network" in paper.snakemake("-n").stdout


def test_where_the_system_cannot_watch_a_users_job_always_reruns(tmp_path):
    paper = one_job(tmp_path, "return [1]")
    paper.build(within=["setarch", "--uname-2.6"])
    assert "does not let optscape see" in paper.snakemake("-n").stdout


def test_a_jobs_scratch_files_do_not_count(tmp_path):
    body = "import tempfile; d = tempfile.mkdtemp(dir='.'); open(d + '/x', 'w').write('1'); v = open(d + '/x').read()"
    paper = one_job(tmp_path, f"{body}; import shutil; shutil.rmtree(d); open('log.txt', 'a').write(v); return [v]")
    paper.build()
    assert paper.stale() == set()


@pytest.mark.thorough
def test_a_link_that_was_resolved_and_a_listing_by_another_program(tmp_path):
    body = "import subprocess; return [open(os.path.realpath('latest')).read(), subprocess.getoutput('cat *.part')]"
    paper = one_job(tmp_path, body)
    for name in ("one", "two", "a.part"):
        paper.append(name, name)
    (tmp_path / "latest").symlink_to("one")
    paper.build()
    assert paper.stale() == set()
    paper.append("b.part", "b")
    assert paper.build() == {"one.json"}
    (tmp_path / "latest").unlink(), (tmp_path / "latest").symlink_to("two")
    assert paper.stale() == {"one.json"}


@pytest.mark.thorough
def test_a_variable_that_a_forked_worker_reads(tmp_path):
    paper = one_job(
        tmp_path, "import multiprocessing as m; return m.get_context('fork').Pool(1).map(os.getenv, ['SCALE'])"
    )
    paper.build()
    assert paper.stale() == set()
    paper.variables["SCALE"] = "2"
    assert paper.stale() == {"one.json"}


def test_a_library_that_is_installed_again_under_the_same_version(tmp_path, monkeypatch):
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "direct_url.json").write_text("{}")
    monkeypatch.syspath_prepend(tmp_path)
    found = set()
    for content in "ab":
        (info / "RECORD").write_text(f"mine.py,sha256={content},1\n")
        found.add(of_library.__wrapped__("mine"))
    assert len(found) == 2
