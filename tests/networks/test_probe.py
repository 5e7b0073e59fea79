"""A series of checkpoints, from its numbers to its report."""

import json
import re
import shlex
import shutil
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
import torch
from matplotlib.figure import Figure
from networks import zoo
from paper.outside import Paper
from scipy.optimize import minimize_scalar

from optscape import InputError, NetworkLoss, probe
from optscape.geometry.gradient_noise import fit_noise
from optscape.pipeline.layout import workflow_folder
from optscape.plots.canvas import styled
from optscape.plots.layout import lay_out
from optscape.plots.legibility import text_faults
from optscape.settings.style import Style
from optscape.studies.network.panels import PANELS
from optscape.studies.network.settings import PARTS
from optscape.studies.network.theorems import optimiser_columns
from optscape.studies.outputs import Outputs
from optscape.studies.summary import describe

QUICK = {"points": 3, "probes": 2, "lanczos_steps": 8}
EPOCHS = (1, 2, 10, 30)
EXAMPLE = workflow_folder() / "examples/checkpoints"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The probe, and PyTorch's own loss at each checkpoint."""
    folder, (model, inputs, targets), oracles = tmp_path_factory.mktemp("saved"), zoo.make(zoo.mlp), []
    optimiser = torch.optim.SGD(model.eval().parameters(), 0.2, 0.5)
    for epoch in range(1, EPOCHS[-1] + 1):
        optimiser.zero_grad()
        zoo.cross_entropy(model(inputs), targets).backward()
        optimiser.step()
        if epoch in EPOCHS:
            torch.save({"model": model.state_dict(), "optimizer": optimiser.state_dict()}, folder / f"epoch{epoch}.pt")
            oracles.append(zoo.Dense(model, inputs, targets))
    loss = NetworkLoss(model, "cross_entropy", zoo.in_batches(inputs, targets, 8))
    return probe(loss, folder, batch_size=4, surfaces=QUICK, probe={"spacing": 0.25}), oracles


def test_each_checkpoint_has_pytorchs_numbers(trained):
    (found, oracles), last = trained, trained[1][-1]
    assert found.checkpoints.step.tolist() == list(EPOCHS)
    for row, dense in zip(found.checkpoints.itertuples(), oracles, strict=True):
        gradients = np.array([dense.gradient([place]) for place in range(zoo.ROWS)])
        value, ends = dense(dense.point).item(), np.linalg.eigvalsh(dense.hessian())[[0, -1]]
        expected = [value, *ends, gradients.var(axis=0).sum() / 4, 2 * 1.5 / 0.2]
        assert [row.loss, row.least_eigenvalue, row.largest_eigenvalue, row.noise, row.threshold] == pytest.approx(
            expected, rel=1e-5
        )
        if dense is not last:
            offset, gap = (dense.point - last.point).numpy(), value - last(last.point).item()
            assert row.aiming_toward_last == pytest.approx(2 * (gradients.mean(0) @ offset - gap) / (offset @ offset))


def test_the_aiming_keeps_the_last_checkpoints_buffers():
    model = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.BatchNorm1d(3), torch.nn.Linear(3, 2)).double().eval()
    inputs, targets = torch.linspace(-1, 2, 12, dtype=torch.float64).reshape(6, 2), torch.tensor([0, 1, 1, 0, 1, 0])
    last = {name: value.clone() for name, value in model.state_dict().items()}
    first = {name: value + 0.3 if value.is_floating_point() else value for name, value in last.items()}
    found = probe(NetworkLoss(model, "cross_entropy", (inputs, targets)), [first, last], parts="checkpoints")

    end = zoo.cross_entropy(model(inputs), targets).item()
    model.load_state_dict(last | {name: first[name] for name, _ in model.named_parameters()})
    value = zoo.cross_entropy(model(inputs), targets)
    gradient = torch.cat([part.ravel() for part in torch.autograd.grad(value, list(model.parameters()))])
    expected = 2 * (0.3 * gradient.sum().item() - value.item() + end) / (0.09 * len(gradient))
    assert found.checkpoints.aiming_toward_last[0] == pytest.approx(expected)


def test_without_a_minimiser_no_mu_is_given(trained):
    found = trained[0]
    lines = dict(describe(found.tables()["summary"]))
    assert "aiming toward the last checkpoint" in lines
    assert "aiming μ" not in lines
    assert "aiming" not in found.checkpoints
    theory, inflation = found.theory, 1 + found.noise["multiplicative"] ** 2
    assert np.isnan(theory["mu"])
    assert theory["largest_step_size"] == pytest.approx(1 / found.checkpoints.largest_eigenvalue.max() / inflation)
    assert theory["hypotheses"]["step_size"] == (theory["largest_step_size"] >= 0.2)


