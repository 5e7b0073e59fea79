"""Config files as people save them."""

import json

import pytest
import yaml
from shipped import DEFAULTS, configured

from optscape import InputError
from optscape.pipeline.arguments import vet
from optscape.pipeline.layout import folder_name, workflow_folder

CLEAN = """\
device: cpu
students:
  step_size: 0.005
  epochs: 2000
  teacher: {seed: 10}
logistic:
  regularisers: [l2]
  row_scaling: unit
studies:
  Größe:
    kind: dataset
    data: données.csv
    positive: 'no'
    ignore: [id]
    header: true
"""
FORMS = {
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "a byte-order mark": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "no last line end": CLEAN.rstrip(),
    "empty lines and trailing spaces": CLEAN.replace("\n", "  \n\n"),
    "a title": "# My settings\n---\n" + CLEAN + "...\n",
    "four spaces": CLEAN.replace("  ", "    "),
    "all indented": "".join(f"  {line}\n" for line in CLEAN.splitlines()),
    "JSON": json.dumps(yaml.safe_load(CLEAN), indent=2),
    "keys in capitals": CLEAN.replace("students", "STUDENTS").replace("epochs", "Epochs").replace("kind", "Kind"),
    "words in capitals": CLEAN.replace("l2", "L2").replace("unit", "Unit").replace("dataset", "DATASET"),
    "CPU": CLEAN.replace("cpu", "CPU"),
    "hyphens": CLEAN.replace("_", "-"),
    "a decimal comma": CLEAN.replace("0.005", "0,005"),
    "exponents": CLEAN.replace("0.005", "5E-3").replace("2000", "2e3"),
    "no leading zero": CLEAN.replace("0.005", ".005"),
    "a leading zero": CLEAN.replace("10", "010"),
    "an underscore": CLEAN.replace("2000", "2_000"),
    "a whole number with a point": CLEAN.replace("2000", "2000.0"),
    "quoted numbers": CLEAN.replace("2000", '"2000"'),
    "a bare no": CLEAN.replace("'no'", "no"),
    "Yes for true": CLEAN.replace("true", "Yes"),
    "lone values for lists": CLEAN.replace("[l2]", "l2").replace("[id]", "id"),
    "a block list": CLEAN.replace(" [l2]", "\n  - l2"),
    "an empty section": CLEAN + "style:\n  # font: sans\n",
    "a merge key": CLEAN.replace("  epochs: 2000", "  <<: {epochs: 2000, step_size: 1}"),
}


def loaded(tmp_path, content):
    (tmp_path / "config.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return configured(tmp_path / "config.yaml")


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_each_form_gives_the_clean_files_settings(tmp_path, defaults, content):
    clean, plain = yaml.safe_load(CLEAN), defaults.plain
    clean["students"]["teacher"] = plain["students"]["teacher"] | {"seed": 10}
    expected = configured(**clean)
    assert loaded(tmp_path, content) == expected


@pytest.mark.parametrize("content", ["", "# Nothing yet.\n", "studies:\n", DEFAULTS.read_text()])
def test_a_file_without_changes_gives_the_defaults(tmp_path, defaults, content):
    assert loaded(tmp_path, content) == defaults


def test_the_saved_config_reads_back(tmp_path):
    examples = configured(workflow_folder() / "examples/config.yaml")
    assert loaded(tmp_path, json.dumps(examples.plain)) == examples


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (CLEAN.replace("  ", "\t"), "line 3: .* not tabs"),
        (CLEAN + "students:\n  seeds: 2\n", "line 16: 'students' is given twice"),
        (CLEAN + "Students:\n  seeds: 2\n", "are the same key"),
        (CLEAN.replace("2000", "2,000"), "thousands or decimals"),
        (CLEAN.replace("[l2]", "l2, g"), "list in square brackets"),
        (CLEAN.replace("[l2]", "[l2"), "config.yaml, line 8"),
        ("My settings\n" + CLEAN, "line 2"),
        ("students = 3", "key: value"),
        ("oscillating: {epsilons: [0,2]}", "epsilons.0: should be greater than 0"),
        ("studies: {f: {kind: function, function: 'f.py:f', start: '2,1'}}", "list in square brackets"),
        ("students: {epochs: 10.000}", "point that could mark thousands"),
        ("students: {seeds: 30, batch: 30, width: 1000}", "lower batch or width"),
        ("a: &x {b: *x}", "Circular"),
        ("device: cuda", "should be 'cpu' or 'gpu'"),
        ("students: {batch: 0}", "auto, or a number"),
        ('studies: {"a\\nb": {kind: dataset, data: x}}', "one line"),
        ("students: {epochs: 1e12}", "less than or equal to 10000000"),
        ("students: {seeds: 1000000}", "less than or equal to 10000"),
        ("students: {width: 100000}", "past the limit"),
        ("students: {teacher: {samples: 2000000000}}", "past the limit"),
        ("logistic: {epochs: 2000000000}", "past the limit"),
        ("theory: {additive: {runs: 2000000000}}", "less than or equal to 10000000"),
        ("theory: {rates: {steps: 1e15}}", "less than or equal to"),
        ("style: !!python/object/apply:os.mkdir [ran]", "could not determine a constructor"),
        ("__use_yte__: true\nstyle: ?__import__('os').mkdir('ran')", "as code"),
    ],
)
def test_what_is_ambiguous_excessive_or_code_is_refused_with_its_cause(tmp_path, monkeypatch, content, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        loaded(tmp_path, content)
    assert not (tmp_path / "ran").exists()


def test_no_studys_name_leads_out_of_its_folder_or_into_anothers():
    names = [
        "..",
        ".",
        "../..",
        "/etc/x",
        "a/b",
        "a\\b",
        "a b",
        "a  b",
        "-rf",
        "~",
        "$(x)",
        "{x}",
        "é" * 250,
        "𝑥" * 250,
    ]
    folders = [folder_name(name) for name in names]
    assert len(set(folders)) == len(names)
    assert [each for each in folders if not each.replace("-", "").isalnum() or len(each.encode()) > 240] == []
    assert [folder_name(name) for name in ("spam", "Größe_2.1-b")] == ["spam", "Größe_2.1-b"]


def test_json_with_tabs_and_escapes_and_a_study_named_null(tmp_path):
    study = {"kind": "dataset", "data": "x"}
    (tmp_path / "mine.json").write_text(json.dumps({"studies": {"🙂": study}}, indent="\t"))
    (tmp_path / "mine.yaml").write_text(f"studies:\n  null: {study}\nmanifold: {{step_sizes: 0.01, steps: 5}}")
    config = configured(tmp_path / "mine.json", tmp_path / "mine.yaml")
    assert (list(config.studies), config.manifold.steps) == (["🙂", "null"], [5])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--config a=1 -n --config b=2", "--config is given twice"),
        ("--configfile=a.yaml --configfiles b.yaml", "--configfile is given twice"),
        ("--config students.seeds=6", "takes KEY=VALUE"),
        ("-C device=gpu paper", "after the targets"),
        ("--configfile absent.yaml", "No such file"),
        ("--configfile /dev/null", "holds no settings"),
    ],
)
def test_config_arguments_that_would_be_lost_or_crash_are_named(arguments, message):
    with pytest.raises((InputError, OSError), match=message):
        vet(["-c2", *arguments.split()])
