"""Everything, with a study, on the tiny config."""

import html
import json
import re
import shutil
import subprocess

import pandas as pd
import pytest
from pipeline.project import Project

from optscape.pipeline.layout import workflow_folder
from optscape.report.latex import Table, to_latex

pytestmark = pytest.mark.xdist_group("everything")

NAME = '<b>50% of $x_1 & "y"'
STUDY = f"studies={{'{NAME}': {{kind: dataset, data: 'my data.csv', epochs: 2, seeds: 2}}}}"
LEDGER = {"figures/claims.csv", "figures/checks.csv", "figures/numbers.tex", "figures/report.html"}
BOWL = {
    "studies/bowl",
    "figures/report.html",
    *(f"figures/studies/bowl/{name}" for name in ("geometry", "convergence", "summary.json", "report")),
    *(f"figures/studies/bowl/tables/{name}" for name in ("constants", "prescription", "checks")),
}
COLUMNS = dict(
    re.findall(r"^\| `([\w/]+).csv` \| `(.*)` \|$", (workflow_folder() / "docs/outputs.md").read_text(), re.M)
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project.with_study(tmp_path_factory.mktemp("everything"))
    project.append("my data.csv", "a,b,label\n1,2,yes\n2,1,no\n3,1,yes\n1,1,no\n")
    project.build(config=[STUDY])
    return project


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path / "moved")


@pytest.mark.parametrize(("name", "columns"), COLUMNS.items(), ids=COLUMNS)
def test_outputs_have_their_public_columns(built, name, columns):
    table = pd.read_csv(built.root / f"figures/{name}.csv")
    assert set(columns.split(", ")) <= set(table.columns)
    assert len(table)


def test_every_figure_comes_in_three_formats_with_truetype_fonts(built):
    names = [path.stem for path in (built.root / "figures/data").iterdir()]
    assert set(names) == set(re.findall(r"\((\w+)\.png\)", (workflow_folder() / "figures/README.md").read_text()))
    for name in names:
        pdf, svg, png = ((built.root / f"figures/{name}.{suffix}").read_bytes() for suffix in ("pdf", "svg", "png"))
        assert (b"/Type3" in pdf, b"/FontFile2" in pdf, b"<svg" in svg, png[1:4]) == (False, True, True, b"PNG")


@pytest.mark.parametrize("width", ["full", pytest.param("column", marks=pytest.mark.thorough)])
def test_no_text_of_any_figure_overlaps_or_is_cut_off(project, width):
    project.build(config=[STUDY, f"style={{width: {width}}}"])
    logs = list(project.root.glob("logs/figures/**/*.log"))
    assert len(logs) > 20
    assert [line for log in logs for line in log.read_text().splitlines() if "unreadable text" in line] == []


def test_the_theorems_get_their_verdicts(built):
    ledger = pd.read_csv(built.root / "figures/claims.csv", index_col="id")
    tracked = pd.read_csv(workflow_folder() / "tests/verdicts.csv", index_col="id").verdict
    theorems = ~ledger.index.str.contains(r"fig|students|\.h\.")  # The tiny config changes the experiments.
    assert ledger.verdict[theorems].to_dict() == tracked[theorems].to_dict()
    assert ledger.verdict["nesterov.fig1"] == "corrected"
    assert "counter: epoch, iteration" in ledger.grid["curvature.fig1.l2"]
    assert ledger.measured["curvature.fig1.g"] == "Nothing checks it."  # The tiny config runs no G.


def test_the_report_stands_alone_and_its_links_lead_somewhere(built):
    page = (built.root / "figures/report.html").read_text()
    targets = re.findall(r'(?:href|src)="([^"]{1,60})', page)
    assert all(target.startswith(("#", "data:")) for target in targets)
    assert {target[1:] for target in targets if target.startswith("#")} <= set(re.findall(r'id="([^"]+)"', page))
    assert 'id="study-bowl"' in page
    assert "changed; the paper states 10000" in page


def test_the_study_ran(built):
    summary = json.loads((built.root / "figures/studies/bowl/summary.json").read_text())
    assert (summary["smoothness"], summary["aiming"]) == pytest.approx((2, 0.25))