def test_the_path_and_the_layers_are_the_dense_ones(trained):
    found, oracles = trained
    last, points = oracles[-1], found.path["checkpoints"]
    offsets = np.array([(dense.point - last.point).numpy() for dense in oracles])
    _, sizes, directions = np.linalg.svd(offsets, full_matrices=False)
    directions = directions[:2] * -np.sign(directions[:2] @ offsets[0])[:, None]
    assert points[["t", "u"]].to_numpy() == pytest.approx(offsets @ directions.T)
    assert points.u_share[0] == pytest.approx(sizes[1] ** 2 / (sizes @ sizes))
    for row in found.path["plane"].itertuples():
        assert row.loss == pytest.approx(last(last.point.numpy() + [row.t, row.u] @ directions).item())
    matrix = last.hessian()
    for row, layer in zip(found.layers["spectrum"].itertuples(), ("0", "3"), strict=True):
        values = np.linalg.eigvalsh(matrix[last.inside(layer)][:, last.inside(layer)])
        assert (row.layer, row.parameters) == (layer, len(values))
        assert [row.least_eigenvalue, row.largest_eigenvalue] == pytest.approx(values[[0, -1]], abs=1e-6)


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32])
def test_least_squares_has_a_minimiser_and_its_closed_form_mu(dtype):
    torch.manual_seed(0)
    inputs, targets = torch.randn(30, 3, dtype=dtype) * torch.tensor([1, 2, 3]), torch.randn(30, 1, dtype=dtype)
    loss = NetworkLoss(torch.nn.Linear(3, 1, bias=False, dtype=dtype), "squared", (inputs, targets))
    weights = [{"weight": torch.randn(1, 3)} for _ in range(3)]
    found = probe(loss, weights, parts="checkpoints", step_size=0.01)
    mu, _, smoothness = np.linalg.eigvalsh(inputs.T @ inputs / 30)
    root = (mu / smoothness) ** 0.5
    assert found.theory["mu"] == pytest.approx(mu, rel=1e-4)
    assert found.theory["hypotheses"] == {"aiming": True, "step_size": True, "negative_curvature": True}
    prescribed = [found.theory["prescription"][name] for name in ("step_size", "momentum")]
    assert prescribed == pytest.approx([1 / smoothness, (1 - root) / (1 + root)], rel=1e-4)
    assert (found.survey, found.path, found.noise) == ({}, {}, {})


@pytest.mark.parametrize("size", [2, 30])
def test_a_singular_hessian_has_no_strict_minimiser(size):
    for seed in range(4):
        torch.manual_seed(seed)
        loss = NetworkLoss(torch.nn.Linear(size, 2), "squared", (torch.randn(size, size), torch.randn(size, 2)))
        assert np.isnan(probe(loss, parts="checkpoints").theory["mu"])


@pytest.mark.parametrize("options", [{}, {"momentum": 0.9}, {"momentum": 0.6, "nesterov": True}])
def test_pytorchs_sgd_diverges_just_above_the_threshold(options):
    def end(share):
        point = torch.ones(1, dtype=torch.float64, requires_grad=True)
        optimiser = torch.optim.SGD([point], 0.1, **options)
        sharpness = share * optimiser_columns({}, optimiser.param_groups[0])["threshold"]
        for _ in range(300):
            point.grad = sharpness * point.detach()
            optimiser.step()
        return abs(point.item())

    assert end(0.98) < 0.1 < 10 < end(1.02)
    assert np.isnan(optimiser_columns({}, torch.optim.Adam([torch.ones(1)]).param_groups[0])["threshold"])


@pytest.mark.parametrize("seed", range(5))
def test_the_fitted_noise_is_the_tightest_bound(seed):
    rng = np.random.default_rng(seed)
    squares = 10 ** rng.uniform(-12, 3, 8)
    variances = (1e-9 + 4 * squares) * rng.uniform(0.2, 1, 8)
    additive, multiplicative = fit_noise(variances, squares**0.5)
    ratios = (additive**2 + multiplicative**2 * squares) / variances

    def looseness(exponent):
        each = (10**exponent + squares) / variances
        return each.mean() / each.min()

    assert ratios.min() == pytest.approx(1)
    assert ratios.mean() <= minimize_scalar(looseness, bounds=(-14, -4)).fun * (1 + 1e-6)


def test_each_panel_is_drawn_on_the_users_axes(trained):
    for panel in PANELS:
        axes = Figure().add_subplot()
        assert trained[0].plot(panel, axes) is axes
        assert axes.has_data()
    line = trained[0].plot("sharpness", Figure().add_subplot()).lines[0]
    assert line.get_ydata().tolist() == trained[0].checkpoints.largest_eigenvalue.tolist()
    model, *data = zoo.make(zoo.mlp)
    with pytest.raises(InputError, match="needs the part spectrum"):
        probe(NetworkLoss(model, "cross_entropy", tuple(data)), parts="noise").plot("density")


