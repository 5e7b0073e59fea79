import json
import os
import shutil
import subprocess
import sys
import zipfile
from pkgutil import resolve_name

import numpy as np
import pytest
from shipped import configured

from optscape.pipeline.layout import workflow_folder

EXAMPLES = workflow_folder() / "examples"


@pytest.fixture
def optscape(tmp_path, monkeypatch, command):
    """The command, in a folder with the examples."""
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return command


def test_help_loads_no_numerical_library():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "optscape", "--help"], capture_output=True, text=True
    )
    assert "diagnose" in imports.stdout
    assert not {"numpy", "jax", "pydantic"} & {line.split()[-1] for line in imports.stderr.splitlines()}


def test_the_example_studies_run(optscape):
    studies = configured(EXAMPLES / "config.yaml").studies
    valley, machines, waves, race = (
        resolve_name(f"optscape.studies.{study.kind}.entry:run_study")(study)["summary"] for study in studies.values()
    )
    assert (valley["status"], valley["convexity"]) == ("benign", pytest.approx(-0.02))
    assert (machines["rows"], machines["features"], len(machines["ranking"])) == (300, 8, 8)
    assert (waves["final_loss"] < 1e-10, waves["geometry"]["rank"]) == (True, 16)
    assert {row["method"] for row in race["ranking"]} == {"Adam", "Heavy ball"}


@pytest.mark.thorough
def test_an_equinox_model_is_trained_saved_and_probed_again(optscape):
    model = [
        "probe",
        "waves.csv",
        "--apply",
        "equinox_model/model.py:apply",
        "--parameters",
        "equinox_model/model.py:params",
    ]
    status, out, _ = optscape(*model, "--epochs", "10", "--out", "net", "--json")
    again = json.loads(optscape(*model, "--weights", "net/weights.npz", "--json")[1])
    assert (status, again["epochs"]) == (0, 0)
    assert again["final_loss"] == pytest.approx(json.loads(out)["final_loss"], rel=1e-12)
    assert "layers/0/weight" in np.load("net/weights.npz")


def test_json_is_all_of_standard_output_and_a_pipe_gets_no_progress(optscape, tmp_path):
    (tmp_path / "loud.py").write_text("print('loading')\ndef f(x):\n    return -x[0]\n")
    status, out, err = optscape("diagnose", "loud.py:f", "--start", "-1,0.5", "--json")
    assert (status, err) == (0, "loading\n")
    assert {key: json.loads(out)[key] for key in ("status", "minimum", "aiming")} == {
        "status": "no minimiser",
        "minimum": None,
        "aiming": None,
    }


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        (
            "import numpy as np\ndef f(x):\n    return np.sin(x).sum()\n",
            [],
            "bad.py:f: the function is written in plain NumPy or math at bad.py, line 3",
        ),
        ("def f(x):\n    return x\n", [], "bad.py:f: the function is not scalar"),
        ("def f(x):\n    return x[0] + x[2]\n", [], "at bad.py, line 2 on a start of shape (2,)"),
        ("def f(x):\n    return (-x[0]) ** 0.5\n", [], "NaN or infinite at the start"),
        ("def f(x:\n", [], "bad.py, line 1"),
        ("import absent\n", [], "ModuleNotFoundError at bad.py, line 1"),
        ("def g(x): pass\n", [], "defines no 'f'; the nearest valid one is 'g'"),
        ("f = 1\n", [], "not a function"),
        ("", ["--start", "1,x"], "should be a number, not 'x'"),
        ("", ["--radius", "-1"], "radius: should be greater than 0"),
    ],
)
def test_a_mistake_gets_one_message_and_status_two(optscape, tmp_path, source, arguments, message):
    (tmp_path / "bad.py").write_text(source)
    status, out, err = optscape("diagnose", "bad.py:f", "--start", "1,2", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_an_absent_gpu_and_a_config_that_would_run_are_named(optscape, tmp_path):
    command = [sys.executable, "-m", "optscape", "diagnose", "valley.py:valley", "--start", "2,1", "--device", "gpu"]
    done = subprocess.run(command, env=os.environ | {"JAX_PLATFORMS": "cpu"}, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), "JAX finds none" in done.stderr) == (2, 1, True)
    (tmp_path / "theirs.yaml").write_text("__use_yte__: true\nstyle: ?__import__('os').mkdir('ran')\n")
    done = subprocess.run([*command[:3], "build", "-n", "--configfile", "theirs.yaml"], capture_output=True, text=True)
    assert (done.returncode, "as code" in done.stderr, (tmp_path / "ran").exists()) == (2, True, False)


def test_an_output_folder_loses_nothing_that_we_did_not_write(optscape, tmp_path):
    command, folder = (
        ["sweep", "machines.csv", "--epochs", "2", "--seeds", "2", "--out", "my $out"],
        tmp_path / "my $out",
    )
    folder.mkdir()
    (folder / "notes.txt").write_text("mine")
    assert [optscape(*command)[0] for _ in range(2)] == [0, 0]
    (folder / "step_sizes.svg").write_text("edited")
    status, _, err = optscape(*command)
    assert (status, "step_sizes.svg exists" in err) == (2, True)
    assert [(folder / name).read_text() for name in ("notes.txt", "step_sizes.svg")] == ["mine", "edited"]
    assert optscape("init", ".")[0] == 2


def test_a_full_disk_leaves_an_output_folder_as_it_was(optscape, tmp_path, monkeypatch):
    def contents():
        return {path: path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()}

    def copy_all_but_the_last(source, target, copy=shutil.copyfile):
        copy(source, "/dev/full" if source.name == ".optscape-files.json" else target)

    (tmp_path / "slope.py").write_text("def f(x):\n    return x[0]\ndef g(x):\n    return -x[0]\n")
    assert optscape("diagnose", "slope.py:f", "--start", "1", "--out", "out")[0] == 0
    before = contents()
    monkeypatch.setattr(shutil, "copyfile", copy_all_but_the_last)
    status, _, err = optscape("diagnose", "slope.py:g", "--start", "2", "--out", "out")
    assert (status, "No space left" in err, contents()) == (2, True, before)


def test_init_and_build_work_from_the_wheel_in_a_folder_with_spaces(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=workflow_folder(), check=True
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site packages")
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site packages")}, "text": True}
    subprocess.check_output([sys.executable, "-m", "optscape", "init", "my study"], **options)
    command = ["build", "-d", "my study", "figures/studies/machines/summary.json", "--cores", "1"]
    log = subprocess.check_output([sys.executable, "-m", "optscape", *command], stderr=subprocess.STDOUT, **options)
    assert "site packages/optscape/_workflow" in log
    assert json.loads((tmp_path / "my study/figures/studies/machines/summary.json").read_text())["rows"] == 300
