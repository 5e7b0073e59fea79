"""Problems on a line whose curvature is known: for the conclusion's advice, and as controls of measured curvature."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from optscape.checks.check import Check, Entry, fact
from optscape.geometry.curvature import curvature_profile
from optscape.methods.schedules import PowerSchedule
from optscape.objectives.examples import power
from optscape.papers.curvature.claims import ALLOWANCE, CURVATURES, has_curvature, one_at_every_scale
from optscape.theory.curvature import Omega, theorem2_omega
from optscape.theory.rates import CurvatureSchedule


def transfer_checks() -> Iterator[Entry]:
    """Each regulariser with λ = 1 and its h, beside a convex loss that adds no curvature at the minimiser.

    Each slope is that of the whole objective, as a function of the offset x from its minimiser.
    """

    def quartic_and_norm(x: float) -> float:
        return 4 * x**3 - 1 + math.copysign(1, x + 1)

    def g_alone(x: float) -> float:
        return 2 * (math.sinh(x) - x)

    # The paper gives no constants for ‖w‖. Any multiple of these steps has the same exponent of decay.
    norm = keeps_its_rate(quartic_and_norm, CurvatureSchedule(CURVATURES["norm"], 1.0, 12.0).steps)
    yield "curvature.transfer", f"‖w‖ with λ = 1, h = {CURVATURES['norm']:g}, beside the loss (w − 1)⁴ − w", norm
    timid = keeps_its_rate(lambda x: x, PowerSchedule(0.1, 1.0, 1.0))
    yield "curvature.transfer", "‖w‖²/2 with λ = 1, h = 1 and the steps 0.1/t of section 5, beside the loss 0", timid
    for name, slope, omega in (("G", g_alone, theorem2_omega(1.0, 1)), ("‖w‖²/2", lambda x: x, Omega(1.0, 1.0, 1.0))):
        check = keeps_its_rate(slope, CurvatureSchedule(omega.curvature, omega.beta, 1.0).steps)
        label = f"{name} with λ = 1, h = {omega.curvature:g} and Theorem 3's steps, beside the loss 0"
        for form in ("printed", "corrected"):
            yield f"curvature.transfer:{form}", label, check
    overrated = keeps_its_rate(g_alone, CurvatureSchedule(0.6, 1.0, 1.0).steps)
    yield "curvature.transfer:control", "G with λ = 1, h = 0.6, beside the loss 0", overrated


def keeps_its_rate(slope: Callable[[float], float], schedule: PowerSchedule, steps: int = 100_000) -> Check:
    """Whether descent from x = ½ shrinks x² like t^(−h/(2−h)) or faster, over the last decade of its steps.

    The steps fall like t^(−p) with p = 1/(2−h), so h/(2−h) = 2p − 1.
    """
    path = [0.5]
    for eta in schedule(np.arange(steps)).tolist():
        path.append(path[-1] - eta * slope(path[-1]))
    fitted, predicted = 2 * math.log10(abs(path[steps // 10] / path[-1])), 2 * schedule.exponent - 1
    detail = (
        f"from step {steps // 10:,} to {steps:,} the squared distance falls like t^(−{fitted:.3f}), "
        f"against the predicted t^(−{predicted:.3f})"
    )
    return fact(fitted >= predicted - ALLOWANCE, detail, fitted)


def controls() -> Iterator[Entry]:
    """The measurement and the rules that judge the mushroom records, on functions that must fail them."""
    gaps = np.logspace(-6, 0, 7)
    for name, claimed in CURVATURES.items():
        h = claimed - 2 * ALLOWANCE
        check = has_curvature(curvature_profile(power(2 / h), np.zeros(1), gaps), claimed)
        yield f"curvature.h.{name}:control", f"|w|^{2 / h:.3g}, whose curvature is {h:.2g}", check
    mixed = curvature_profile(lambda w: (w**2 / 100 + w**4).sum(), np.zeros(1), gaps)
    yield "curvature.h.scale:control", "w²/100 + w⁴, which passes from h = 1 to ½", one_at_every_scale(mixed)
