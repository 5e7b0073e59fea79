import numpy as np
import optax
import pytest

from optscape import MLP, InputError, probe_network
from optscape.data.npz import named_leaves, read_weights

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
    root = (0.005 * eigenvalues[0]) ** 0.5
    assert found.curve.prescribed_momentum[0] == pytest.approx((1 - root) / (1 + root))


def test_a_network_that_mixes_rows_is_probed_but_not_projected():
    found = probe_network(lambda p, x: linear(p, x - x.mean(0)), {"w": np.ones(9)}, INPUTS, TARGETS, epochs=0, **QUICK)
    assert "depends on the other rows" in found.notes[0]
    assert len(found.line) == 201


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
