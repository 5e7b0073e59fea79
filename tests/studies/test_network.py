import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from optscape import MLP, InputError, Nesterov, probe_network
from optscape.data.npz import named_leaves, read_weights
from optscape.studies.network import plots, tables
from optscape.studies.network.buffers import split_buffers
from optscape.studies.network.entry import run_study
from optscape.studies.network.settings import NetworkStudy
from optscape.studies.summary import describe

RNG = np.random.default_rng(0)
INPUTS, TARGETS = RNG.normal(size=(4, 9)), RNG.normal(size=4)
QUICK = {"aiming": {"distances": [0.1]}, "surfaces": {"points": 3, "probes": 2}}


def linear(params, inputs):
    return inputs @ params["w"]


def test_a_linear_model_has_its_closed_form_geometry():
    found = probe_network(linear, {"w": np.zeros(9)}, INPUTS, TARGETS, optimiser=optax.sgd(0.2), epochs=150, **QUICK)
    eigenvalues, summary = np.linalg.eigvalsh(INPUTS @ INPUTS.T / 4), found.tables()["summary"]
    assert summary["largest_eigenvalue"] == pytest.approx(eigenvalues[-1])
    assert summary["geometry"]["aiming"] == pytest.approx(eigenvalues[0], rel=1e-3)  # Descent ends on the softest one.
    assert found.line.second_derivative.to_numpy() == pytest.approx(eigenvalues[0], rel=1e-3)
    # The optimiser's step size is unknown, so nothing may be said that needs one.
    assert np.isnan([summary["prescribed_momentum"], summary["geometry"]["theorem11_from_epoch"]]).all()
    assert dict(describe(summary))["Theorem 11's ε ≤ √(μ/η)"].startswith("not judged")
    assert "theorem11_from_epoch" not in tables.geometry(found.tables()).headings


@pytest.mark.parametrize(
    ("options", "step_size"),
    [({}, 0.005), ({"optimiser": Nesterov.from_momentum(0.1, 0.5)}, 0.1), ({"epochs": 0}, np.nan)],
    ids=["default", "a method of ours", "no training"],
)
def test_theorem_11_is_judged_at_the_step_size_that_ran(options, step_size):
    with jax.enable_x64(False):
        found = probe_network(linear, {"w": np.zeros(9)}, INPUTS, TARGETS, **{"epochs": 20, **options}, **QUICK)
    mu = np.linalg.eigvalsh(INPUTS @ INPUTS.T / 4)[0]
    root, allowed = (step_size * mu) ** 0.5, found.geometry["training"].allowed_curvature.iloc[-1]
    assert allowed == pytest.approx((mu / step_size) ** 0.5, rel=1e-11, nan_ok=True)
    assert found.curve.prescribed_momentum[0] == pytest.approx((1 - root) / (1 + root), rel=1e-11, nan_ok=True)
    # None of them has reached a minimiser.
    assert found.line.aiming.isna().all()
    assert len(plots.landscape(found.tables()).figure.axes) == 2


def test_the_summary_has_the_least_aiming_constant_of_its_tables():
    """For f = sin²(w)/2, the ratio 2(w f′ − f)/w² is negative at 1.3. Gauss–Newton jumps from there to −π, not to 0."""
    options = QUICK | {"aiming": {"distances": [0.5, 1.0, 1.3]}}
    found = probe_network(lambda w, x: x * jnp.sin(w), np.array([1e-9]), [1.0], [0.0], epochs=0, **options)
    study, (near, far) = found.tables(), ((w * np.sin(2 * w) - np.sin(w) ** 2) / w**2 for w in (1.0, 1.3))
    names = "aiming", "aiming_radius", "aiming_within_radius", "least_aiming_distance", "least_aiming"
    assert [study["summary"]["geometry"][name] for name in names] == pytest.approx([1, 1, near, 1.3, far], rel=1e-5)
    assert dict(describe(study["summary"]))["aiming μ"].startswith(f"{far:.4g} at distance 1.3, so no positive μ")
    assert len(plots.landscape(study).figure.axes) == 3


