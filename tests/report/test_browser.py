"""The pages as a reader meets them, in Chromium."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from report.browser import CHROMIUM, Browser
from report.two_papers import CHECKS, MARKUP, PAPERS, WIDE, write_report

import optscape

pytestmark = [pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed"), pytest.mark.xdist_group("browser")]
with_and_without_script = pytest.mark.parametrize("script", [True, False], ids=["script", "no script"])
OPEN_ALL = "all('details').forEach(fold => fold.open = true)"
COLOURS = """
const rgb = (colour) => colour.match(/[\\d.]+/g).map(Number);
const ground = (each) => rgb(getComputedStyle(each).backgroundColor)[3] === 0
  ? ground(each.parentElement) : rgb(getComputedStyle(each).backgroundColor);
const has_text = (each) => [...each.childNodes].some(node => node.nodeType === 3 && node.data.trim());
all('body *').filter(each => each.checkVisibility() && (has_text(each) || each.matches('path')))
  .map(each => [rgb(getComputedStyle(each)[each.matches('path') ? 'fill' : 'color']), ground(each)])
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write_report(tmp_path_factory.mktemp("report"))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    features, folder = np.random.default_rng(0).normal(size=(40, 3)), tmp_path_factory.mktemp("study")
    optscape.save_study(optscape.sweep((features, np.sign(features[:, 0])), epochs=4, seeds=3), folder)
    return folder / "report.html"


@pytest.fixture(params=["report", "study"])
def page(request):
    return request.getfixturevalue(request.param)


def on_screen(browser, selector):
    """The text of the matches that begin below the menu and within the window."""
    return browser.ask(
        f"all({selector!r}).filter(each => each.checkVisibility()).filter(each => "
        "(top => top >= all('nav')[0].offsetHeight && top < innerHeight - 20)(each.getBoundingClientRect().top))"
        ".map(each => each.innerText ?? '')"
    )


def claims_shown(browser):
    return [name.removeprefix("claim-") for name in browser.visible(".claim")]


def test_the_first_screen_has_the_gravest_findings_a_picture_and_what_stands(browser, report):
    browser.open(report)
    assert on_screen(browser, ".where a")[:3] == [
        "Second paper, Lemma 4",
        "Second paper, Remark 9",
        "First paper, Theorem 2",
    ]
    assert len(on_screen(browser, ".canvas img")) == 1
    assert "holds in Theorem 1 and Lemma 4" in on_screen(browser, ".standing")[0]
    assert browser.ask("document.documentElement.scrollHeight") < 3000


def test_a_study_opens_with_its_answer_even_on_a_phone(browser, study):
    browser.open(study, 375, 667)
    assert "SGD with step sizes η = " in on_screen(browser, ".answer p")[0]


