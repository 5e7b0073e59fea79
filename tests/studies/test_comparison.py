"""A comparison as users meet it: its file, its mistakes, its outputs and its jobs."""

import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from paper.outside import Paper

from optscape import InputError, save_study, tune_and_compare
from optscape.pipeline.config_files import merge_config
from optscape.pipeline.layout import workflow_folder
from optscape.studies.comparison import plots, ranking
from optscape.studies.summary import answer

EXAMPLES = workflow_folder() / "examples"
ODD = "=a$b_{c} & <b>50%</b>; #1"
OWN = """
import optax
print("loading")

def bowl(x):
    return x[0] ** 2 + 10 * x[1] ** 2 - 7

def scaled(Scale):
    return optax.sgd(Scale / 1000 if Scale > 0 else 1.0)

def failing(scale):
    return 1 / 0
"""
DATA, SGD = "{data: machines.csv, label: failed}", "{use: sgd, learning_rate: 1e-3}"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    shutil.copy(EXAMPLES / "machines.csv", tmp_path / "in")
    (tmp_path / "in/own.py").write_text(OWN)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "in"


def test_the_command_tunes_on_unscaled_data_and_keeps_odd_names_as_text(folder, command):
    (folder / "study.yaml").write_text(f"""
problems:
  "{ODD}": {DATA}
batch_size: 16
budget: 1e2
records: 6
methods:
  _SGD: {{use: SGD, tune: {{learning_rate: auto}}}}
  "{ODD}": {{use: own.py:scaled, tune: {{Scale: [1e-9, 1e-8]}}}}
  Wild: {{use: gradient_descent, step_size: 1e4}}
""")
    status, printed, _ = command("compare", "in/study.yaml", "--out", "out", "--json")
    best, odd, wild = rows = json.loads(printed)["ranking"]
    assert status == 0
    assert [(row["method"], row["outcome"]) for row in rows] == [("_SGD", "best"), (ODD, "worse"), ("Wild", "diverged")]
    # The largest curvature is near 10⁷, so the search must leave its first range.
    assert 1e-10 < best["settings"]["learning_rate"] < 1e-6
    assert (best["trials"], best["edges"], best["steps"]) == (20, [], 100)
    assert (odd["settings"], odd["edges"], wild["mean"], wild["diverged_seeds"]) == (
        {"Scale": 1e-8},
        ["Scale"],
        None,
        10,
    )

    out = folder.parent / "out"
    curves = pd.read_csv(out / "data/convergence.csv")
    assert list(curves.columns) == ["problem", "method", "gradient_calls", "mean", "low", "high"]
    assert curves[curves.method == "_SGD"]["mean"].iloc[[0, -1]].tolist() == pytest.approx([np.log(2), best["mean"]])
    page = (out / "report.html").read_text()
    assert "<b>50%" not in page
    assert "lies at the edge" in page
    assert "the tuning effort differs" in page
    assert not list(out.rglob("seconds*")) + list(out.rglob("paths*"))
    assert r"\newcommand{\aBCBFiveZeroBOneSGDRank}{\ensuremath{1}}" in (out / "numbers.tex").read_text()
    if shutil.which("pdflatex"):
        parts = r"\usepackage{booktabs}\input{numbers}\begin{document}\input{tables/ranking}\end{document}"
        (out / "all.tex").write_text(r"\documentclass{article}" + parts)
        subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], cwd=out, check=True, capture_output=True)


