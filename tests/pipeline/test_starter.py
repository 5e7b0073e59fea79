"""A job that is forked from the build's starter is the job that its script would be."""

import json
import sys

import pytest

from optscape.pipeline.rules import FEWEST_TO_FORK

pytestmark = [
    pytest.mark.xdist_group("small build"),
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its jobs"),
]

SAMPLE = {
    "teacher": "results/teacher.zip",
    "figures/tables/students": "figures/tables/students.csv",
    "figures/logistic_step_sizes": "figures/logistic_step_sizes.pdf",
}


def test_a_forked_job_has_the_outputs_and_the_receipt_of_one_that_loads_its_own_libraries(unbroken, tmp_path):
    def receipts(project):
        return {name: json.loads((project.root / f"results/receipts/{name}.json").read_text()) for name in SAMPLE}

    project = unbroken.copy(tmp_path / "moved")
    for name in SAMPLE:
        (project.root / f"results/receipts/{name}.json").unlink()
    assert len(SAMPLE) < FEWEST_TO_FORK
    assert project.build("results/teacher.zip") == {"teacher"}
    for file in project.root.glob("results/**/*.zip"):  # The others need not follow the teacher.
        file.touch()
    assert project.build(*SAMPLE.values()) == SAMPLE.keys() - {"teacher"}
    assert receipts(project) == receipts(unbroken)
    assert "jax" not in receipts(unbroken)["figures/logistic_step_sizes"]["versions"]
    assert "matplotlib" not in receipts(unbroken)["teacher"]["versions"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [("1 / 0", "ZeroDivisionError"), ("__import__('os').kill(__import__('os').getpid(), 9)", "ended by SIGKILL")],
)
def test_a_forked_job_that_fails_stops_the_build_and_says_why(unbroken, tmp_path, fault, message):
    project = unbroken.copy(tmp_path / "moved")
    project.append("src/optscape/pipeline/files.py", f"{fault}\n")
    failed = project.snakemake("paper", check=False, cores=1)
    assert failed.returncode == 1
    assert "has failed" in failed.stdout
    assert message in failed.stdout
