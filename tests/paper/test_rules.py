"""Ordinary rules, with the cache's promises."""

import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from paper.outside import Paper
from pipeline.project import TINY, Project

from optscape.pipeline.layout import workflow_folder

CHAIN = """
import numpy
from shapes import Box
rule first:
    output: "results/first.json"
    params: call="steps:first", box=Box(2), weights=numpy.array([1.0, 2.0]), by_number={1: (3, 4)}
    script: JOB
rule plain:
    input: "results/first.json"
    output: "results/plain.txt"
    params: word="once"
    shell: "cat {input} > {output}; echo {params.word} >> {output}"
rule last:
    input: text="results/plain.txt"
    output: project.table("last")
    params: call="steps:last"
    script: JOB
"""
SHAPES = "import dataclasses\n@dataclasses.dataclass\nclass Box:\n    side: int\n"
STEPS = """
from __future__ import annotations
def first(box, weights, by_number):
    return {"sum": box.side * weights.sum() + by_number[1][0]}
def last(text):
    import pandas
    return pandas.DataFrame({"word": text.read_text().split()[-1:], "count": 1}).groupby("word").sum()
"""


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    paper = Paper.bare(tmp_path_factory.mktemp("chain"), CHAIN, shapes_py=SHAPES, steps_py=STEPS)
    paper.build()
    return paper


@pytest.fixture
def paper(chain, tmp_path):
    return chain.copy(tmp_path / "moved")


@pytest.mark.xdist_group("chain")
class TestAChain:
    def test_params_arrive_as_they_are_and_an_index_is_kept(self, chain):
        assert json.loads(chain.text("results/first.json")) == {"sum": 9}
        assert chain.text("figures/tables/last.csv") == "word,count\nonce,1\n"
        assert chain.build() == set()

    @pytest.mark.parametrize(
        ("file", "old", "new"),
        [
            ("Snakefile", "Box(2)", "Box(3)"),
            ("Snakefile", "1.0, 2.0", "1.0, 2.5"),
            ("shapes.py", "side: int", "side: str"),
        ],
    )
    def test_an_edit_that_snakemake_would_miss_reruns_the_chain(self, paper, file, old, new):
        paper.replace(file, old, new)
        assert paper.stale() == {"first.json", "figures/tables/last"}

    def test_a_plain_rules_param_reruns_it_and_what_follows(self, chain):
        chain.replace("Snakefile", '"once"', '"more"')
        assert chain.build() == {"figures/tables/last"}
        assert "more" in chain.text("figures/tables/last.csv")
        chain.replace("Snakefile", '"more"', '"once"')
        chain.build()

    @pytest.mark.parametrize(
        ("old", "new", "message"),
        [
            ("rule first:\n", 'rule first:\n    input: "absent.csv"\n', "absent.csv"),
            ('output: "results/first.json"', 'output: "results/other.json"', "no rule makes it any more"),
        ],
    )
    def test_an_old_output_that_cannot_be_made_again_is_not_used(self, paper, old, new, message):
        paper.replace("Snakefile", old, new)
        assert message in paper.fails()

    def test_files_of_the_users_are_kept_and_a_dry_run_writes_none(self, paper):
        mine = {"figures/tables/last.tex": "my edits", "results/config.json": "my config"}
        for name, text in mine.items():
            (paper.root / name).write_text(text)
        before = paper.digests()
        paper.stale()
        assert paper.digests() == before
        said = paper.snakemake().stdout
        (kept,) = (paper.root / "replaced").iterdir()
        assert f"kept in replaced/{kept.name}" in said
        assert {str(path.relative_to(kept)): path.read_text() for path in kept.rglob("*.*")} == mine

    def test_files_behind_a_link_are_kept_but_none_that_come_out_the_same(self, paper, tmp_path):
        (paper.root / "figures").rename(tmp_path / "elsewhere")
        (paper.root / "figures").symlink_to(tmp_path / "elsewhere")
        (tmp_path / "elsewhere/tables/last.csv").write_text("mine")
        (paper.root / "results/receipts/first.json.json").unlink()
        paper.build()
        assert [path.read_text() for path in (paper.root / "replaced").rglob("*.*")] == ["mine"]

    def test_outputs_that_no_rule_makes_any_more_are_deleted_with_the_others(self, paper):
        paper.replace("Snakefile", 'table("last")', 'table("renamed")')
        (paper.root / "figures/tables/last.tex").write_text("my edits")
        paper.snakemake("--delete-all-output")
        assert os.listdir(paper.root / "figures/tables") == ["last.tex"]