@pytest.mark.parametrize(
    ("problem", "method", "message"),
    [
        (
            DATA,
            "{use: adamm}",
            "methods.m: use: neither optax nor optscape has 'adamm'; the nearest valid one is 'adam'",
        ),
        (DATA, "{use: adam}", "methods.m: learning_rate is missing"),
        (DATA, "{use: adam, lr: 1e-3}", "methods.m: unknown key 'lr'; the nearest valid one is 'learning_rate'"),
        (DATA, "{use: adam, tune: {learning_rate: [1, 1e-3x]}}", "methods.m: learning_rate: should be a number"),
        (DATA, "{use: adam, tune: {learning_rate: atuo}}", "methods.m.tune.learning_rate: should be auto, or a list"),
        (DATA, "{use: adam, learning_rate: -1}", "learning_rate: should be positive"),
        (DATA, "{use: adam, learning_rate: auto}", "write tune: {learning_rate: auto}"),
        (DATA, "{use: sgd, learning_rate: 1, nesterov: maybe}", "nesterov: should be true or false"),
        (DATA, "{use: sgd, learning_rate: 1, schedule: cosin}", "the nearest valid one is 'cosine'"),
        (DATA, "{use: sgd, prescribed: true}", "methods.m: prescribed: the theory prescribes settings only for"),
        (DATA, "{use: nesterov, step_size: 1, tune: {momentum: [0.5, 1.5]}}", "momentum must lie in [0, 1), not 1.5"),
        (DATA, "{use: own.py:failing, scale: 1}", "ZeroDivisionError at own.py, line 12"),
        (DATA, "{use: dpsgd, learning_rate: 1, l2_norm_clip: 1, noise_multiplier: 1}", "a gradient for each example"),
        ("{data: absent.csv}", SGD, "problems.p: data: absent.csv: No such file"),
        ("{data: machines.csv, strenght: 1}", SGD, "problems.p: unknown key 'strenght'"),
        ("{data: machines.csv, label: model}", SGD, "To fit all classes, set loss: cross_entropy"),
        ("{data: machines.csv, label: model, sizes: [7, 2]}", SGD, "problems.p: the data have 3 classes"),
        ("{data: machines.csv, sizes: [5, 2]}", SGD, "problems.p: sizes: starts with 5"),
        ("{function: own.py:bowl, start: [1]}", SGD, "problems.p: the function fails at own.py, line 6"),
        ("{function: own.py:bowl, start: [1, x]}", SGD, "problems.p.start.1: should be a number"),
        ("{function: own.py:bowl, start: [1, 1], budget: 1e12}", SGD, "problems.p.budget: should be less than"),
    ],
)
def test_a_mistake_stops_before_any_run_with_its_key_and_cause(folder, command, monkeypatch, problem, method, message):
    monkeypatch.setattr("optscape.methods.budgeted.Runner.stops", lambda *_: pytest.fail("a run has started"))
    text = f"problems: {{p: {problem}}}\nmethods: {{good: {{use: gradient_descent, step_size: 1}}, m: {method}}}"
    (folder / "study.yaml").write_text(text)
    status, _, complaint = command("compare", "in/study.yaml", "--out", "out")
    assert (status, message in complaint, "in/study.yaml: " in complaint) == (2, True, True), complaint
    assert not (folder.parent / "out").exists()


def test_names_and_settings_keep_their_case_under_studies():
    entry = {"Batch-Size": 2, "problems": {"My-Data": {"Held-Out": 0.1}}, "Methods": {"L-BFGS": {"tune": {"L": [1]}}}}
    expected = {"batch_size": 2, "problems": {"My-Data": {"held_out": 0.1}}, "methods": entry["Methods"]}
    assert merge_config([], {"studies": {"A-b": entry}}) == {"studies": {"A-b": expected}}


def bowl(x):
    return x[0] ** 2 + 10 * x[1] ** 2 - 7


def test_a_function_gets_its_minimum_exact_outcomes_and_true_paths():
    sizes = {"a": 0.05, "b": 0.05, "c": 0.01, "d": 0.101}
    methods = {name: {"use": "gradient_descent", "step_size": size} for name, size in sizes.items()}
    problems = {"p": {"function": bowl, "start": [1, 1]}, "wrong": {"function": bowl, "start": [1, 1], "minimum": 0}}
    found = tune_and_compare(problems, methods, budget=20)
    rows = found.ranking[found.ranking.problem == "p"]
    assert rows.outcome.tolist() == ["tie", "tie", "worse", "worse_than_start"]
    assert rows[["mean", "low", "high"]].iloc[0].tolist() == pytest.approx([0.9**40 - 7] * 3, rel=1e-14)
    assert (found.problems["p"]["minimum"], found.problems["wrong"]["minimum"]) == (-7, None)
    assert "below the minimum" in found.notes[0]
    assert "It is ahead of c. It ties with b. d ended above the start." in answer(found.tables()["summary"])[0]

    path = plots.paths(found.tables()).data.query("problem == 'p' and method == 'c'")
    assert path[["x", "y"]].to_numpy() == pytest.approx(np.array([0.98, 0.8]) ** np.arange(21)[:, None])
    gaps = plots.convergence(found.tables()).figure.axes[0].lines[0].get_ydata()
    assert gaps[1:] == pytest.approx(0.81 ** np.arange(1, 21))


def test_the_profile_counts_calls_to_within_the_tolerance_of_the_best_descent():
    def runs(**curves):
        return {name: {"calls": np.array([0, 10, 20, 40]), "values": np.array([v])} for name, v in curves.items()}

    problems = {
        "both solve it": runs(a=[9, 1.5, 1, 1], b=[9, 5, 3, 1.7]),
        "a diverges": runs(a=[5, 0, 1, np.inf], b=[5, 4, 2, 2]),
        "b falls short": runs(a=[1, 1, 1, 0], b=[1, 0.2, 0.2, 0.2]),
        "none descends": runs(a=[1, 1, 1, 1], b=[1, 2, 2, 2]),
    }
    profile = ranking.performance_profile(problems, ["a", "b"], 3, 0.1)
    assert profile.to_numpy().tolist() == [["a", 1, 0.5], ["b", 1, 0.25], ["b", 4, 0.5]]


