"""Negative controls for the checks that live beside their experiments."""

import pandas as pd
import pytest

from optscape import PowerSchedule
from optscape.papers.nesterov.experiments import additive_noise
from optscape.papers.nesterov.experiments.acceleration import square_root_law


@pytest.mark.parametrize(("exponent", "outcome"), [(0.5, "holds"), (0.7, "violated")])
def test_the_square_root_law(exponent, outcome):
    table = pd.DataFrame([{"gd": k, "nesterov": k**exponent} for k in (10.0, 1000.0)], [10.0, 1000.0])
    assert [square_root_law(table, tolerance).outcome for tolerance in (1e-10, 0.5)] == [outcome, "not_applicable"]


def test_the_remark_after_theorem14_has_the_reference_blow_up():
    printed = additive_noise.starts_smaller(PowerSchedule(1.0, 1.0, 10.0), 1.0, 100.0)
    assert (printed.outcome, printed.measured) == ("violated", pytest.approx(4e62, rel=0.1))
    shifted = [additive_noise.starts_smaller(PowerSchedule(1.0, 2.0, shift), 1.0, 100.0) for shift in (11.1, 10.9)]
    assert [check.outcome for check in shifted] == ["holds", "violated"]
