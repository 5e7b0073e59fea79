import pytest

from optscape.papers.nesterov.experiments.worst_case import compare
from optscape.papers.nesterov.settings.theory import WorstCase


@pytest.mark.thorough
def test_pepit_has_the_reference_values_between_our_runs_and_the_bound():
    ratios = compare(WorstCase(mu=0.01, steps=[5, 10]))["ratios"]
    assert ratios.worst_case.tolist() == pytest.approx([0.568, 0.331], abs=5e-4)
    assert ratios.bound.tolist() == pytest.approx([0.590, 0.349], abs=5e-4)
    assert (ratios.measured < ratios.searched).all()
    assert (ratios.searched < ratios.worst_case).all()
