"""Figure 3 from teacher to probes in one job, for another reading of its omitted settings."""

import pandas as pd

from optscape.arrays import Result
from optscape.experiments.student_probes import probe
from optscape.experiments.students import train
from optscape.experiments.teacher import label
from optscape.settings.students import Students, Training


def train_and_probe(settings: Students) -> Result:
    teacher, training = label(settings.teacher, settings.initialisation), settings.part(Training)
    probes = [
        probe(settings.probe, training, teacher, train(training, seed, teacher)) for seed in range(settings.seeds)
    ]
    return {name: pd.concat(each[name] for each in probes) for name in ("line", "summary")}
