"""What the report says, and in which order."""

import gzip
import html
import random
import re

import pandas as pd
import pytest
from report.two_papers import FAILS, HOLDS, MARKUP, write_report

from optscape.checks import check_table
from optscape.checks.ledger import RANKS, ledger, tally
from optscape.paper.project import _attributed
from optscape.report.exhibits import download, frame
from optscape.report.findings import counts, findings, read_entries, standings
from optscape.settings.catalogue import Caption, Paper


def words(page):
    page = page.replace("</p>", " ")
    return " ".join(html.unescape(re.sub(r"<(style|script).*?</\1>|<[^>]*>", "", page, flags=re.DOTALL)).split())


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return write_report(tmp_path_factory.mktemp("report")).read_text(encoding="utf-8")


def test_it_opens_with_the_tally_of_the_papers_own_claims_and_ranks_the_failures(page):
    said = words(page)
    assert "Of 29 claims, 24 hold as printed, 1 holds only once corrected, 3 fail and 1 is undecided." in said
    assert "The checks found 2 wrong results, 1 wrong constant and 1 misprint." in said
    order = ["This does not hold: “The second paper says grave.”", "says aside", "half as large", "has a typo"]
    assert sorted(order, key=said.index) == order
    assert "The rate stands. It fails in its one check. It also affects First paper, Corollary 3." in said
    assert said.index("Our own questions") < said.index("Our guess was wrong.")
    assert "Assumptions that are not met 1, not in the tally not met Second paper, Assumption 1" in said


def test_an_authors_sentences_are_shown_only_if_the_claim_fails(page):
    assert ("Never shown" in page, "Nor this" in page) == (False, False)


def test_text_stays_text_and_a_formula_that_cannot_be_drawn_is_shown_as_written(page):
    assert (MARKUP in page, MARKUP in words(page)) == (False, True)
    assert r"<code>\notInMatplotlib{n}</code>" in page
    assert r'aria-label="\frac{1}{2n}"' in page


def test_the_same_results_give_the_same_bytes(page, tmp_path):
    assert write_report(tmp_path).read_text(encoding="utf-8") == page


@pytest.mark.parametrize(
    ("claims", "checks", "expected"),
    [
        ({}, [], "How to make this page again"),
        ({"a": {"claim": "It converges."}}, [], "The checks cannot decide this: “It converges.” Nothing checks it."),
        ({"a": {"claim": "It converges."}}, [("a", "p", HOLDS)], "No check refuted a claim."),
        ({"a": {"claim": "Does it?", "role": "question"}}, [("a", "p", FAILS)], "fails a Does it?"),
    ],
)
def test_a_paper_needs_no_claims_figures_or_sentences(tmp_path, claims, checks, expected):
    report = write_report(tmp_path, [Paper(title="Mine", claims=claims)], check_table(checks), figures=())
    assert expected in words(report.read_text(encoding="utf-8"))


@pytest.mark.parametrize("seed", range(5))
def test_on_random_ledgers_the_counts_are_the_tallys_and_no_failure_is_lost(seed):
    rng, roles = random.Random(seed), ["claim", "claim", "question", "assumption"]
    claims = {f"c{n}": {"role": rng.choice(roles)} if n < 8 else {"cause": f"c{rng.randrange(8)}"} for n in range(14)}
    claims = {name: keys | {"claim": name, "rank": rng.choice(list(RANKS))} for name, keys in claims.items()}
    papers = [Paper(title="Mine", claims=claims)]
    checks = check_table([(name, "p", rng.choice([HOLDS, FAILS])) for name in claims])
    table = ledger([checks], papers)
    entries = read_entries(papers, table, checks)
    assert counts([entry for each in standings(papers, entries) for entry in each.claims]) == tally(table)
    found = findings(list(entries.values()))
    assert [each.claim.rank for each in found] == sorted((each.claim.rank for each in found), key=list(RANKS).index)
    failed = set(checks.claim[checks.outcome == "violated"])
    own = {name for name in failed if claims[name].get("role", "claim") == "claim"}
    assert {each.id for each in found} == {name for name in own if claims[name].get("cause") not in failed}


def test_a_central_failure_comes_first_unless_it_is_a_misprint():
    claims = {
        "slip": {"claim": "a", "rank": "misprint", "central": True},
        "aside": {"claim": "b", "rank": "result"},
        "main": {"claim": "c", "rank": "constant", "central": True},
    }
    papers, checks = [Paper(title="Mine", claims=claims)], check_table([(name, "p", FAILS) for name in claims])
    entries = read_entries(papers, ledger([checks], papers), checks)
    assert [entry.id for entry in findings(list(entries.values()))] == ["main", "aside", "slip"]


def test_a_place_stands_only_if_nothing_in_it_is_in_doubt():
    places = {"a": "Theorem 1", "b": "Theorem 1, second part", "c": "Section 3", "d": "Theorem 12"}
    places |= {"e": "Lemma 4", "f": "Lemmas 2 and 4"}
    papers = [Paper(title="Mine", claims={name: {"claim": name, "place": place} for name, place in places.items()})]
    checks = check_table([(name, "p", FAILS if name in "bf" else HOLDS) for name in places])
    (standing,) = standings(papers, read_entries(papers, ledger([checks], papers), checks))
    assert standing.intact == "All that was checked holds in Theorem 12 and Section 3."


def test_large_data_are_compressed_and_defused_text_is_shown_plain(tmp_path):
    pd.DataFrame({"x": range(50_000)}).to_csv(large := tmp_path / "large.csv")
    file = download(large, "Data", "large.data")
    assert (file.name, gzip.decompress(file.content)) == ("large.data.csv.gz", large.read_bytes())
    assert frame(b"a\n'-1 is low\n'tis\n").a.tolist() == ["-1 is low", "'tis"]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Hessians (Lemma 4)", "Hessians (First paper, Lemma 4)"),
        ("Lemma 4 for f(x)", "First paper: Lemma 4 for f(x)"),
        ("Steps (first paper, Figure 1)", "Steps (first paper, Figure 1)"),
        ("Hessians", "Hessians"),
    ],
)
def test_a_figures_title_says_whose_place_it_names(title, expected):
    assert _attributed(Caption(title=title), "First paper").title == expected