@pytest.mark.parametrize("name", ["checkpoints", "noise", "path", "layers"])
@pytest.mark.parametrize("style", [Style(width="column"), pytest.param(Style(), marks=pytest.mark.thorough)])
def test_a_figure_is_readable_and_names_its_loss(trained, name, style):
    with styled(style):
        figure, data = resolve_name(Outputs("network", "").figures[name])(trained[0].tables())
        lay_out(figure, "")
        assert text_faults(figure) == []
    assert "cross-entropy" in figure.get_suptitle() + figure.axes[0].get_title()
    assert set(data.loss_name) == {"cross-entropy"}


def test_the_example_goes_from_its_checkpoints_to_the_report(tmp_path, monkeypatch, command):
    monkeypatch.chdir(EXAMPLE)
    given = "model.py:digits", "--model", "model.py:Network", "--weights", "saved/epoch1*.pt", "--loss", "cross_entropy"
    status, printed, _ = command("probe", *given, "--parts", "checkpoints", "--out", str(tmp_path))
    assert (status, [path.name for path in tmp_path.glob("*.pdf")]) == (0, ["checkpoints.pdf"])
    assert "cross-entropy" in printed
    assert "stability threshold" in (tmp_path / "report.html").read_text()
    assert pd.read_csv(tmp_path / "tables/checkpoints.csv").step.tolist() == [1, 12, 16]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--weights", "none/*.pt"], "no checkpoint fits"),
        (["--epochs", "5"], "at its trained weights"),
        (["--layers", "heed"], "nearest valid one is 'head."),
        (["--parts", "spectra"], "spectrum"),
    ],
)
def test_a_mistake_on_the_command_line_is_named(options, message, monkeypatch, command):
    monkeypatch.chdir(EXAMPLE)
    status, _, said = command(
        "probe", "model.py:digits", "--model", "model.py:Network", "--loss=cross_entropy", *options
    )
    assert (status, message in said) == (2, True)


def test_a_table_of_named_classes_is_probed_with_the_cross_entropy(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "flowers.csv").write_text("width,label\n0.5,iris\n1.5,daisy\n0.25,rose\n")
    (tmp_path / "net.py").write_text("import torch\nnet = torch.nn.Linear(1, 3, bias=False)")
    np.savez("weights.npz", weight=[[1.0], [2.0], [3.0]])
    options = "--model=net.py:net", "--weights=weights.npz", "--loss=cross-entropy", "--parts=noise", "--json"
    summary = json.loads(command("probe", "flowers.csv", *options)[1])
    expected = zoo.cross_entropy(torch.tensor([[0.5], [1.5], [0.25]]) * torch.arange(1, 4), torch.tensor([1, 0, 2]))
    assert summary["final_loss"] == pytest.approx(expected.item())
    assert "daisy, iris, rose" in summary["notes"][-1]


def documented(language):
    return re.findall(rf"```{language}\n(.*?)```", (workflow_folder() / "docs/probe.md").read_text(), re.DOTALL)[0]


def test_the_manuals_python_runs():
    exec(documented("python"), names := {})
    assert len(names["found"].checkpoints) == 3


@pytest.mark.thorough
def test_the_manuals_command_writes_every_part(tmp_path, monkeypatch, command):
    monkeypatch.chdir(example_study(tmp_path / "copy").root)
    assert command(*shlex.split(documented("sh"))[1:])[0] == 0
    assert {path.stem for path in (tmp_path / "copy/report").glob("*.pdf")} == set(PARTS)


def example_study(root):
    shutil.copytree(EXAMPLE, root, ignore=shutil.ignore_patterns("epoch[2-8].pt", "results", "figures"))
    return Paper.bare(root, "include: RULES\n")


def test_a_workflow_has_a_job_for_each_checkpoint(tmp_path):
    jobs = example_study(tmp_path / "paper").stale("studies")
    assert sum(job.startswith("checkpoints/digits/") for job in jobs) == 3
    assert "figures/studies/digits/path" in jobs
    assert not any("geometry" in job or "weights" in job for job in jobs)


@pytest.mark.thorough
def test_only_a_new_or_changed_checkpoint_is_measured_again(tmp_path):
    paper, target = example_study(tmp_path / "paper"), "figures/studies/digits/summary.json"
    paper.append("config.yaml", "    parts: [checkpoints]\n")

    def measured():
        return sum(job.startswith("checkpoints/") for job in paper.build(target, cores=1))

    assert (measured(), paper.stale(target)) == (3, set())
    shutil.copy(EXAMPLE / "saved/epoch2.pt", paper.root / "saved")
    shutil.copy(EXAMPLE / "saved/epoch8.pt", paper.root / "saved/epoch12.pt")
    paper.append("config.yaml", "    step_size: 0.01\n")
    assert measured() == 2
    (paper.root / "saved/epoch1.pt").unlink()
    assert measured() == 0
    assert [row["step"] for row in json.loads(paper.text(target))["checkpoints"]] == [2, 12, 16]
