"""This paper's part of the config."""

from optscape.papers.nesterov.settings.manifold import Manifold
from optscape.papers.nesterov.settings.oscillating import Oscillating, RaceMu
from optscape.papers.nesterov.settings.students import Initialisation, Precision, Students
from optscape.papers.nesterov.settings.theory import Acceleration, Additive, HeavyBall, Multiplicative, WorstCase
from optscape.settings.base import Count, Device, List, Positive, Real, Section, Whole
from optscape.settings.geometry import Aiming, Surfaces
from optscape.settings.lemmas import Lemmas
from optscape.settings.robustness import Axes


class ManifoldAxes(Axes):
    start: List[tuple[Real, Real]]
    mu: List[Positive]


class RaceAxes(Axes):
    start: List[Positive]
    mu: List[RaceMu]


class StudentAxes(Axes):
    initialisation: List[Initialisation]
    loss_factor: List[Positive]
    teacher_seed: List[Whole]
    precision: List[Precision] = ["float64", "float32"]


class Grid(Section):
    manifold: ManifoldAxes
    race: RaceAxes
    students: StudentAxes


class Robustness(Section):
    most_students: Count
    grid: Grid
    full: Grid


class Theory(Section):
    heavy_ball: HeavyBall
    acceleration: Acceleration
    additive: Additive
    multiplicative: Multiplicative
    lemmas: Lemmas


class Geometry(Section):
    aiming: Aiming
    surfaces: Surfaces


class Settings(Section):
    device: Device
    oscillating: Oscillating
    manifold: Manifold
    students: Students
    theory: Theory
    geometry: Geometry
    worst_case: WorstCase
    robustness: Robustness
