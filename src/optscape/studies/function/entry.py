"""From the study's settings, with their file names, to its tables."""

from optscape.arrays import Result
from optscape.data.user_code import load_object
from optscape.studies.function.diagnosis import diagnose
from optscape.studies.function.settings import FunctionStudy, Trial
from optscape.studies.sources import load_function, load_optional, naming


def run_study(settings: FunctionStudy) -> Result:
    function, optimiser = load_function(settings.function), load_optional(settings.optimiser)
    start = load_object(settings.start) if isinstance(settings.start, str) else settings.start
    with naming(settings.function):
        return diagnose(
            function, start, settings.radius, settings.level, optimiser=optimiser, **dict(settings.part(Trial))
        ).tables()
