"""The paper that `optscape init --paper` starts, through to its PDF and its bundle."""

import os
import random
import re
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pandas as pd
import pytest
from paper.outside import READERS, Paper

from optscape import GaussianNoise, GradientDescent, InputError, exact_moments
from optscape.paper.bundle import write_bundle

pytestmark = pytest.mark.xdist_group("template")
HAS_LATEX = shutil.which("pdflatex") is not None


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    paper = Paper.template(tmp_path_factory.mktemp("my paper"))
    paper.jobs = paper.build("all", *["manuscript"] * HAS_LATEX)
    return paper


@pytest.fixture
def paper(built, tmp_path):
    return built.copy(tmp_path / "moved")


def test_it_runs_none_of_ours_and_has_its_own_report(built):
    assert {name for name in built.jobs if not name.startswith(("figures/", "race/", "manuscript"))} == {
        "checks",
        "counterexamples",
        "numbers/race.json",
    }
    page = built.text("figures/report.html")
    assert "<title>Does momentum pay under gradient noise?</title>" in page
    assert "The mean of f over the seeds" in page  # The rule's docstring.
    assert not re.search("Nesterov paper|Mushroom|students", page)
    assert not any("papers/" in path.read_text() for path in built.root.glob("results/receipts/**/*.json"))


def test_its_numbers_agree_with_the_exact_moments(built):
    curve = pd.read_csv(built.root / "figures/data/convergence.csv").query("method == 'gradient descent'").iloc[-1]
    exact = exact_moments([0.01, 1], GradientDescent(1.0), [10, 1], 400, GaussianNoise(0.01)).gap[-1]
    assert abs(curve["mean"] - exact) < 2 * (curve.high - curve["mean"])
    final = pd.read_csv(built.root / "figures/tables/final_values.csv", index_col="method")["mean"]
    ratio = final["Nesterov"] / final["gradient descent"]
    assert rf"\newcommand{{\lateRatio}}{{\ensuremath{{{ratio:.3g}}}}}" in built.text("figures/numbers.tex")


def test_its_verdicts_are_computed_and_a_wrong_bound_fails(paper):
    def verdicts():
        return pd.read_csv(paper.root / "figures/claims.csv", index_col="id").verdict.to_dict()

    checks = pd.read_csv(paper.root / "figures/checks.csv")
    assert checks.outcome[checks.form == "control"].tolist() == ["violated"]
    assert verdicts() == {"bound": "reproduced", "descent": "reproduced", "early": "reproduced", "late": "undecided"}
    paper.replace("findings.py", "(1 - settings.mu)", "(1 - 5 * settings.mu)")
    assert paper.build("figures/claims.csv") == {"checks", "figures/claims.csv"}
    assert verdicts()["bound"] == "contradicted"


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("plots.py", "step $n$", "$n$", {"figures/convergence", "figures/report.html"}),
        ("config.yaml", "venue: icml", "venue: neurips", {"figures/convergence", "figures/report.html"}),
        ("Snakefile", "over the seeds, with", "with", {"figures/report.html"}),
        ("manuscript.tex", "Two bounds", "Bounds", set()),
    ],
)
def test_an_edit_reruns_just_what_it_bears_on(paper, file, old, new, expected):
    paper.replace(file, old, new)
    assert paper.stale() == expected


@pytest.mark.skipif(not (HAS_LATEX and shutil.which("pdftotext")), reason="needs LaTeX and pdftotext")
def test_the_manuscript_quotes_the_numbers_and_follows_the_files_that_latex_reads(paper):
    def text():
        return " ".join(
            subprocess.check_output(["pdftotext", "manuscript.pdf", "-"], cwd=paper.root, text=True).split()
        )

    assert all(words in text() for words in ("over 100 seeds", "verdict reproduced", "(Figure 1)"))
    paper.append("more.bib", "@misc{a, author = {Anonymous}, title = {First}, year = 2020}")
    paper.replace(
        "manuscript.tex",
        r"\end{document}",
        r"\cite{a}\ref{absent}\bibliographystyle{plain}\bibliography{more}\end{document}",
    )
    assert "refers to what is not there: absent" in paper.snakemake("manuscript").stdout
    assert "[1] Anonymous. First" in text()
    assert paper.stale("manuscript") == set()
    paper.replace("more.bib", "First", "Other")
    assert paper.stale("manuscript") == {"manuscript.pdf"}
    paper.replace("Snakefile", 'table("final_values")', 'table("renamed")')
    assert "figures/tables/final_values.tex is used, but it is left from an earlier build" in paper.fails("manuscript")


