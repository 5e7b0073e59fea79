"""Search, prescribe and run, until the runs no longer contradict the constants; then say what was found."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

from optscape.arrays import Floats
from optscape.geometry.benign_ball import largest_benign_ball
from optscape.geometry.constants import Survey
from optscape.geometry.field import length
from optscape.geometry.flaws import Flaw, classify, trouble_outside
from optscape.methods.optimisers import Optimiser
from optscape.notation import point_text, sentence
from optscape.objectives.flat import Layout
from optscape.studies.function.prescription import Prescriber
from optscape.studies.function.result import SIDES, Diagnosis
from optscape.studies.function.settings import Trial
from optscape.studies.function.trials import Trials, run_trials

MOST_REVISIONS = 12
NOTHING_FOUND = "no search and no run found a point of the region at which strong aiming fails"


@dataclass(frozen=True)
class Judge:
    """`scale` is the distance over which the minimisers' shape was judged."""

    settings: Trial
    optimiser: Optimiser | None
    layout: Layout
    scale: float

    def conclude(self, whole: Survey, flaw: Flaw | None) -> Diagnosis:
        """From a survey that has been examined, and the flaw that this found."""
        ball: Survey | None = None
        for _ in range(MOST_REVISIONS):
            if flaw and (ball is None or classify(ball)):
                ball = largest_benign_ball(whole, flaw)
                flaw = _revised(whole, flaw)
            cases = [(whole, flaw), *([(ball, None)] if flaw and ball else [])]
            advised = [survey for survey, its_flaw in cases if _gets_advice(its_flaw)]
            before = [_prescribed_from(survey) for survey in advised]
            prescribers = [self._prescriber(*case) for case in cases]
            trials = [self._run(case[0], prescriber) for case, prescriber in zip(cases, prescribers, strict=True)]
            if settled := all(map(_unchanged, before, map(_prescribed_from, advised))):
                break
            flaw = _revised(whole, flaw)
        found, *inner = map(self._report, *zip(*cases, strict=True), prescribers, trials)
        if not settled:
            found.notes.append(
                f"After {MOST_REVISIONS} revisions, the last runs still met worse constants than theirs."
            )
        if flaw and not inner and "level" not in found.region:
            found.notes.append("No smaller ball around the minimiser was found benign.")
        if found.status == "kink" and not inner:
            found = self._polished(found, whole)
        return replace(found, benign_ball=inner[0]) if inner else found

    def _prescriber(self, survey: Survey, flaw: Flaw | None) -> Prescriber | None:
        if not _gets_advice(flaw):
            return None
        return Prescriber.of(survey, flaw is None, _start_of_runs(survey), self.settings.multiplicative)

    def _run(self, survey: Survey, prescriber: Prescriber | None) -> Trials:
        return run_trials(survey, prescriber, _start_of_runs(survey), self.settings, self.optimiser, self.layout)

    def _report(self, survey: Survey, flaw: Flaw | None, prescriber: Prescriber | None, trials: Trials) -> Diagnosis:
        minimisers, unflatten = survey.minimisers, self.layout.unflatten
        witnesses = survey.witnesses | {"smoothness": survey.steepest_bend}
        constants: dict[str, Any] = {name: witnesses[name].score for name in SIDES} | {"smoothness": survey.smoothness}
        points = {name: witnesses[name].point for name in SIDES} | ({flaw.status: flaw.point} if flaw else {})
        finding = f"the search found that {flaw.description}, at {point_text(flaw.point)}" if flaw else NOTHING_FOUND
        found = Diagnosis(
            flaw.status if flaw else "benign",
            finding,
            [sentence(finding)] if flaw else [],
            minimisers.value,
            unflatten(minimisers.centre),
            minimisers.shape,
            len(minimisers.tangents),
            survey.region.extent,
            survey.region.distance_from(survey.start),
            **constants,
            witnesses={name: unflatten(point) for name, point in points.items()},
            samples=survey.samples.assign(largest_eigenvalue=-survey.samples.sharpness).drop(columns="sharpness"),
            theorems=prescriber.theorems() if prescriber else {},
            trials=trials,
        )
        if survey.lost and found.status != "kink":
            found.notes.append(
                f"Aiming leaves out {survey.lost} of {len(survey.points)} points, whose projection failed."
            )
        if not flaw and not survey.shell and (outside := trouble_outside(survey.region, self.scale)) is not None:
            found.notes.append(f"This holds in the region only: outside it, aiming fails at {point_text(outside)}.")
        return replace(found, **_overrides(found, survey))

    def _polished(self, found: Diagnosis, survey: Survey) -> Diagnosis:
        """On a kink, a search without derivatives may still lower the minimum."""
        options, centre = {"xtol": 1e-10, "maxfev": 5000}, survey.minimisers.centre
        polished = scipy.optimize.minimize(lambda x: survey.field.at(x)[0], centre, method="Powell", options=options)
        if polished.fun < found.minimum:
            found = replace(found, minimum=float(polished.fun), minimiser=self.layout.unflatten(polished.x))
        found.notes.append("Descent can stall on a kink, so the minimum may be too high, and no constant is estimated.")
        return replace(found, minimisers="unknown", dimension=0)


def _gets_advice(flaw: Flaw | None) -> bool:
    return flaw is None or flaw.status == "PL only"


def _revised(survey: Survey, flaw: Flaw | None) -> Flaw | None:
    """New points can take advice away, but cannot mend a flaw."""
    return classify(survey) if _gets_advice(flaw) else flaw


def _prescribed_from(survey: Survey) -> Floats:
    return np.array([survey.smoothness, *(survey.witnesses[name].score for name in ("convexity", "aiming", "pl"))])


def _unchanged(before: Floats, after: Floats) -> bool:
    """Up to the rounding of an eigenvalue, which is relative to the largest one."""
    rounding = 1e-14 * before[0] * np.array([0, 1, 0, 0])
    return bool((np.abs(after - before) <= 1e-9 * np.abs(before) + rounding).all())


def _start_of_runs(survey: Survey) -> Floats:
    """The user's start, or the region's edge on the way there. From a minimiser there would be nothing to see."""
    centre, start = survey.minimisers.centre, survey.start
    if length(start - centre) <= 1e-9 * min(survey.region.radius, float(length(centre))):
        start = survey.points[length(survey.points - centre).argmax()]
    return np.asarray(survey.region.confine(centre[None], start[None])[0])


def _overrides(found: Diagnosis, survey: Survey) -> dict[str, Any]:
    """The constants that a flaw settles, or leaves without meaning."""
    if found.status == "kink":
        return dict.fromkeys(SIDES, np.nan) | {"smoothness": np.inf}
    if survey.evidence.undefined is not None and not survey.shell:
        return dict.fromkeys(SIDES, np.nan)
    if found.status == "degenerate":
        return {name: min(getattr(found, name), 0.0) for name in ("convexity", "aiming", "pl", "growth")}
    if found.status == "plateau":  # These need each point's nearest minimiser.
        return {"aiming": np.nan, "growth": np.nan, "minimisers": "unknown"}
    return {}
