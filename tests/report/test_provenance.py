"""The command and the commit that a page names."""

import html
import re
import shlex
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest
from paper.outside import Paper

from optscape.pipeline.provenance import ANONYMOUS, git_revision

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
NONE = {"commit": "", "modified": False}


def git(*arguments):
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *settings, *arguments], text=True).strip()


def commit():
    git("add", "--all", "--", ".", ":!.snakemake", ":!results", ":!logs")
    git("commit", "--quiet", "--allow-empty", "--message", "Work")
    return git("rev-parse", "HEAD")


def test_a_commit_is_named_only_if_it_holds_the_sources(tmp_path, monkeypatch):
    def revision():
        return git_revision(["my source"], lambda file: file == "output")

    (project := tmp_path / "project").mkdir()
    monkeypatch.chdir(project)
    git("init", "--quiet", "..")
    assert revision() == NONE
    commit()
    for name in ("my source", "output", "../elsewhere"):
        (project / name).write_text("1")
    assert revision() == NONE
    head = commit()
    for name, modified in (("output", False), ("my source", True)):
        (project / name).write_text("2")
        assert revision() == {"commit": head, "modified": modified}
    for variable, value in ((ANONYMOUS, "1"), ("PATH", "")):
        with monkeypatch.context() as changed:
            changed.setenv(variable, value)
            assert revision() == NONE


def test_a_new_commit_outdates_only_the_report_and_its_own_command_changes_nothing(tmp_path, monkeypatch):
    paper = Paper.bare(tmp_path, "include: RULES\n")
    monkeypatch.chdir(tmp_path)
    git("init", "--quiet")
    first = commit()
    paper.build("figures/report.html", config=["style={font: sans, palette: ['#000000'" + ", '#ffffff'" * 5 + "]}"])
    page = paper.text("figures/report.html")
    assert (first in page, "not committed" in page, str(tmp_path) in page) == (True, False, False)
    _, _, *arguments = shlex.split(html.unescape(re.search("<pre><code>(.*?)</code>", page)[1]))
    assert paper.stale("figures/report.html", *arguments) == set()
    commit()
    assert paper.stale("figures/report.html", *arguments) == {"figures/report.html"}


@pytest.mark.thorough
def test_a_bundles_report_names_no_commit_and_the_next_build_names_it_again(tmp_path, monkeypatch):
    paper = Paper.bare(tmp_path / "paper", "include: RULES\n")
    monkeypatch.chdir(paper.root)
    git("init", "--quiet")
    head = commit()
    subprocess.run([sys.executable, "-m", "optscape", "bundle", "--out", tmp_path / "b.zip"], check=True)
    with ZipFile(tmp_path / "b.zip") as bundle:
        assert head not in bundle.read("figures/report.html").decode()
    assert (paper.build(), head in paper.text("figures/report.html")) == ({"figures/report.html"}, True)
