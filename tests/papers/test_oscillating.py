import pytest

from optscape.papers.nesterov.lemmas.oscillating import largest_amplitude, oscillating_constants, thresholds


@pytest.mark.parametrize(
    ("frequency", "epsilon", "expected"),
    [
        (2, 0.2, (2.843908891, 0.1753788749, 0.2546440075, 0.3314657818)),
        (2, 0.05, (1.460977223, 0.7938447187, 0.7513268593, 0.8033229045)),
        (6, 0.075, (6.493462023, 0.09688040659, 0.2750796469, 0.2989000664)),
        (6, 0.085, (7.225923626, -0.0235355392, 0.2149819077, 0.2361606570)),
    ],
)
def test_constants_have_the_reference_values(frequency, epsilon, expected):
    constants = oscillating_constants(epsilon, frequency)
    assert (constants.smoothness, constants.aiming, constants.pl, constants.pl_sharp) == pytest.approx(
        expected, abs=1e-9
    )


def test_the_caption_of_figure_one_fits_just_the_reference_range_of_frequencies():
    caption = ["many local minimisers", "PL, not strongly aiming", "strongly aiming, not convex"]
    fits = {
        r: [oscillating_constants(e, r).geometry for e in (0.2, 0.1, 0.05)] == caption
        for r in (2, 4.97, 4.98, 9.94, 9.95)
    }
    assert fits == {2: False, 4.97: False, 4.98: True, 9.94: True, 9.95: False}
    assert thresholds(6)["aiming"] == pytest.approx(0.08305, abs=1e-5)
    assert largest_amplitude(6) == pytest.approx(0.03325, abs=1e-5)
