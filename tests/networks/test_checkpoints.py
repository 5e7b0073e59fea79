import numpy as np
import pytest
import torch
from networks import zoo
from safetensors.torch import save_file, save_model

from optscape import InputError, NetworkLoss
from optscape.objectives.batched.checkpoints import read_checkpoint
from optscape.objectives.batched.files import find_checkpoints

SAVERS = {
    "a.pt": lambda model, path: torch.save(model.state_dict(), path),
    "b.pth": lambda model, path: torch.save({"epoch": 3, "model": torch.nn.DataParallel(model).state_dict()}, path),
    "c.npz": lambda model, path: np.savez(path, **{name: each.numpy() for name, each in model.state_dict().items()}),
    "d.safetensors": lambda model, path: save_model(model, str(path)),
}


@pytest.mark.parametrize("build", [zoo.cnn, zoo.transformer])
@pytest.mark.parametrize("name", SAVERS)
def test_a_checkpoint_brings_its_weights_buffers_and_frozen_weights(build, name, tmp_path):
    model, *data = zoo.make(build)
    loss = NetworkLoss(model, "cross_entropy", tuple(data))
    expected = loss()
    SAVERS[name](model, tmp_path / name)
    for tensor in model.state_dict().values():
        tensor += 1
    assert loss(tmp_path / name) == expected != loss()


def test_a_file_in_bfloat16(tmp_path):
    save_file({"weight": torch.tensor([1.5], dtype=torch.bfloat16)}, tmp_path / "a.safetensors")
    assert read_checkpoint(tmp_path / "a.safetensors").arrays["weight"].tolist() == [1.5]


def test_a_mismatch_names_the_file_and_the_keys(tmp_path):
    model, *data = zoo.make(zoo.cnn)
    state = dict(model.state_dict()) | {"extra": torch.ones(1), "7.bias": torch.ones(4)}
    del state["1.running_mean"]
    torch.save(state, tmp_path / "a.pt")
    with pytest.raises(
        InputError, match=r"a\.pt: .* lack 1\.running_mean; .* for extra; .* 7\.bias \(\(4,\) for \(3,\)"
    ):
        NetworkLoss(model, "cross_entropy", tuple(data), weights=tmp_path / "a.pt")


class Touching:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_pickle_is_never_run(tmp_path):
    torch.save({"weight": Touching(tmp_path / "touched")}, tmp_path / "a.pt")
    np.savez(tmp_path / "a.npz", weight=np.array([Touching(tmp_path / "touched")]))
    (tmp_path / "a.safetensors").write_text("no checkpoint")
    (tmp_path / "empty.pt").touch()
    for file in find_checkpoints(tmp_path):
        with pytest.raises(InputError, match=r"save model\.state_dict|not a checkpoint of plain arrays"):
            read_checkpoint(file)
    assert len(list(tmp_path.iterdir())) == 4


def test_checkpoints_come_in_natural_order(tmp_path):
    names = ["epoch2.pt", "epoch10.pt", "epoch100.pt"]
    for name in [*names, "notes.txt"]:
        (tmp_path / name).touch()
    assert (
        find_checkpoints(tmp_path) == find_checkpoints(tmp_path / "epoch*") == [str(tmp_path / name) for name in names]
    )
    with pytest.raises(InputError, match="no checkpoint fits"):
        find_checkpoints(tmp_path / "*.npz")