def test_running_statistics_in_a_weights_file_are_not_parameters(tmp_path):
    (tmp_path / "net.py").write_text(
        "def apply(p, x):\n"
        "    return (x[:, p['order']] - p['bn.running_mean']) / p['bn.running_var'] ** 0.5 @ p['out.weight']\n"
    )
    buffers = {"bn.running_mean": INPUTS.mean(0), "bn.running_var": INPUTS.var(0), "bn.num_batches_tracked": 7}
    buffers["order"] = np.arange(9)
    np.savez(tmp_path / "weights.npz", **buffers, **{"out.weight": np.ones(9)})
    np.savez(tmp_path / "data.npz", x=INPUTS, y=TARGETS)
    files = {"data": "data.npz", "weights": "weights.npz", "apply": "net.py:apply"}
    study = run_study(NetworkStudy(**{key: f"{tmp_path}/{name}" for key, name in files.items()}, epochs=5, **QUICK))
    summary, normalised = study["summary"], (INPUTS - INPUTS.mean(0)) / INPUTS.std(0)
    assert (summary["parameters"], set(summary["buffers"])) == (9, set(buffers))
    assert summary["largest_eigenvalue"] == pytest.approx(np.linalg.norm(normalised, 2) ** 2 / 4)
    for name, array in buffers.items():
        np.testing.assert_array_equal(study[f"weights.{name}"], array, strict=True)


def test_buffers_are_known_by_name_type_or_pattern():
    one = np.ones(2)
    weights = {"params": {"mean": one, "bias": 0, "pe": one}, "batch_stats": {"mean": one}, "mask": np.ones(2, bool)}
    assert list(split_buffers(weights)[1].arrays) == ["batch_stats/mean", "mask"]
    assert list(split_buffers(weights, ["*/pe"])[0]) == ["params/bias", "params/mean"]
    assert not split_buffers({"w": np.arange(3)})[1].arrays
    for pattern, message in (("param/pe", "nearest valid one is 'params/pe'"), ("*", "leaves no parameters")):
        with pytest.raises(InputError, match=message):
            split_buffers(weights, [pattern])


def test_unscaled_data_are_standardised_and_the_saved_weights_remember_it(tmp_path):
    inputs, targets = INPUTS[:, :2] * [1, 300] + [0, 2000], 2e5 + 5e4 * TARGETS
    np.savez(tmp_path / "data.npz", x=inputs, y=targets)
    settings = {"data": str(tmp_path / "data.npz"), "sizes": [2, 8, 1], **QUICK}
    study = run_study(NetworkStudy(**settings, epochs=3000))
    assert study["summary"]["standardised"] == ["inputs", "targets"]
    assert "every result is for those data" in study["summary"]["notes"][0]

    np.savez(tmp_path / "weights.npz", **tables.weights(study))
    saved = {name.rpartition("scaling/")[2]: array for name, array in np.load(tmp_path / "weights.npz").items()}
    hidden = np.tanh((inputs - saved["input_centre"]) / saved["input_scale"] @ saved["0/0"].T + saved["0/1"])
    outputs = (hidden @ saved["1/0"][0] + saved["1/1"]) * saved["target_scale"] + saved["target_centre"]
    assert outputs == pytest.approx(targets, rel=1e-4)
    again = run_study(NetworkStudy(**settings, weights=str(tmp_path / "weights.npz")))["summary"]
    assert again["largest_eigenvalue"] == pytest.approx(study["summary"]["largest_eigenvalue"])

    constant = run_study(NetworkStudy(**settings, epochs=3000, standardise=False))["summary"]
    assert constant["final_loss"] == pytest.approx(targets.var() / 2, rel=1e-3)
    assert any("no better than a constant" in note for note in constant["notes"])


