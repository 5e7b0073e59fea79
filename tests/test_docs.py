import inspect
import re
import shlex
import shutil
import subprocess
import sys
from pkgutil import resolve_name

import pandas as pd
import pytest
import typer
from paper.outside import Paper
from pipeline.project import Project
from shipped import CLAIMS

import optscape
from optscape.checks.ledger import tally
from optscape.cli import app
from optscape.pipeline.layout import workflow_folder
from optscape.report.page import flattened
from optscape.settings.catalogue import Claim
from optscape.studies.kinds import KINDS

ROOT = workflow_folder()
PAGES = [ROOT / "README.md", ROOT / "figures/README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMAND_PAGES = ["commands.md", "config.md", "pipeline.md", "rebuild.md", "scale.md", "sweep.md"]


def page(name):
    return (ROOT / "docs" / name).read_text()


def python_blocks(name):
    return re.findall(r"```python\n(.*?)```", page(name), re.DOTALL)


def shell_lines(name):
    blocks = re.findall(r"```sh\n(.*?)```", page(name), re.DOTALL)
    return [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]


def assert_quotes_are_printed(name, printed):
    for quote in re.findall(r"^> (.*)", page(name), re.MULTILINE):
        assert quote in " ".join(printed.split())


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_lead_to_files(path):
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", path.read_text())
    assert [link for link in links if not (path.parent / link).exists()] == []
    for file, anchor in re.findall(r"\]\(([^)#:]*)#([^)]*)\)", path.read_text()):
        headings = re.findall(r"^#+ (.*)", (path.parent / file if file else path).read_text(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_links_to_every_page():
    assert [path.name for path in ROOT.glob("docs/*.md") if f"(docs/{path.name})" not in page("../README.md")] == []


def test_the_map_names_real_functions_and_tests():
    functions = re.findall(r"`([\w.]+:\w+)`", page("results.md"))
    assert len(functions) > 40
    homes = {
        name: "optscape.papers" if name.startswith(("nesterov", "curvature")) else "optscape" for name in functions
    }
    assert all(callable(resolve_name(f"{home}.{name}")) for name, home in homes.items())
    assert all((ROOT / "tests" / name).exists() for name in re.findall(r"`(\w+/test_\w+\.py)`", page("results.md")))


def test_the_errata_are_the_catalogues_corrections():
    listed = set(re.findall(r"^\| `([\w.]+)`", page("errata.md"), re.MULTILINE))
    assert listed == {name for name, claim in CLAIMS.items() if claim.correction}


def test_the_library_page_has_every_public_name_with_its_arguments_and_runs(capsys):
    listed = dict(re.findall(r"`(\w+)(?:\(([\w, ]*)\))?`", page("library.md")))
    assert set(optscape.__all__) <= set(listed)
    for name, arguments in re.findall(r"`(\w+)\(([\w, ]+)\)`", page("library.md")):
        names = arguments.split(", ")
        assert list(inspect.signature(getattr(optscape, name)).parameters)[: len(names)] == names
    exec("\n".join(python_blocks("library.md")), {})
    assert "holds" in capsys.readouterr().out


def test_the_reference_has_every_setting_and_option(defaults):
    keys = {part for key, _ in flattened(defaults.plain) for part in key.split(".")}
    assert [key for key in keys if f"`{key}`" not in page("config.md") + page("figures.md")] == []
    keys = {key for kind in KINDS.values() for key in kind.model_fields} - {"kind"}
    pages = "".join(page(f"{name}.md") for name in ("diagnose", "sweep", "probe", "compare", "data"))
    assert [key for key in keys if f"`{key}`" not in pages] == []
    assert [key for key in Claim.model_fields if f"`{key}`" not in page("claims.md")] == []
    commands = typer.main.get_command(app).commands.values()
    options = {name for command in commands for option in command.params for name in option.opts if "--" in name}
    assert options == set(re.findall(r"--[a-z-]{2,}(?=[` ])", page("commands.md"))) - {
        "--cores",
        "--no-header",
        "--no-standardise",
        "--help",
        "--version",
    }


@pytest.mark.parametrize("name", [pytest.param("../README.md", marks=pytest.mark.thorough), *COMMAND_PAGES])
def test_the_commands_run(name, tmp_path, monkeypatch, command):
    project, lines = Project.clone(tmp_path), shell_lines(name)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    assert lines
    for program, *arguments in lines:
        if program == "optscape":
            status, printed, *_ = command(*arguments)
            assert status == 0
            assert_quotes_are_printed(name, printed)
        elif program == "python":
            subprocess.run([sys.executable, *arguments], check=True)
        elif program == "snakemake" and "--profile" not in arguments:
            subprocess.run([sys.executable, "-m", program, *arguments, "--dry-run"], cwd=project.root, check=True)
        elif program == "make":
            assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text()


@pytest.mark.parametrize("name", ["../README.md", "papers.md"])
def test_the_slow_commands_have_real_options_and_files(name):
    commands = typer.main.get_command(app).commands
    for program, *arguments in shell_lines(name):
        files = [argument.partition(":")[0] for argument in arguments if argument.startswith("examples/")]
        assert all((ROOT / file).exists() for file in files)
        if program == "optscape":
            commands[arguments[0]].make_context(arguments[0], arguments[1:])


def test_the_tutorial_runs_and_prints_what_it_says(tmp_path, monkeypatch, command):
    function, script = python_blocks("tutorial.md")
    (tmp_path / "ripple.py").write_text(function)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    printed = re.sub(" +", " ", command(*shell_lines("tutorial.md")[0][1:])[1])
    assert_quotes_are_printed("tutorial.md", printed)
    for line in re.findall(r"^\| `(.*?)` \|", page("tutorial.md"), re.MULTILINE):
        assert all(part in printed for part in re.sub(" +", " ", line).split(" … "))
    exec(script, {})
    assert (tmp_path / "from-python/convergence.pdf").read_bytes() == (tmp_path / "ripple/convergence.pdf").read_bytes()


def test_a_project_of_studies_can_be_built(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    init, build = (arguments for _, *arguments in shell_lines("studies.md"))
    assert command(*init)[0] == 0
    subprocess.run([sys.executable, "-m", "optscape", *build, "--dry-run"], check=True)


def test_the_guide_to_counterexamples_runs_and_prints_what_it_says(capsys):
    names, blocks = {}, python_blocks("refute.md")
    exec("\n".join(blocks), names)
    assert f"It prints `{capsys.readouterr().out.strip()}`" in page("refute.md")
    assert names["path"].values[-1] == pytest.approx(1 / 42, rel=1e-2)  # Drori and Teboulle's tight bound.
    assert blocks[0] in (ROOT / "examples/counterexample.py").read_text()


def test_the_guide_to_papers_runs(tmp_path):
    names, blocks = {}, python_blocks("papers.md") + python_blocks("claims.md")
    exec("\n".join(block for block in blocks if "JOB" not in block), names)
    assert names["checks"].outcome.tolist() == ["holds"]
    paper = Paper.template(tmp_path)
    (tmp_path / "Snakefile").write_text("\n".join([*python_blocks("rules.md"), *(b for b in blocks if "JOB" in b)]))
    assert {"race.parquet", "figures/convergence", "figures/report.html"} < paper.stale()


def test_the_tracked_verdicts_are_those_that_the_readme_counts():
    tracked = pd.read_csv(ROOT / "tests/verdicts.csv", index_col="id")
    counts = re.search(
        r"(\d+) of (\d+) claims are reproduced, (\d+) corrected, (\d+) contradicted and (\d+) undecided",
        page("../README.md"),
    )
    assert list(tracked.index) == list(CLAIMS)
    reproduced, *others = tally(tracked).values()
    assert list(map(int, counts.groups())) == [reproduced, reproduced + sum(others), *others]


@pytest.mark.parametrize(
    ("ripple", "status"), [("0.03", "benign"), ("0.05", "PL only"), ("0.3", "several local minima")]
)
def test_the_tutorials_function_behaves_as_told(ripple, status):
    names = {}
    exec(python_blocks("tutorial.md")[0].replace("0.03", ripple), names)
    assert optscape.diagnose(names["f"], [2.0, 1.0], radius=10).status == status
