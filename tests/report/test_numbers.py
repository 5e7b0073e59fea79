import numpy as np
import pandas as pd
import pytest
from scipy import stats

from optscape import InputError
from optscape.checks import lower_on_average
from optscape.intervals import mean_table
from optscape.report.numbers import macros


@pytest.fixture
def claims(tmp_path):
    (tmp_path / "claims.csv").write_text(
        "id,verdict,role\n1.10,reproduced,claim\nthm_2,undecided,claim\nours,undecided,question\n"
    )
    return tmp_path / "claims.csv"


def test_names_become_letters_and_values_become_latex(claims):
    text = macros([{"l2_gap": 1.2345e-7, "runs": 12345678, "share": "50% & more", "won": True}], claims)
    for line in (
        r"\newcommand{\lTwoGap}{\ensuremath{{1.23\times 10^{-7}}}}",
        r"\newcommand{\runs}{\ensuremath{12345678}}",
        r"\newcommand{\share}{50\% \& more}",
        r"\newcommand{\won}{yes}",
        r"\newcommand{\claimsUndecided}{\ensuremath{1}}",
        r"\detokenize{1.10}\endcsname{reproduced}",
    ):
        assert line in text


@pytest.mark.parametrize(
    ("numbers", "message"),
    [
        ([{"a_b": 1}, {"aB": 2}], "both be the macro"),
        ([{"μ": 1}], "Latin letters"),
        ([{"kappa": 1}], "of its own"),
        ([{"a": np.nan}], "must be a number"),
    ],
)
def test_a_number_that_would_be_lost_or_misprinted_is_refused(claims, numbers, message):
    with pytest.raises(InputError, match=message):
        macros(numbers, claims)


def test_means_by_group_have_scipys_intervals():
    rng = np.random.default_rng(0)
    runs = pd.DataFrame(
        {"method": rng.choice(["b", "a"], 60), "step": rng.integers(3, size=60), "f": rng.normal(size=60)}
    )
    table = mean_table(runs, "f", ["method", "step"])
    assert len(table) == 6
    for row in table.itertuples():
        values = runs.f[(runs.method == row.method) & (runs.step == row.step)]
        assert (row.low, row.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize("seed", range(20))
def test_lower_on_average_is_the_paired_t_test(seed):
    rng = np.random.default_rng(seed)
    second = 100 * rng.normal(size=8)
    first = second + rng.normal(rng.normal(), size=8)
    test = stats.ttest_rel(first, second)
    expected = "not_applicable" if test.pvalue > 0.05 else "holds" if test.statistic < 0 else "violated"
    assert lower_on_average("f", first, second).outcome == expected


def test_a_run_that_diverged_is_never_the_lower():
    outcomes = [lower_on_average("f", *pair).outcome for pair in ([[0, np.nan], [1, 1]], [[1, 1], [0, np.inf]])]
    assert outcomes == ["violated", "holds"]
