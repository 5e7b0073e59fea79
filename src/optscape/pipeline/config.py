"""The whole config, validated once."""

from optscape.settings.base import Device, Section
from optscape.settings.geometry import Geometry, WorstCase
from optscape.settings.logistic import Logistic
from optscape.settings.manifold import Manifold
from optscape.settings.oscillating import Oscillating
from optscape.settings.robustness import Robustness
from optscape.settings.students import Students
from optscape.settings.style import Style
from optscape.settings.theory import Theory
from optscape.studies.kinds import Studies


class Config(Section):
    device: Device
    oscillating: Oscillating
    manifold: Manifold
    students: Students
    logistic: Logistic
    theory: Theory
    geometry: Geometry
    worst_case: WorstCase
    robustness: Robustness
    studies: Studies
    style: Style
