"""What a study answers, what it says of its origin, and what its figures show when it has little to show."""

import html
import json
import re
import shlex
from pathlib import Path
from types import SimpleNamespace

import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest

from optscape import Dataset, GradientDescent, InputError, diagnose, load_result, save_study, sweep
from optscape.plots.canvas import styled
from optscape.plots.layout import lay_out
from optscape.plots.legibility import text_faults
from optscape.settings.style import Style
from optscape.studies.calls import recorded
from optscape.studies.dataset import plots as dataset_plots
from optscape.studies.function import plots as function_plots
from optscape.studies.origin import from_python
from optscape.studies.summary import answer, captions, terms

CURVATURES, FEATURES = np.array([0.04, 1.0]), np.random.default_rng(0).normal(size=(40, 3))
RELEASED = Path(__file__).with_name("released")


def bowl(x):
    return CURVATURES @ x**2 / 2


@pytest.fixture(scope="module")
def diagnosis():
    return diagnose(bowl, [3.0, 1.0], steps=150, runs=30)


def steps_to_goal(step_size, momentum):
    """By a plain loop."""
    point = ahead = np.array([3.0, 1.0])
    values = []
    for _ in range(151):
        values.append(bowl(point))
        point, before = ahead - step_size * CURVATURES * ahead, point
        ahead = point + momentum * (point - before)
    return max(step for step, value in enumerate(values) if value > 1e-4 * values[0]) + 1


def test_a_diagnosis_advises_the_fastest_settings_that_a_theorem_covers(diagnosis):
    summary = diagnosis.tables()["summary"]
    plain, _, multiplicative, *rest = answer(summary)
    assert plain.startswith("Without noise, use Nesterov's method with step size η = 1 and momentum ρ = 0.666667.")
    assert "the Nesterov paper's Theorem 11" in plain
    assert f"in {steps_to_goal(1, 2 / 3)} steps; gradient descent took {steps_to_goal(1, 0)} " in plain
    assert ("use AGNES" in multiplicative, "Nesterov's method, with no guarantee" in multiplicative) == (True, True)
    assert ("none of this is a proof" in rest[-1], captions(summary)) == (True, {})
    assert {"Nesterov paper", "AGNES", "η, ρ, α", "aiming"} <= terms(summary).keys()


def test_a_method_that_broke_its_bound_is_never_advised(diagnosis):
    summary = diagnosis.tables()["summary"]
    for check in summary["checks"]:
        check["outcome"] = "violated" if check["method"] == "nesterov" or check["noise"] == "additive" else "holds"
    said = " ".join(answer(summary))
    assert ("use Nesterov" in said, "nothing is advised" in said, "method broke its bound" in said) == (
        False,
        True,
        True,
    )


def test_a_sweep_gives_its_leaders_formula_and_says_what_is_open():
    data = (FEATURES, np.sign(FEATURES[:, 0]))
    clear = sweep(data, "none", epochs=5, seeds=3, curvatures=[0.5], step_scale=0.3, readings={"start": ["random"]})
    advice, evidence, _ = answer(clear.tables()["summary"])
    assert advice == "Use SGD with step sizes η = 0.3/t^0.6667, where t = 1, 2, … counts epochs (schedule h=0.5)."
    assert f"from {np.log(2):.2e} to {clear.ranking['mean'].iloc[0]:.2e}" in evidence
    advice, _, doubts = answer(sweep(data, "none", epochs=5, seeds=1).tables()["summary"])
    assert ("Use" in advice, doubts.startswith("One seed is too few")) == (False, True)


