"""Inside a ball that is not benign, the largest one around the same centre that is."""

from collections.abc import Callable

import numpy as np

from optscape.geometry.constants import Survey
from optscape.geometry.evidence import SHELLS, SHRINKAGE
from optscape.geometry.field import length
from optscape.geometry.flaws import Flaw, examine


def largest_benign_ball(whole: Survey, flaw: Flaw) -> Survey | None:
    """To within one shell, and examined like the whole. A quick search for a failure of aiming usually finds it."""
    if flaw.status == "degenerate" or np.isfinite(whole.region.level):
        return None
    ball = _bisect(whole, _innermost(whole, flaw), lambda _: None)
    if ball is None or (missed := examine(ball)) is None:
        return ball
    return _bisect(whole, _innermost(ball, missed), examine)


def _bisect(whole: Survey, failed: int, look: Callable[[Survey], Flaw | None]) -> Survey | None:
    """Step inwards from the `failed` shell in strides that double, until a ball passes, and then bisect."""
    evidence, minimisers = whole.evidence, whole.minimisers
    # In a smaller ball, rounding in f or in x would hide the flaws.
    smallest = max((1e4 * minimisers.noise / minimisers.stiffness) ** 0.5, 1e-9 * float(length(minimisers.centre)))
    deepest = min(int(np.log(smallest / whole.region.radius + 1e-300) / np.log(SHRINKAGE)), SHELLS - 1)
    best: Survey | None = None
    stride = 1
    while failed < deepest and (best is None or best.shell > failed + 1):
        trial = Survey(
            evidence, whole.start, min(failed + stride, deepest) if best is None else (failed + best.shell) // 2
        )
        if np.isnan(trial.scores).any() and not trial.refuted:
            return best
        flaw = None if trial.refuted or trial.try_to_refute() else look(trial)
        if flaw or trial.refuted:
            failed, stride = _innermost(trial, flaw), 2 * stride
        else:
            best = trial
        if best is not None and best.shell <= failed:
            best, stride = None, 1
    return best


def _innermost(survey: Survey, flaw: Flaw | None) -> int:
    """The innermost shell whose ball is known not to be benign, given that the survey's is not."""
    kink = int(survey.evidence.shell_of(flaw.point)) if flaw and flaw.status == "kink" else 0
    return max(survey.shell, survey.evidence.innermost_failure, kink)