def test_a_page_asks_for_nothing_else_and_its_links_lead_somewhere(browser, page):
    browser.open(page).ask(OPEN_ALL)
    browser.settle()
    asked = [event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")]
    assert [url for url in asked if not url.startswith("data:")] == [page.as_uri()]
    assert browser.seen("Runtime.exceptionThrown") == []
    ids, links = browser.ask("[all('[id]').map(each => each.id), all('a:not([download])').map(each => each.hash)]")
    assert len(set(ids)) == len(ids)
    assert {link[1:] for link in links} <= set(ids)
    assert browser.ask("all('img').every(image => image.naturalWidth > 0)")
    assert browser.ask("all('table').every(table => table.tHead.rows[0].cells.length === table.rows[1].cells.length)")


@with_and_without_script
def test_claims_are_filtered_by_verdict_and_paper(browser, report, script):
    browser.open(report, script=script)
    assert claims_shown(browser) == []
    browser.click("#verdict-contradicted")
    assert claims_shown(browser) == ["first.typo", "second.aside", "second.grave"]
    browser.click("#paper-0")
    assert claims_shown(browser) == ["first.typo"]
    browser.click("#verdict-corrected")
    assert claims_shown(browser) == ["first.constant", "first.follows"]
    browser.click("#verdict-apart")
    assert claims_shown(browser) == ["first.asked"]
    browser.click("#paper-all")
    assert claims_shown(browser) == ["second.taken", "first.asked"]
    assert bool(browser.visible("#search")) == script


def test_claims_are_filtered_by_text(browser, report):
    browser.open(report).click("#search")
    for typed, found in [
        ("LEMMA 4", ["first.rate", "second.grave", "second.open%2050%25%20%231"]),
        (" grave second", ["second.grave"]),
        ("!", []),
    ]:
        browser.send("Input.insertText", text=typed)
        assert claims_shown(browser) == found
    assert browser.visible("#shown", "value") == ["None of 31 shown"]


@with_and_without_script
def test_a_reader_moves_between_a_claim_and_its_figure_whatever_the_filter(browser, report, script):
    browser.open(report, script=script).click("#verdict-corrected")
    browser.click(".where a")
    assert "The second paper says grave." in on_screen(browser, ".claim:target > summary")[0]
    browser.click(".claim:target dd a")
    assert on_screen(browser, ".card:target h3") == ["Noise"]
    assert len(on_screen(browser, ".card:target .canvas img")) == 1
    browser.click(".card:target .shown a")
    assert "Its test rejects 1 of 1 negative controls" in on_screen(browser, ".claim:target dl")[0]
    browser.open(report, script=script, fragment="#claim-second.open%2050%25%20%231")
    assert "a tie" in on_screen(browser, ".claim:target dl")[0]


def test_downloads_are_the_files_themselves_under_distinct_names_and_need_no_script(browser, report, tmp_path):
    browser.open(report, script=False).send("Page.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    names = browser.ask("all('[download]').map(each => each.download)")
    assert len(set(names)) == len(names) == 4 * 4 + 2 + 2
    files = {f"rate.{kind}": f"rate.{kind}" for kind in ("pdf", "svg", "png")}
    for name, source in (files | {"rate.data.csv": "data/rate.csv", "rate.table.csv": "tables/rate.csv"}).items():
        browser.events = []
        browser.click(f"[download='{name}']")
        browser.wait("Page.downloadProgress", lambda event: event["state"] == "completed")
        assert (tmp_path / name).read_bytes() == (report.parent / source).read_bytes()


def test_on_a_phone_nothing_sticks_out_no_number_breaks_and_figures_keep_their_size(browser, page):
    browser.open(page, 375, 667).ask(OPEN_ALL)
    assert browser.ask("document.documentElement.scrollWidth") <= 375
    assert min(browser.visible(".canvas img", "width")) >= 6.75 * 96
    lines = browser.ask(
        "const walker = document.createTreeWalker(all('main')[0], NodeFilter.SHOW_TEXT), lines = [];"
        r"while (walker.nextNode()) for (const found of walker.currentNode.data.matchAll(/-?[\d.]+e-\d+/g)) {"
        "const range = new Range(); range.setStart(walker.currentNode, found.index);"
        "range.setEnd(walker.currentNode, found.index + found[0].length); lines.push(range.getClientRects().length) }"
        "lines"
    )
    assert (len(lines) > 20, max(lines)) == (True, 1)


def luminance(colours):
    """As WCAG 2 defines it."""
    shares = np.asarray(colours) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("dark", [False, True], ids=["light", "dark"])
def test_all_text_and_formulas_have_contrast(browser, page, dark):
    browser.open(page, dark=dark, script=False).ask(OPEN_ALL)
    text, ground = luminance(browser.ask(COLOURS)).T + 0.05
    assert np.maximum(text / ground, ground / text).min() >= 4.5
    assert set(text > ground) == {dark}


def test_the_theme_can_be_switched(browser, report):
    browser.open(report, dark=True).click("#theme")
    text, ground = luminance(browser.ask(COLOURS)).T
    assert (text < ground).all()


@with_and_without_script
def test_the_keyboard_filters_and_opens_a_claim_and_reaches_the_downloads(browser, report, script):
    def tab_to(selector):
        for _ in range(80):
            browser.press("Tab")
            assert browser.ask("getComputedStyle(document.activeElement).outlineStyle") == "solid"
            if browser.ask(f"document.activeElement.matches({selector!r})"):
                return
        pytest.fail(f"the keyboard does not reach {selector}")

    browser.open(report, script=script)
    tab_to("#verdict-all")
    browser.press("ArrowRight")
    browser.press("ArrowRight")
    tab_to(".claim > summary")
    browser.press("Enter")
    assert browser.visible(".claim[open]") == ["claim-first.constant"]
    tab_to("[download='rate.pdf']")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_print_has_all_that_is_folded_filtered_or_wide(browser, report):
    browser.open(report, dark=True, script=False).click("#verdict-corrected")
    printed = subprocess.run(["pdftotext", "-raw", "-", "-"], input=browser.pdf(), capture_output=True, check=True)
    text = re.sub(r"\s+", "", printed.stdout.decode())
    wanted = [*WIDE.columns, *(f"{value:.5g}" for value in WIDE.iloc[0]), *CHECKS.problem, MARKUP, "c0ffee" * 6]
    wanted += [claim.claim for paper in PAPERS for claim in paper.claims.values()]
    wanted += ["changed; the paper states 400", "Undecided if it applies nowhere.", "seeds: 7", "optscape build"]
    assert [words for words in wanted if words.replace(" ", "") not in text] == []
    browser.send(
        "Emulation.setEmulatedMedia", media="print", features=[{"name": "prefers-color-scheme", "value": "dark"}]
    )
    text, ground = luminance(browser.ask(COLOURS)).T
    assert (text < ground).all()
