import pytest
from shipped import CLAIMS, PAPERS

from optscape import InputError
from optscape.checks.check import check_table, fact
from optscape.checks.ledger import ledger, verdict

H, V, N = "holds", "violated", "not_applicable"


@pytest.mark.parametrize(
    ("printed", "corrected", "by_variants", "expected"),
    [
        ([H, N], [], False, "reproduced"),
        ([H, V], [H, N], False, "corrected"),
        ([H, V], [H, V], False, "contradicted"),
        ([V], [], False, "contradicted"),
        ([N], [H], False, "undecided"),
        ([], [], False, "undecided"),
        ([H, H], [], True, "reproduced"),
        ([V, V], [], True, "contradicted"),
        ([H, V], [], True, "undecided"),
        ([V, N], [], True, "undecided"),
        ([N, N], [], True, "undecided"),
        ([], [], True, "undecided"),
    ],
)
def test_the_rules(printed, corrected, by_variants, expected):
    assert verdict(printed, corrected, by_variants) == expected


@pytest.mark.parametrize(("true", "expected"), [(True, "reproduced"), (False, "contradicted")])
def test_every_verdict_follows_its_checks(true, expected):
    checks = check_table((claim, "a problem", fact(true, "")) for claim in CLAIMS)
    assert set(ledger([{"checks": checks}], PAPERS).verdict) == {expected}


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