RULE = 'rule {}:\n    output: {}\n    params: call="{}"\n    script: JOB\n'


@pytest.mark.parametrize(
    ("rules", "claims", "message"),
    [
        (
            RULE.format("a", 'project.table("t")', "m:f") + RULE.format("b", 'project.table("t")', "m:f"),
            "",
            "two rules make the table 't'",
        ),
        (RULE.format("a", 'project.table("t")', "m:g"), "", "call='m:g' should name a function"),
        (RULE.format("a", 'project.table("t")', "m:needs"), "", "missing a required argument: 'runs'"),
        (RULE.format("a", 'project.figure("t")', "m:f"), "", "must return a matplotlib Figure"),
        (
            RULE.format("a", 'project.table("t")', "m:f").replace("call=", "cal="),
            "",
            "needs an output and a param call=",
        ),
        ("include: RULES\n", '[claims.a]\nclaim = "A"\nfigure = "absent"', "the claim a names no figure"),
        ("", '[claims.a]\nclaim = "\\beta < 1"', "single quotes"),
        ("", '[claims.a]\nclaim = "A"\nvariant = true', "the nearest valid one is 'variants'"),
    ],
    ids=["twice", "no function", "no input", "no figure", "no call", "a claim's figure", "TeX", "a claim's key"],
)
def test_a_mistake_is_named(tmp_path, rules, claims, message):
    code = "def f(): return [1]\ndef needs(runs): pass\n"
    said = Paper.bare(tmp_path, rules, m_py=code, claims_toml=f'title = "T"\n{claims}').fails()
    assert (message in said, "Traceback" in said) == (True, False), said


READS_UNDECLARED = """
rule source:
    output: project.add("results/source.json")
    params: call="steps:source", value=1
    script: JOB
rule reader:
    output: project.add("results/reader.json")
    params: call="steps:reader"
    priority: 1
    script: JOB
"""


@pytest.mark.thorough
def test_a_job_that_reads_anothers_output_unasked_waits_for_it_from_then_on(tmp_path):
    code = "import json\ndef source(value): return [value]\ndef reader(): return json.load(open('results/source.json'))"
    paper = Paper.bare(tmp_path, READS_UNDECLARED, steps_py=code)
    paper.build("results/source.json")
    paper.replace("Snakefile", "value=1", "value=2")
    assert "which this build has since replaced" in paper.fails(cores=1)
    paper.replace("Snakefile", "value=2", "value=3")
    paper.build(cores=1)
    assert (json.loads(paper.text("results/reader.json")), paper.stale()) == ([3], set())


def test_a_study_follows_the_weights_of_another(tmp_path):
    paper = Paper.bare(tmp_path, "include: RULES\n", data_csv="x,y,target\n0,1,0.5\n1,0,0.1\n1,1,0.2\n")
    network = "kind: network, data: data.csv, sizes: [2, 1], surfaces: {points: 3}"
    studies = f"studies={{b: {{{network}, weights: figures/studies/a/weights.npz}}, a: {{{network}, epochs: 5}}}}"
    assert paper.stale("results/studies/b.zip", config=[studies]) == {
        "studies/a",
        "figures/studies/a/weights.npz",
        "studies/b",
    }


def test_a_plain_figure_gets_the_style_a_table_of_its_points_and_a_warning(tmp_path):
    code = """
import matplotlib.pyplot as plt
def draw():
    figure, axes = plt.subplots()
    axes.plot([1, 2], [3, 4], label="line"), axes.scatter([5], [6]), axes.bar([7], [8]), axes.axhline(0)
    axes.text(3, 5, "one remark"), axes.text(3, 5, "another")
    return figure
"""
    paper = Paper.bare(tmp_path, RULE.format("a", 'project.figure("f")', "m:draw"), m_py=code)
    assert '"one remark" overlaps "another"' in paper.snakemake(config=["style={width: 4, dpi: 50}"]).stdout
    assert np.array_equal(pd.read_csv(tmp_path / "figures/data/f.csv")[["x", "y"]], [[1, 3], [2, 4], [5, 6], [7, 8]])
    assert int.from_bytes((tmp_path / "figures/f.png").read_bytes()[16:20]) == 200