def test_a_call_from_python_is_written_so_that_it_runs_again(diagnosis, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inputs, options, made = from_python(diagnosis, tmp_path / "out")
    assert inputs == [("objective", f"bowl in test_pages.py, line {bowl.__code__.co_firstlineno}")]
    assert ("steps", "150") in options
    assert made["command"].splitlines() == [
        "study = optscape.diagnose(objective=bowl, start=[3.0, 1.0], steps=150, runs=30)",
        "optscape.save_study(study, 'out')",
    ]


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (np.arange(3.0), "[0.0, 1.0, 2.0]"),
        (np.zeros((40, 3)), "<ndarray of shape (40, 3)>"),
        (Dataset(FEATURES, np.ones(40)), "<Dataset of shape (40, 3)>"),
        ({"a": (1,), "b": Path("x")}, "{'a': (1,), 'b': 'x'}"),
        (GradientDescent(0.5), "GradientDescent(step_size=0.5)"),
        (object(), "<object>"),
        (list(range(10**4)), "<list>"),
    ],
    ids=range(7),
)
def test_an_argument_is_written_out_or_described(value, code):
    found = recorded(lambda given: SimpleNamespace())(value)
    assert f"(given={code})" in from_python(found, Path("out")).provenance["command"]


def test_the_terminal_and_the_page_open_with_the_answer_and_name_the_command(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(FEATURES, columns=list("abc")).assign(y=FEATURES[:, 0] > 0).to_csv("my <data>.csv", index=False)
    arguments = ["sweep", "my <data>.csv", "--epochs", "2", "--seeds", "2", "--out", "out"]
    _, printed, _ = command("sweep", str(tmp_path / arguments[1]), *arguments[2:])
    page = html.unescape(re.sub("<[^>]*>", "", Path("out/report.html").read_text(encoding="utf-8")))
    summary = json.loads(Path("out/summary.json").read_text())
    assert " ".join(printed.split()).startswith(answer(summary)[0])
    for text in (printed, page):
        assert shlex.join(["optscape", *arguments]) in text
        assert re.search(r"data\s+my <data>.csv", text)
        assert all(part in text for part in (f"pandas {pd.__version__}", "row_scaling", "Convergence Rates for SGD"))
        assert str(tmp_path) not in text


@pytest.mark.parametrize(
    ("kind", "advice"),
    [("function", "use Nesterov's method"), ("dataset", "Use SGD"), ("network", "step size η = 0.1")],
)
def test_a_result_that_release_0_2_0_stored_still_renders(kind, advice, tmp_path):
    stored = load_result(RELEASED / f"{kind}.zip")
    save_study(stored, tmp_path)
    assert advice in html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert stored["summary"].keys() <= json.loads((tmp_path / "summary.json").read_text()).keys()
    with pytest.raises(InputError, match="needs the result of a study"):
        save_study({"curves": pd.DataFrame()}, tmp_path)


def drawn(plot, study):
    with styled(Style(width="column")):
        figure, data = plot(study)
        lay_out(figure, "")
        assert text_faults(figure) == []
    return data


def test_a_function_without_constants_or_runs_shows_what_the_search_saw():
    study = diagnose(lambda x: jnp.abs(x[0] - 1), [3.0]).tables()
    line, descent = drawn(function_plots.geometry, study), drawn(function_plots.convergence, study)
    assert captions(study["summary"]).keys() == {"geometry", "convergence"}
    assert line.value.to_numpy() == pytest.approx(abs(2 - line.distance), abs=1e-12)
    assert line.distance[line.marked].item() == pytest.approx(2, abs=1e-6)
    assert (descent.value.iloc[0], descent.value.is_monotonic_decreasing, descent.value.iloc[-1] < 1e-6) == (
        2,
        True,
        True,
    )


def test_a_sweep_without_a_minimiser_or_a_winner_still_has_figures():
    ray = drawn(dataset_plots.curvature, sweep(([[1.0], [-1.0]], [1, -1]), "none", epochs=2, seeds=2).tables())
    assert ray.gap.to_numpy() == pytest.approx(np.log1p(np.exp(-ray.norm)))
    start_is_best = (np.vstack([FEATURES, FEATURES]), np.repeat([1, -1], 40))
    assert set(drawn(dataset_plots.variants, sweep(start_is_best, epochs=2, seeds=2).tables()).outcome) == {
        "not_applicable"
    }
