import re
from pkgutil import resolve_name

import pytest

import optscape
from optscape.claims.ledger import catalogue
from optscape.pipeline.layout import workflow_folder

ROOT = workflow_folder()
PAGES = [ROOT / "README.md", ROOT / "figures/README.md", *sorted(ROOT.glob("docs/*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def python_blocks(name):
    return re.findall(r"```python\n(.*?)```", page(name), re.DOTALL)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_lead_to_files(path):
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", path.read_text())
    assert [link for link in links if not (path.parent / link).exists()] == []


def test_the_map_names_real_functions_and_tests():
    functions = re.findall(r"`([\w.]+:\w+)`", page("results.md"))
    assert len(functions) > 40
    assert all(callable(resolve_name(f"optscape.{name}")) for name in functions)
    assert all((ROOT / "tests" / name).exists() for name in re.findall(r"`(\w+/test_\w+\.py)`", page("results.md")))


def test_the_errata_are_the_catalogues_corrections():
    listed = set(re.findall(r"^\| `([\w.]+)`", page("errata.md"), re.MULTILINE))
    assert listed == {name for name, claim in catalogue().items() if "correction" in claim}


def test_the_library_page_lists_every_public_name_and_runs(capsys):
    assert [name for name in optscape.__all__ if f"`{name}`" not in page("library.md")] == []
    exec("\n".join(python_blocks("library.md")), {})
    assert "holds" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("ripple", "status"), [("0.03", "benign"), ("0.05", "PL only"), ("0.3", "several local minima")]
)
def test_the_tutorials_function_behaves_as_told(ripple, status):
    names = {}
    exec(python_blocks("tutorial.md")[0].replace("0.03", ripple), names)
    assert optscape.diagnose(names["f"], [2.0, 1.0], radius=10).status == status
