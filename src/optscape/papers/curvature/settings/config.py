"""This paper's part of the config."""

from optscape.papers.curvature.settings.logistic import Logistic
from optscape.papers.curvature.settings.theory import Profile, Rates
from optscape.settings.base import Device, Section
from optscape.settings.lemmas import Lemmas
from optscape.settings.robustness import LogisticAxes


class Grid(Section):
    logistic: LogisticAxes


class Robustness(Section):
    grid: Grid
    full: Grid


class Theory(Section):
    rates: Rates
    lemmas: Lemmas


class Geometry(Section):
    profile: Profile


class Settings(Section):
    device: Device
    logistic: Logistic
    theory: Theory
    geometry: Geometry
    robustness: Robustness
