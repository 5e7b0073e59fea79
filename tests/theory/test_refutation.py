import jax.numpy as jnp
import numpy as np
import optax
import pytest

import optscape
from optscape import GradientDescent, InputError, Objective, families, refute, refute_all

DESCENT, CONVEX_NESTEROV = GradientDescent(1.0), optscape.Nesterov.from_momentum(1.0, lambda n: n / (n + 3))
# Drori and Teboulle (2014), and Taylor, Hendrickx and Glineur (2017), as shares of L·dist².
EXACT = {DESCENT: lambda n: 1 / (4 * n + 2), CONVEX_NESTEROV: lambda n: 2 / (n * n + 5 * n + 6)}


def parabola(shift=0.0, height=0.0):
    def member(numbers):
        curvature, start = numbers
        function = lambda x: height + curvature * jnp.sum((x - shift) ** 2) / 2  # noqa: E731
        return Objective(function, height, lambda x: jnp.full_like(x, shift)), [shift + start]

    return families.Family(member, [(0.5, 1.0), (0.1, 2.0)])


@pytest.mark.parametrize("method", EXACT, ids=["descent", "nesterov"])
@pytest.mark.parametrize(("steps", "dimensions"), [(10, 1), pytest.param(100, 2, marks=pytest.mark.thorough)])
def test_it_reaches_the_exact_worst_case_and_refutes_a_bound_just_below(method, steps, dimensions):
    def bound(share):
        return lambda run: (run.gaps[-1], share * EXACT[method](steps) * run.distances[0] ** 2)

    family = families.smooth_convex(1.0, dimensions=dimensions)
    exact, shrunk = refute_all({"exact": bound(1), "shrunk": bound(0.98)}, method, family, steps).values()
    assert (exact.outcome, shrunk.outcome) == ("holds", "violated")
    assert 0.99 < exact.ratio <= 1
    again = optscape.run(exact.objective, method, exact.start, steps).values[-1]
    assert again / (exact.start @ exact.start) == pytest.approx(exact.ratio * EXACT[method](steps), rel=1e-9)


def test_it_comes_near_pepits_worst_case_and_never_above():
    from PEPit.examples.unconstrained_convex_minimization import wc_gradient_descent

    upper = wc_gradient_descent(L=1.0, gamma=1.8, n=4, solver="CLARABEL", verbose=-1)[0]
    found = refute(
        lambda run: (run.gaps[-1], run.distances[0] ** 2),
        GradientDescent(1.8),
        families.smooth_convex(1.0, dimensions=1),
        4,
    )
    assert 0.99 * upper < found.ratio < upper * (1 + 1e-6)


def test_heavy_ball_with_polyaks_settings_does_not_converge():
    """Lessard, Recht and Packard (2016). On quadratics its distance falls like n·(2/3)ⁿ."""
    method, family = optax.sgd(1 / 9, momentum=4 / 9), families.strongly_convex(1.0, 25.0, dimensions=1)
    found = refute(lambda run: (run.distances[-1], run.distances[0] / 100), method, family, 100)
    assert found.outcome == "violated"
    far_later = optscape.run(found.objective, method, found.start, 3000).values
    assert far_later[-10:].max() > far_later[0] / 1000


def test_a_late_violation_on_few_problems_is_not_hidden_by_tight_early_entries():
    bound = np.where(np.arange(31) < 30, 1.0, 0.98 / (4 * 30 + 2)) * np.where(np.arange(31) == 0, 0.5, 1.0)
    family = families.smooth_convex(1.0, dimensions=1)
    found = refute(lambda run: (run.gaps, bound * run.distances[0] ** 2), DESCENT, family, 30)
    assert (found.outcome, found.entry) == ("violated", 30)
    assert found.ratios[0] == pytest.approx(1)


def test_rounding_at_a_shifted_minimum_refutes_nothing_but_a_real_excess_does():
    def contraction(factor):
        return lambda run: (run.gaps[1:], factor * run.gaps[:-1])

    claims = {"true": contraction(0.25), "false": contraction(0.2499), "far": lambda run: (run.distances[-1], 1e-17)}
    found = refute_all(claims, DESCENT, parabola(shift=1e3 / 7, height=1e4 / 3), 80)
    assert [each.outcome for each in found.values()] == ["holds", "violated", "holds"]
    assert found["true"].ratio == pytest.approx(1, abs=1e-6)


def test_a_run_that_overflows_violates_its_bound():
    found = refute(lambda run: (run.gaps[-1], run.gaps[0]), GradientDescent(1e6), parabola(), 200, effort=0.1)
    assert (found.outcome, found.ratio) == ("violated", np.inf)


def test_a_claim_sees_the_run_that_the_library_makes_in_numpy_and_in_jax():
    method, seen = optax.contrib.schedule_free_sgd(0.3), []

    def in_numpy(run):
        seen.append(run)
        return np.sqrt(run.gaps[-1]), run.distances[0]

    def in_jax(run):
        return jnp.sqrt(run.gap_at(run.points[-1])), jnp.abs(run.points[0] - run.nearest_to(run.points[0]))

    looped, traced = (refute(claim, method, parabola(shift=2.0), 5, effort=0.05) for claim in (in_numpy, in_jax))
    assert looped.ratio == pytest.approx(traced.ratio, rel=1e-9)
    run = next(
        run for run in seen if isinstance(run.numbers, np.ndarray) and np.array_equal(run.numbers, looped.numbers)
    )
    path = optscape.run(looped.objective, method, looped.start, 5)
    assert run.gaps == pytest.approx(path.values)
    assert run.gradients[:, 0] == pytest.approx(looped.numbers[0] * (run.points[:, 0] - 2))


@pytest.mark.parametrize(
    ("claim", "family", "message"),
    [
        (lambda run: run.gaps[-1] < 1, parabola(), "must return a pair"),
        (lambda run: (run.gaps, run.gaps[1:]), parabola(), r"shapes \(3,\) and \(2,\)"),
        (lambda run: (run.gap, 1), parabola(), "AttributeError at test_refutation.py"),
        (lambda run: (run.gaps[3], 1), parabola(), "past the run's end"),
        (lambda run: (run.gaps[np.arange(4)], 1), parabola(), "past the run's end"),
        (lambda run: (run.gap_at(run.points[0]), jnp.cumsum(run.gaps)[3]), parabola(), "past the run's end"),
        (lambda run: (0, 0), parabola(), "says nothing"),
        (lambda run: (0, 1), families.smooth_convex, "must be one such as"),
        (lambda run: (0, 1), families.Family(lambda numbers: (jnp.sum, numbers), [(0, 1)]), "must return an Objective"),
        (lambda run: (0, 1), families.Family(lambda numbers: float(numbers[0]), [(0, 1)]), "with jax.numpy"),
    ],
)
def test_a_mistake_is_named(claim, family, message):
    with pytest.raises(InputError, match=message):
        refute(claim, DESCENT, family, 2, effort=0.01)