def test_unscaled_data_that_can_be_fitted_stay_as_they_are():
    found = probe_network(linear, {"w": np.zeros(9)}, INPUTS, 1e4 * TARGETS, epochs=3000, **QUICK)
    assert found.scaling is None
    assert INPUTS @ found.weights["w"] == pytest.approx(1e4 * TARGETS, rel=1e-4)


def test_a_table_says_what_was_left_out(tmp_path):
    rows = [f"{n + 1},{np.sin(n):.3f},{np.cos(3 * n):.3f}" for n in range(40)]
    (tmp_path / "table.csv").write_text("\n".join(["id,x,y", *rows]))
    summary = run_study(NetworkStudy(data=str(tmp_path / "table.csv"), sizes=[1, 1], epochs=0, **QUICK))["summary"]
    assert "'id'" in summary["notes"][-1]


def test_a_network_with_only_a_reverse_mode_derivative_has_the_geometry_of_its_plain_twin():
    @jax.custom_vjp
    def tanh(x):
        return jnp.tanh(x)

    tanh.defvjp(lambda x: (tanh(x), tanh(x)), lambda y, back: (back * (1 - y**2),))
    ours, plain = (
        probe_network(lambda w, x, f=f: f(x @ w), np.full(9, 0.1), INPUTS, TARGETS / 9, epochs=5, **QUICK).tables()
        for f in (tanh, jnp.tanh)
    )
    for name, column in {"survey.spectrum": "least_eigenvalue", "geometry.rays": "aiming", "line": "loss"}.items():
        assert ours[name][column].to_numpy() == pytest.approx(plain[name][column].to_numpy(), rel=1e-6)


def test_a_network_for_a_fixed_number_of_rows_is_probed_but_not_projected():
    found = probe_network(lambda w, x: x.reshape(4, 9) @ w, np.ones(9), INPUTS, TARGETS, epochs=0, **QUICK)
    assert "one row at a time" in found.notes[0]


def test_a_network_that_mixes_rows_is_probed_but_not_projected():
    found = probe_network(lambda p, x: linear(p, x - x.mean(0)), {"w": np.ones(9)}, INPUTS, TARGETS, epochs=0, **QUICK)
    assert "depends on the other rows" in found.notes[0]
    assert len(found.line) == 201


def test_without_a_minimiser_the_geometry_shows_the_checkpoints_and_no_mu():
    def centred(params, inputs):
        return linear(params, inputs - inputs.mean(0))

    found = probe_network(centred, {"w": np.ones(9)}, INPUTS, TARGETS, epochs=11, parts="geometry", momentum=0.5)
    assert found.checkpoints.threshold.tolist() == pytest.approx([3 / 2 / 0.005] * 3)
    assert np.isnan(found.theory["mu"])
    assert plots.geometry(found.tables()).figure.axes[3].get_title() == "aiming toward the last checkpoint"


@pytest.mark.parametrize(
    ("targets", "options", "message"),
    [
        (TARGETS[:3], {}, "4 rows of inputs, but 3"),
        (np.ones((4, 2)), {}, "outputs have shape"),
        (TARGETS * np.nan, {}, "finite numbers"),
        (TARGETS, {"step_size": 50}, "diverged at epoch"),
    ],
)
def test_bad_input_is_named(targets, options, message):
    with pytest.raises(InputError, match=message):
        probe_network(linear, {"w": np.zeros(9)}, INPUTS, targets, **options)


def test_weights_are_matched_by_name_and_checked(tmp_path):
    like, trained, file = MLP([2, 2, 2]).init(0), MLP([2, 2, 2]).init(1), tmp_path / "weights.npz"
    np.savez(file, **dict(reversed(named_leaves(trained).items())))
    assert (read_weights(file, like)[0][0] == trained[0][0]).all()
    with pytest.raises(InputError, match=r"has shape \(2, 2\), but the network needs \(3, 2\)"):
        read_weights(file, MLP([2, 3, 2]).init(0))
    np.savez(file, **dict(zip("abcd", named_leaves(trained).values(), strict=True)))
    with pytest.raises(InputError, match="but the network needs 0/0"):
        read_weights(file, like)