@pytest.mark.thorough
def test_a_bundle_is_anonymous_and_builds_again_from_its_own_wheel(built, paper, tmp_path):
    paper.append(".env", "SECRET=1")
    paper.replace("Snakefile", 'numbers("race")', 'numbers("renamed")')
    (paper.root / "manuscript.pdf").unlink(missing_ok=True)
    subprocess.run(
        [sys.executable, "-m", "optscape", "bundle", "-d", paper.root, "--out", tmp_path / "b.zip"], check=True
    )
    with ZipFile(tmp_path / "b.zip") as bundle:
        contents = {name: bundle.read(name) for name in bundle.namelist()}
        bundle.extractall(unpacked := tmp_path / "unpacked")
    assert {"Snakefile", "config.yaml", "figures/report.html", ".github/workflows/build.yml"} < contents.keys()
    assert not HAS_LATEX or contents["manuscript.pdf"] == (built.root / "manuscript.pdf").read_bytes()
    assert not any(name.startswith((".env", "results", "logs", ".snakemake")) for name in contents)
    assert not any(os.fsencode(tmp_path.parent) in content for content in contents.values())
    assert f"pandas=={pd.__version__}\n" in contents["requirements.txt"].decode()

    (wheel,) = unpacked.glob("vendor/*.whl")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "-t", tmp_path / "site", wheel],
        check=True,
    )
    again = Paper(unpacked, {"PYTHONPATH": str(tmp_path / "site")})
    said = again.snakemake("figures/tables/final_values.csv").stdout
    assert (unpacked / "figures/tables/final_values.csv").read_bytes() == contents["figures/tables/final_values.csv"]
    assert ("race/configured" in said, (unpacked / "replaced").exists()) == (True, False)


def test_a_bundle_has_no_output_that_was_not_just_found_fresh(paper, tmp_path):
    names = write_bundle(paper.root, tmp_path / "b.zip", {"figures/claims.csv"})
    assert [name for name in names if name.startswith(("figures", "manuscript.pdf"))] == [
        "figures/.optscape",
        "figures/claims.csv",
    ]


def test_a_bundle_with_an_absolute_path_is_refused(paper, tmp_path):
    paper.append("notes.py", f"DATA = '{paper.root}/data.csv'")
    with pytest.raises(InputError, match=r"notes\.py holds the path"):
        write_bundle(paper.root, tmp_path / "b.zip", set())
    assert not (tmp_path / "b.zip").exists()


def test_a_bundle_is_refused_if_a_job_reads_a_hidden_file(tmp_path):
    rule = 'rule a:\n    output: project.add("a.json")\n    params: call="m:f"\n    script: JOB\n'
    paper = Paper.bare(tmp_path / "paper", f"{rule}include: RULES\n", m_py="def f(): return [len(open('.env').read())]")
    paper.append(".env", "TOKEN=secret")
    paper.build("a.json")
    with pytest.raises(InputError, match=r"hidden file \.env"):
        write_bundle(paper.root, tmp_path / "b.zip", {"a.json"})


def setting(paper, rng):
    key, value = rng.choice(
        [("seeds", rng.randint(5, 50)), ("early_step", rng.randint(5, 50)), ("mu", rng.uniform(0.01, 0.1))]
    )
    paper.replace("config.yaml", re.search(rf"{key}: \S+", paper.text("config.yaml"))[0], f"{key}: {value}")


def code(paper, rng):
    file, pattern = rng.choice(
        [("experiment.py", r"start=\[\d\d"), ("plots.py", r"step (\d\d)?"), ("claims.toml", r"Section \d+")]
    )
    old = re.search(pattern, paper.text(file))[0]
    paper.replace(file, old, f"{old.rstrip('0123456789')}{rng.randint(10, 99)}")


def reader(paper, rng):
    paper.store(rng.choice(paper.readers), rng.choice([1, rng.randint(2, 99)]))


def output(paper, rng):
    path = paper.root / rng.choice(sorted(name for name in paper.digests() if not name.endswith(".optscape")))
    rng.choice([path.unlink, lambda: os.truncate(path, path.stat().st_size // 2)])()


def forgotten(paper, rng):
    shutil.rmtree(paper.root / ".snakemake", ignore_errors=True)
    for path in sorted(paper.root.rglob("*")):
        os.utime(path, (rng.uniform(1e9, 1.5e9),) * 2)


def moved(paper, rng):
    paper.root = paper.root.rename(paper.root.with_name(f"moved {rng.randrange(10**6)}"))


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(11))
def test_after_random_edits_the_build_equals_a_clean_one(paper, tmp_path, seed):
    rng = random.Random(seed)
    paper.readers = rng.sample(sorted(READERS), 6) if seed else ["parquet", "hdf5", "safetensors", "sqlite", "variable"]
    paper.with_readers(paper.readers).build()
    for _ in range(3 if seed else 1):
        for edit in [reader, reader, *rng.choices([setting, code, output, forgotten, moved], k=3)]:
            print(edit.__name__)
            edit(paper, rng)
        paper.build(*rng.choice([[], ["figures/tables/readers.csv"], ["--dry-run"]]))
    paper.build()

    clean = Paper(tmp_path / "clean", paper.variables)
    shutil.copytree(
        paper.root, clean.root, symlinks=True, ignore=shutil.ignore_patterns("results", "figures", ".snakemake")
    )
    clean.build()
    expected = clean.outputs()
    assert {name: digest for name, digest in paper.outputs().items() if name in expected} == expected
    assert paper.stale() == set()