def test_a_random_method_gets_a_key_from_each_seed():
    methods = {"m": {"use": "noisy_sgd", "learning_rate": 0.01}}
    (row,) = tune_and_compare({"p": {"function": bowl, "start": [1, 1]}}, methods, budget=3).ranking.itertuples()
    assert row.low < row.mean < row.high


def test_too_many_methods_are_refused():
    with pytest.raises(InputError, match="a figure keeps 12 apart"):
        tune_and_compare({"p": {"function": bowl, "start": [1, 1]}}, dict.fromkeys(range(13), "lbfgs"))


@pytest.mark.thorough
def test_seconds_change_no_other_file(tmp_path):
    problem = {"data": EXAMPLES / "machines.csv", "label": "model", "loss": "cross_entropy", "held_out": 0.2}
    for name in ("one", "two"):
        found = tune_and_compare({"p": problem}, {"m": {"use": "adam", "learning_rate": 1e-4}}, seconds=True)
        save_study(found, tmp_path / "out")
        shutil.move(tmp_path / "out", tmp_path / name)
    files = [path.relative_to(tmp_path / "one") for path in (tmp_path / "one").rglob("[!.]*.*")]
    changed = {
        file.stem for file in files if (tmp_path / "one" / file).read_bytes() != (tmp_path / "two" / file).read_bytes()
    }
    assert changed == {"seconds"}
    assert (np.diff(found.seconds.seconds) > 0).all()
    assert found.seconds["mean"].iloc[-1] == pytest.approx(found.ranking["mean"][0])


def test_the_guides_python_runs(capsys):
    (block,) = (workflow_folder() / "docs/compare.md").read_text().split("```python\n")[1:]
    exec(block.partition("```")[0].replace("optscape.save_study(", "print("), {})
    assert "extragradient" in capsys.readouterr().out


@pytest.mark.thorough
def test_the_example_sets_a_prescription_beside_tuned_methods(command):
    status, printed, _ = command("compare", str(EXAMPLES / "prescription.yaml"), "--json")
    rows = pd.DataFrame(json.loads(printed)["ranking"]).set_index(["problem", "method"])
    assert status == 0
    assert rows.trials["valley"].to_dict() == {"prescribed AGNES": 0, "tuned AGNES": 30, "SGD": 30, "Adam": 30}
    # The valley curves by at most 1, so Theorem 15's step is 1/(1 + 2²).
    assert rows.settings["valley", "prescribed AGNES"]["step_size"] == pytest.approx(0.2)


CONFIG = f"""
studies:
  Race 1:
    kind: comparison
    problems:
      "{ODD}": {{function: own.py:bowl, start: [1, 1]}}
    budget: 10
    methods:
      GD: {{use: gradient_descent, step_size: 0.05}}
"""


def paper_with(root, config):
    return Paper.bare(root, "include: RULES\n", own_py=OWN, config_yaml=config)


def test_a_workflow_has_a_job_for_each_problem_and_method(tmp_path):
    stale = paper_with(tmp_path, CONFIG + "      a/b: lbfgs\n").stale()
    assert len([job for job in stale if "/runs/" in job]) == 2


@pytest.mark.thorough
def test_in_a_paper_adding_a_method_runs_only_that_one(tmp_path):
    paper = paper_with(tmp_path, CONFIG.replace("budget: 10", "budget: 10\n    seconds: true"))
    paper.build()
    assert (
        r"\newcommand{\RaceOneABCBFiveZeroBOneGDSteps}{\ensuremath{10}}"
        in (tmp_path / "figures/numbers.tex").read_text()
    )
    assert not paper.stale()
    (first,) = (tmp_path / "results/comparisons").rglob("GD.zip")
    written = first.stat().st_ino

    paper.append("config.yaml", "      Adam: {use: adam, learning_rate: 0.1}\n")
    assert [job.rpartition("/")[2] for job in paper.stale() if "/runs/" in job or "/problems/" in job] == ["Adam"]
    paper.build()
    assert (first.stat().st_ino, paper.stale()) == (written, set())
    paper.replace("own.py", "- 7", "- 8")
    assert len([job for job in paper.stale() if "/runs/" in job]) == 2

    paper.append("config.yaml", "      Bad: {use: adam, lr: 1}\n")
    said = paper.fails()
    assert "studies.Race 1: methods.Bad: unknown key 'lr'" in said
    assert "log: logs/comparisons" in said
    assert "/runs/" not in said