def test_the_shipped_workflow_is_a_module_of_another(tmp_path):
    (tmp_path / "config.yaml").write_text("a_key_of_the_outer_workflow: 1\n")
    (tmp_path / "Snakefile").write_text(f"""
import yaml
module papers:
    snakefile: {str(workflow_folder() / "Snakefile")!r}
    config: yaml.safe_load(open({str(TINY)!r}))
    prefix: "papers"
use rule * from papers as papers_*
""")
    paper, table = Paper(tmp_path), "papers/figures/tables/oscillating_constants.csv"
    assert len(paper.build(table)) == 3
    assert pd.read_csv(tmp_path / table).epsilon.tolist() == [0.2, 0.08, 0.2]
    assert paper.stale(table) == set()
    assert len(paper.stale("papers_all")) > 40


def test_a_shipped_paper_can_be_deleted(tmp_path):
    gone, keys = "nesterov", ("oscillating", "manifold", "students", "worst_case")
    project = Project.clone(tmp_path)
    for folder in ("workflow", "src/optscape/papers"):
        shutil.rmtree(tmp_path / folder / gone)
    lines = (tmp_path / "Snakefile").read_text().splitlines(keepends=True)
    (tmp_path / "Snakefile").write_text("".join(line for line in lines if gone not in line.lower()))
    config = yaml.safe_load((tmp_path / "config.yaml").read_text())
    theory, grids = config["theory"], config["robustness"]
    own = {
        "theory": {key: theory[key] for key in ("rates", "lemmas")},
        "geometry": {"profile": config["geometry"]["profile"]},
        "robustness": {name: {"logistic": grids[name]["logistic"]} for name in ("grid", "full")},
    }
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({key: config[key] for key in config if key not in keys} | own))
    stale = Paper(project.root, {"PYTHONPATH": str(tmp_path / "src")}).stale("all", "robustness")
    assert {"figures/report.html", "figures/logistic_step_sizes"} < stale
    assert not any("student" in name for name in stale)


AFTER_A_CHECKPOINT = """
import json
checkpoint choose:
    output: "results/chosen.json"
    params: call="steps:same", value=["a", 1]
    script: JOB
rule part:
    input: value="results/chosen.json"
    output: "results/parts/{name}.json"
    params: call="steps:same"
    script: JOB
rule join:
    input: value=lambda _: [f"results/parts/{json.load(open(checkpoints.choose.get().output[0]))[0]}.json"]
    output: project.add("results/joined.json")
    params: call="steps:same"
    script: JOB
"""


@pytest.mark.thorough
def test_jobs_after_a_checkpoint_are_cached_and_never_stale(tmp_path):
    paper = Paper.bare(tmp_path, AFTER_A_CHECKPOINT, steps_py="def same(value): return value")
    paper.build()
    assert paper.build() == set()
    paper.replace("Snakefile", '"a", 1', '"a", 2')
    paper.build()
    assert json.loads(paper.text("results/joined.json")) == [["a", 2]]


@pytest.mark.thorough
def test_a_stale_job_behind_an_ancient_input_reruns(tmp_path):
    first = RULE.format("a", 'project.add("a.json")', "m:one")
    second = RULE.format("b", 'project.add("b.json")', "m:one").replace(
        "    output", '    input: ancient("a.json")\n    output'
    )
    paper = Paper.bare(tmp_path, f"{first}{second}include: RULES\n", m_py="def one(): return [1]")
    paper.build()
    paper.replace("m.py", "[1]", "[2]")
    paper.build()
    assert json.loads(paper.text("b.json")) == [2]


def test_snakemakes_own_features_work_on_a_rule_that_calls_a_function(tmp_path):
    rule = RULE.format("a", '"{study}.json"', "m:f").replace(
        "    script", '    message: "Calling {params.call}"\n    script'
    )
    paper = Paper.bare(tmp_path, f"{rule}include: RULES\n", m_py="def f(): return [1]")
    assert "Calling m:f" in paper.snakemake("mine.json").stdout
    assert "mine.json" in paper.snakemake("mine.json", "--summary").stdout
    assert "write_ledger" in paper.snakemake("--rulegraph").stdout
