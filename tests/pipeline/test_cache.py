import gzip
import os

import pandas as pd
import pytest
from pipeline.project import Project

pytestmark = pytest.mark.xdist_group("small build")

PICTURES = {
    f"figures/{name}"
    for name in (
        "oscillating_landscape",
        "oscillating_landscape_as_printed",
        "manifold_trajectories",
        "student_landscape",
        "student_landscape_float32",
        "oscillating_race",
        "logistic_step_sizes",
    )
}
LANDSCAPES = {"figures/student_landscape", "figures/student_landscape_float32"}
PROBES = LANDSCAPES | {"probes/0", "probes_float32/0"}
FLOAT64 = {"students/0", "probes/0", "figures/student_landscape", "figures/tables/students"}
STUDENT = FLOAT64 | PROBES | {"students_float32/0"}
SGD = {"logistic/l2", "figures/logistic_step_sizes"}
RACE = {"race", "figures/oscillating_race", "figures/tables/oscillating_constants"}
EVERYTHING = PICTURES | STUDENT | SGD | RACE | {"teacher", "logistic_optima", "manifold", "oscillating_landscapes"}


@pytest.fixture
def project(unbroken, tmp_path):
    return unbroken.copy(tmp_path / "moved")


def test_a_fresh_clone_computes_everything_though_it_has_the_pngs(tmp_path):
    assert Project.clone(tmp_path).stale("paper") == EVERYTHING


def test_a_second_run_does_nothing(unbroken):
    assert unbroken.build("paper") == set()


def test_comments_docstrings_and_dates_rerun_nothing(project):
    project.edit("methods/momentum.py", "import jax\n", "import jax  # A remark.\n\n")
    project.edit("methods/momentum.py", "With noisy gradients", "Given noisy gradients")
    for age, path in enumerate(project.root.rglob("*")):
        os.utime(path, (1e9 + age * 7919 % 1000,) * 2)
    assert project.stale("paper") == set()


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("logistic={epochs: 3}", SGD),
        ("logistic={strength: 1e-3}", set()),
        ("logistic={window: 1}", {"figures/logistic_step_sizes"}),
        ("oscillating={race: {start: 2}}", RACE),
        ("students={probe: {reach: 0.5}}", PROBES),
        ("students={seeds: 2}", {name.replace("/0", "/1") for name in STUDENT}),
        ("style={font: sans}", PICTURES),
    ],
)
def test_a_setting_reruns_just_what_depends_on_it(project, setting, expected):
    assert project.stale("paper", config=[setting]) == expected


def test_a_dry_run_with_other_settings_leaves_the_cache_valid(project):
    assert project.stale("paper", config=["students={epochs: 7}"]) == STUDENT
    assert project.stale("paper") == set()


@pytest.mark.thorough
def test_a_changed_setting_reaches_the_output_and_changing_back_restores_it(project):
    table = project.root / "figures/tables/students.csv"
    before = table.read_text()
    project.build("figures/tables/students.csv", config=["students={seeds: 2}"])
    assert table.read_text().startswith(before + "1,")
    assert project.build("figures/tables/students.csv") == {"figures/tables/students"}
    assert table.read_text() == before


@pytest.mark.parametrize(
    ("module", "old", "new", "expected"),
    [
        ("methods/lanes.py", "-708.0", "-707.0", SGD),
        ("geometry/line_probe.py", "spacing / 2", "spacing / 3", PROBES),
        ("plots/canvas.py", '"0.5"', '"0.6"', PICTURES),
    ],
)
def test_an_imported_module_reruns_just_its_importers(project, module, old, new, expected):
    project.edit(module, old, new)
    assert project.stale("paper") == expected


def test_a_data_file_reruns_just_its_readers(project):
    records = project.root / "src/optscape/data/mushrooms.csv.gz"
    records.write_bytes(gzip.compress(gzip.decompress(records.read_bytes()).replace(b"poisonous", b"edible", 1)))
    assert project.stale("paper") == SGD | {"logistic_optima"}


def test_a_new_library_version_reruns_just_its_users(project):
    project.install_version("numba", "99.0")
    assert project.stale("paper") == SGD


def test_an_output_that_git_has_put_back_is_drawn_again(project):
    (project.root / "figures/oscillating_race.png").write_bytes(b"an older picture")
    assert project.stale("paper") == {"figures/oscillating_race"}


def test_one_rule_reruns_alone(project):
    assert project.build("paper", "-R", "probe_student", "--until", "probe_student") == {"probes/0"}
    assert project.stale("paper") == set()
    assert project.stale("paper", "-R", "train_student") == FLOAT64


def test_one_file_can_be_asked_for_in_a_fresh_clone(tmp_path):
    assert Project.clone(tmp_path).stale("figures/tables/students.csv") == {
        "teacher",
        "students/0",
        "figures/tables/students",
    }


def test_a_bad_key_stops_before_any_job(tmp_path):
    project = Project.clone(tmp_path)
    done = project.snakemake(config=["students={epoch: 5}"], check=False)
    assert done.returncode == 2
    assert "unknown key 'epoch'; the nearest valid one is 'epochs'" in done.stdout
    assert "Traceback" not in done.stdout
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize("file", ["figures/report.html", "figures/studies/mine/geometry.png"])
def test_a_file_that_was_there_before_the_first_build_is_not_replaced(tmp_path, file):
    project = Project.clone(tmp_path)
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text("mine")
    done = project.snakemake(config=["studies={mine: {kind: function, function: 'f.py:f', start: 1}}"], check=False)
    assert f"{file} exists, and optscape did not write it" in done.stdout
    assert (tmp_path / file).read_text() == "mine"


@pytest.mark.thorough
def test_an_absent_gpu_is_named_before_any_output_is_removed(project):
    before = project.digests()["results/students/0.zip"]
    done = project.snakemake("paper", config=["device=gpu"], check=False, within=["env", "JAX_PLATFORMS=cpu"])
    assert (done.returncode, "Traceback" in done.stdout) == (2, False)
    assert "the device is gpu, but JAX finds none" in done.stdout
    assert project.digests()["results/students/0.zip"] == before
    assert project.stale("paper") == set()


@pytest.mark.thorough
def test_students_in_batches_give_what_they_give_alone(project):
    targets = ("figures/tables/students.csv", "figures/data/student_landscape.csv")
    project.build(*targets, config=["students={seeds: 2}"])
    alone = [pd.read_csv(project.root / name) for name in targets]
    assert {"students/0-1", "probes/0-1"} < project.build(*targets, config=["students={seeds: 2, batch: 2}"])
    for name, expected in zip(targets, alone, strict=True):
        pd.testing.assert_frame_equal(pd.read_csv(project.root / name), expected, rtol=1e-5, atol=0)


@pytest.mark.thorough
def test_files_named_by_absolute_paths_are_followed_through_moves_and_copies(project, tmp_path):
    outside, inside, study = tmp_path / "outside.txt", project.root / "inside.txt", "results/studies/bowl.zip"
    for file in (outside, inside):
        file.write_text("1")
        project.append("code/bowl.py", f"SCALES = SCALES * float(open({str(file)!r}).read())\n")
    project.build(study)
    copy = project.copy(tmp_path / "one level/deeper")
    assert copy.stale(study) == set()
    for file in (outside, inside):  # The copy's code still reads the original's file.
        file.write_text("2")
        assert copy.stale(study) == {"studies/bowl"}
        file.write_text("1")
