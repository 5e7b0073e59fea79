import pytest
from shipped import CLAIMS, PAPERS

from optscape import InputError
from optscape.checks.check import check_table, fact, not_applicable, unmet
from optscape.checks.ledger import ledger, tally, verdict
from optscape.settings.catalogue import Paper
from optscape.settings.validation import validate

H, V, N = "holds", "violated", "not_applicable"


@pytest.mark.parametrize(
    ("printed", "corrected", "rule", "expected"),
    [
        ([H, N], [], "problems", "reproduced"),
        ([H, V], [H, N], "problems", "corrected"),
        ([H, V], [H, V], "problems", "contradicted"),
        ([V], [], "problems", "contradicted"),
        ([N], [H], "problems", "undecided"),
        ([], [], "problems", "undecided"),
        ([H, H], [], "variants", "reproduced"),
        ([V, V], [], "variants", "contradicted"),
        ([H, V], [], "variants", "undecided"),
        ([V, N], [], "variants", "undecided"),
        ([N, N], [], "variants", "undecided"),
        ([], [], "variants", "undecided"),
        ([V, V], [H, H], "variants", "corrected"),
        ([V, H, N], [], "example", "reproduced"),
        ([V, V], [], "example", "undecided"),
    ],
)
def test_the_rules(printed, corrected, rule, expected):
    assert verdict(printed, corrected, rule) == expected


@pytest.mark.parametrize(("true", "expected"), [(True, "reproduced"), (False, "contradicted")])
def test_every_verdict_follows_its_checks(true, expected):
    checks = check_table((claim, "a problem", fact(true, "")) for claim in CLAIMS)
    verdicts = ledger([{"checks": checks}], PAPERS).set_index("id").verdict
    for name, claim in CLAIMS.items():
        assert verdicts[name] == ("undecided" if claim.example and not true else expected)


@pytest.mark.parametrize("rule", ["problems", "variants", "example"])
def test_a_test_that_passes_its_negative_control_confirms_nothing(rule):
    assert verdict([H], [], rule, [V, N]) == "reproduced"
    assert verdict([H], [], rule, [V, H]) == "undecided"


def test_only_the_papers_own_claims_are_tallied_and_ranked():
    claims = {
        "bound": {"claim": "a", "rank": "constant"},
        "corollary": {"claim": "b", "cause": "bound"},
        "ours": {"claim": "c", "role": "question"},
        "smooth": {"claim": "d", "role": "assumption"},
        "true": {"claim": "e", "rank": "misprint"},
    }
    checks = [(f"p.{name}", "x", fact(name == "true", "")) for name in claims]
    rows = ledger([check_table([*checks, ("p.true:control", "y", fact(False, ""))])], [_paper(claims)])
    assert tally(rows) == {"reproduced": 1, "corrected": 0, "contradicted": 1, "undecided": 0}
    assert list(rows.role) == ["claim", "consequence", "question", "assumption", "claim"]
    assert list(rows["rank"]) == ["wrong constant", "wrong result", "", "", ""]
    assert rows.cause[1] == "p.bound"
    assert "rejects 1 of 1 negative controls" in rows.measured[4]


def test_an_unknown_cause_is_an_error():
    with pytest.raises(InputError, match="nearest valid one is 'bound'"):
        _paper({"bound": {"claim": "a"}, "corollary": {"claim": "b", "cause": "bond"}})


def _paper(claims):
    return validate(Paper, {"title": "P", "id": "p", "claims": claims}, "claims.toml")


def test_a_check_of_an_unknown_claim_is_an_error():
    with pytest.raises(InputError, match="thm99"):
        ledger([{"checks": check_table([("nesterov.thm99", "", fact(True, ""))])}], PAPERS)


def test_a_mistyped_form_or_outcome_is_an_error():
    with pytest.raises(InputError, match="nearest valid one is 'corrected'"):
        check_table([("nesterov.thm14:corected", "", fact(True, ""))])
    with pytest.raises(InputError, match="must come from at_most"):
        check_table([("nesterov.thm14", "", True)])
    for mistake in ({"form": "Printed"}, {"outcome": "fails"}):
        with pytest.raises(InputError, match="must be one of"):
            ledger([check_table([("nesterov.thm14", "", fact(True, ""))]).assign(**mistake)], PAPERS)


@pytest.mark.parametrize(
    ("other", "expected"), [(unmet({"a": False}), "reproduced"), (not_applicable(""), "undecided")]
)
def test_a_variant_outside_the_hypotheses_has_no_say_but_a_tie_has(other, expected):
    paper = validate(Paper, {"title": "T", "claims": {"c": {"claim": "C", "variants": True}}}, "claims.toml")
    checks = check_table([("c", "one", fact(True, "")), ("c", "two", other)])
    assert ledger([checks], [paper]).verdict.item() == expected