def test_a_studys_name_stays_text_and_leads_nowhere_else(built):
    (folder,) = (path for path in (built.root / "figures/studies").iterdir() if path.name != "bowl")
    assert re.fullmatch(r"b-50-of-x_1-y-[0-9a-f]{8}", folder.name)
    for page in (folder / "report.html", built.root / "figures/report.html"):
        assert NAME in [html.unescape(title) for title in re.findall(r"<h\d[^>]*>([^<]*)</h", page.read_text())]
        assert "<b>50" not in page.read_text()
    # Matplotlib's SVG has each text as a comment, above its outlines.
    assert NAME in html.unescape((folder / "step_sizes.svg").read_text())
    title = r"\textless{}b\textgreater{}50\% of \$x\_1 \& \texttt{\char34}y\texttt{\char34}"
    assert title in (folder / "tables/ranking.tex").read_text()


def test_no_pdf_has_a_type_3_font(built):
    files = list(built.root.glob("figures/**/*.pdf"))
    assert {file.parent.name for file in files} > {"figures", "bowl"}
    assert [file for file in files if b"/Type3" in file.read_bytes()] == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_tables_compile(built, tmp_path):
    odd = pd.DataFrame(
        {"name": ["[λ ≤ 10%] ~ é ß #1 \\ {a^b} -- `c` |d|", "* ϵ = 10⁻³ − ‖ℓ₂‖"], "value": [float("inf"), 1e-300]}
    )
    tables = [path.read_text() for path in built.root.glob("figures/**/tables/*.tex")]
    tables.append(to_latex(Table(odd, {"name": "Name", "value": "Value"}), title=odd.name[0]))
    assert len(tables) > 1
    body = "\n\n".join([r"\documentclass{article}\usepackage{booktabs}\begin{document}", *tables, r"\end{document}"])
    (tmp_path / "tables.tex").write_text(body)
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "tables"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-2000:]


def test_a_moved_copy_needs_nothing_and_unused_or_commented_files_change_nothing(project):
    (project.root / "code/unused.py").write_text("A = 2\n")
    with (project.root / "code/shape.py").open("a") as file:
        file.write("# A remark.\n")
    assert project.stale(config=[STUDY]) == set()


@pytest.mark.parametrize(
    ("file", "addition"),
    [
        ("bowl.py", "B = 1"),
        ("shape.py", "SCALES *= 2"),
        ("../parts/scales.txt", "\n"),
        ("../parts/more.txt", "1 1"),
        ("local.py", "SCALES = 1"),
    ],
)
def test_a_users_file_its_imports_and_its_data_are_in_the_key(project, file, addition):
    project.append(f"code/{file}", addition)
    assert project.stale(config=[STUDY]) == BOWL


def test_a_theory_setting_reruns_just_its_job(project):
    stale = project.stale(config=[STUDY, "theory={heavy_ball: {horizon: 9}}"])
    assert stale == LEDGER | {"theory/heavy_ball", "figures/heavy_ball_decay"}


def test_one_more_variant_is_one_more_experiment(project):
    stale = project.stale(config=[STUDY, "robustness={grid: {race: {start: [0.5]}}}"])
    added = stale - LEDGER - {"checks/nesterov_grid", "figures/claim_robustness"}
    assert added == {"variants/race/start-0.5"}


def test_a_probe_setting_trains_nothing_under_any_variant(project):
    stale = project.stale(config=[STUDY, "students={probe: {spacing: 0.02}}"])
    assert {name for name in stale if not name.startswith(("figures", "checks"))} == {
        "probes/0",
        "probes_float32/0",
        "variants/probes/initialisation-pytorch/0",
    }


def test_a_change_of_style_computes_nothing(project):
    assert {name.partition("/")[0] for name in project.stale(config=[STUDY, "style={font: sans}"])} == {"figures"}


@pytest.mark.thorough
def test_redone_jobs_give_the_same_bytes(project):
    before = project.digests()
    project.build("-R", "write_report", "write_ledger", "project_student", "--until", "write_ledger", config=[STUDY])
    project.build("-f", "figures/report.html", config=[STUDY])
    assert project.digests() == before
