import re

import numpy as np
import pandas as pd
from shipped import CAPTIONS

from optscape.pipeline.files import write
from optscape.pipeline.layout import workflow_folder
from optscape.pipeline.provenance import provenance
from optscape.plots.canvas import notice
from optscape.report.latex import Table, to_latex
from optscape.report.page import origin
from optscape.settings.flattening import flattened
from optscape.studies.origin import from_settings
from optscape.studies.page import pages

STATED = {key: value for captions in CAPTIONS for key, value in captions.stated.items()}


def test_latex_escapes_text_and_typesets_numbers():
    data = pd.DataFrame({"name": [r"50% of $x_1 & \y"], "value": [1.23456e-7], "gap": [np.nan]})
    latex = to_latex(Table(data, {"name": "Name", "value": "$v$", "gap": "Gap"}))
    assert r"50\% of \$x\_1 \& \textbackslash{}y & $1.235\times 10^{-7}$ & -- \\" in latex
    assert r"\begin{tabular}{lrr}" + "\n" + r"\toprule" in latex


def test_csv_keeps_every_digit_and_defuses_formulas(tmp_path):
    write(pd.DataFrame({"text": ["=1+1", "h=0"], "value": [-1 / 3, 1e-300]}), [tmp_path / "t.csv"], "")
    assert (tmp_path / "t.csv").read_text() == "text,value\n'=1+1,-0.3333333333333333\nh=0,1e-300\n"


def test_users_text_stays_text_in_pages_and_figures():
    summary = {
        "kind": "function",
        "status": "no minimiser",
        "benign_ball": None,
        "minimiser": None,
        "notes": ["<script>"],
        "finding": "none",
        "checks": [],
        "prescription": {},
    }
    made = from_settings({"function": "<script>"}, provenance("", "<b>name", {"commit": ""}))
    for page in pages("<b>name", {"summary": summary}, [], [], made).values():
        assert page.count("&lt;script&gt;") == 2
        assert "<b>name" not in page
    figure = notice(r"costs $\nonsense$").figure
    figure.draw_without_rendering()
    assert figure.axes[0].texts[0].get_text() == r"costs \$\nonsense\$"


def test_the_configs_comments_agree_with_the_report_on_what_the_papers_state(defaults):
    path, commented = [], {}
    for line in (workflow_folder() / "config.yaml").read_text().splitlines():
        if match := re.match(r"( *)(\w+):(.*?)(?: # (\w+)|$)", line):
            path[len(match[1]) // 2 :] = [match[2]]
            if match[3].strip() not in ("", "{}"):
                commented[".".join(path)] = match[4]
    assert commented == {key: origin(STATED, key, value) for key, value in flattened(defaults.plain)}
    assert set(STATED) <= set(commented)
    assert origin(STATED, "students.epochs", 5) == "changed; the paper states 10000"
