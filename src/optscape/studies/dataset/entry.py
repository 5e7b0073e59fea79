"""From the study's settings, with their file names, to its tables."""

from optscape.arrays import Result
from optscape.data.files import read_dataset
from optscape.studies.data_settings import FileOptions
from optscape.studies.dataset.settings import DatasetStudy, Sweeping
from optscape.studies.dataset.sweep import sweep
from optscape.studies.sources import load_function, load_optional, naming


def run_study(settings: DatasetStudy) -> Result:
    regulariser = load_function(settings.regulariser) if ":" in settings.regulariser else settings.regulariser
    data = read_dataset(settings.data, regression=settings.loss == "squared", **dict(settings.part(FileOptions)))
    optimiser = load_optional(settings.optimiser)
    with naming(settings.regulariser if callable(regulariser) else settings.data):
        return sweep(data, regulariser, optimiser=optimiser, **dict(settings.part(Sweeping))).tables()
