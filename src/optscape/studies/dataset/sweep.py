"""The step-size study on a user's data set."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from optscape.arrays import Floats, Result
from optscape.data.dataset import Dataset
from optscape.data.files import read_dataset
from optscape.errors import InputError
from optscape.geometry.optimum import Optimum, solve_optimum
from optscape.intervals import final_ranking
from optscape.measurements.gaps import gap_tables
from optscape.measurements.profile import COLUMNS, profile_table
from optscape.methods.momentum import GradientDescent
from optscape.methods.optimisers import Optimiser
from optscape.methods.path import first_divergence
from optscape.methods.row_noise import RowNoise
from optscape.methods.runner import Options, run
from optscape.methods.sampling import first_weights
from optscape.methods.schedules import Schedule
from optscape.methods.sparse_sgd import sparse_sgd
from optscape.objectives.linear import LinearModel, Regulariser
from optscape.objectives.linear_calculus import DENSE_FEATURES, finite_sum
from optscape.runtime.precision import double_precision
from optscape.runtime.progress import track
from optscape.runtime.threads import one_blas_thread
from optscape.settings.validation import validate
from optscape.studies.calls import recorded
from optscape.studies.data_settings import FileOptions
from optscape.studies.dataset.notes import optimum_notes, ranking_notes, step_notes
from optscape.studies.dataset.prescribed_steps import prescribe_steps
from optscape.studies.dataset.ray import ray_table
from optscape.studies.dataset.settings import Sweeping, SweepOptions
from optscape.studies.dataset.steps import Steps, choose_steps
from optscape.studies.dataset.winners import leader_by_variant
from optscape.studies.dataset.work_limits import refuse_excess


@dataclass(frozen=True)
class Sweep:
    """`optimum` is F*; `status` says whether it is `attained`, `not_attained` (an infimum) or `approximate`.

    `ranking` orders the schedules by their last epochs, `curves` has F − F* by epoch, `profile` the measured
    curvature, and `readings` the ranking under each other variant of the settings. `steps` has the step sizes that
    were run under each row scaling and counter. `left_out` and `dropped_rows` are the `Dataset`'s, and
    `first_gap` is F − F* at the start. Where the curvature was not measured, `ray` has F − F* at multiples of the
    best weights.
    """

    rows: int
    features: int
    optimum: float
    status: str
    theorem3: dict[str, Any]
    notes: list[str]
    ranking: pd.DataFrame = field(repr=False)
    curves: pd.DataFrame = field(repr=False)
    profile: pd.DataFrame = field(repr=False)
    readings: pd.DataFrame = field(repr=False)
    settings: dict[str, Any] = field(repr=False)
    steps: list[dict[str, Any]]
    left_out: dict[str, str]
    dropped_rows: int
    first_gap: float
    ray: pd.DataFrame = field(repr=False)

    def tables(self) -> Result:
        names = ("rows", "features", "left_out", "dropped_rows", "optimum", "status", "theorem3", "steps", "notes")
        summary = {"kind": "dataset", **{name: getattr(self, name) for name in (*names, "first_gap", "settings")}}
        summary["ranking"], summary["curvature"] = self.ranking.to_dict("records"), self.profile.to_dict("records")
        summary["variants"] = leader_by_variant(self.readings)
        return {
            "summary": summary,
            **{name: getattr(self, name) for name in ("ranking", "curves", "profile", "readings", "ray")},
        }


@recorded
@double_precision()
@one_blas_thread()
def sweep(
    data: Dataset | tuple[Any, ArrayLike] | str | os.PathLike[str],
    regulariser: str | Regulariser = "l2",
    *,
    optimiser: Optimiser | None = None,
    **options: Any,
) -> Sweep:
    """Run SGD with the curvature paper's step rules, Theorem 3's and a user's optimiser, all on the same samples.

    Args:
        data: A file, a `Dataset`, or features (dense or sparse) with labels.
        regulariser: "none", "norm", "g", "l2", or a JAX function of the weights.
        optimiser: One more method to rank, such as an optax transformation.
        **options: The keys of a `dataset` study, such as `loss`, `strength`, `intercept`, `epochs`, `seeds` and
            `readings`. For a file, also those of `read_dataset`, such as `label` and `missing`.
    """
    given = validate(SweepOptions, options, "sweep")
    settings = given.part(Sweeping)
    data = _as_dataset(data, given.part(FileOptions), settings.loss)
    if settings.loss == "logistic" and not np.isin(data.targets, (-1, 1)).all():
        raise InputError("the logistic loss needs two classes; a Dataset has them as −1 and +1")
    variants = settings.readings.in_epochs(dict(settings))
    epochs = max(variant["horizon"] for variant in variants)
    study = _Study(data, regulariser, optimiser, settings, epochs)
    refuse_excess(
        study.model(settings.row_scaling), epochs, settings.seeds, len(settings.curvatures) + 2, optimiser is not None
    )

    rankings = []
    for variant in track(variants, "Variants"):
        ranking = final_ranking(study.gaps(variant)["runs"], variant["horizon"], settings.window)
        rankings.append(ranking.rename_axis("schedule").reset_index().assign(**variant))
    curves = study.gaps(variants[0])["curves"]
    optimum, profile, _, theorem3 = study.analysis(settings.row_scaling)
    ranking = rankings[0].drop(columns=list(variants[0]))
    ranking["diverged_at"] = ranking.schedule.map(curves[~np.isfinite(curves["mean"])].groupby("schedule").epoch.min())
    all_steps = [study.steps(*key) for key in dict.fromkeys((r["row_scaling"], r["counter"]) for r in variants)]
    steps, model = all_steps[0], study.model(settings.row_scaling)
    notes = [*optimum_notes(optimum, profile), *data.notes, *step_notes(all_steps)]
    first_gap = float(curves["mean"].iloc[0])
    notes += ranking_notes(ranking, first_gap, model, settings, steps)
    named = {
        "regulariser": study.name,
        "positive": data.positive,
        "label": data.label,
        "own_optimiser": optimiser is not None,
    }
    return Sweep(
        len(data.targets),
        data.features.shape[1],
        optimum.value,
        optimum.status,
        theorem3,
        notes,
        ranking,
        curves[curves.epoch <= settings.epochs],
        profile,
        pd.concat(rankings),
        named | settings.model_dump() | {"constant_step": steps.constant_step, "step_scale": steps.step_scale},
        [asdict(each) for each in all_steps],
        data.left_out,
        data.dropped_rows,
        first_gap,
        ray_table(model, optimum) if profile.empty else pd.DataFrame(),
    )


def _as_dataset(
    data: Dataset | tuple[Any, ArrayLike] | str | os.PathLike[str], file_options: FileOptions, loss: str
) -> Dataset:
    if not isinstance(data, Dataset | tuple):
        return read_dataset(data, regression=loss == "squared", **dict(file_options))
    if given := file_options.model_dump(exclude_defaults=True):
        raise InputError(f"the data are already in memory, so there is no file to read with {', '.join(given)}")
    return Dataset.of(*data) if isinstance(data, tuple) else data


class _Study:
    """Does each solve and each set of runs once, however many variants share it."""

    def __init__(
        self,
        data: Dataset,
        regulariser: str | Regulariser,
        optimiser: Optimiser | None,
        settings: Sweeping,
        epochs: int,
    ) -> None:
        self.data, self.regulariser, self.optimiser = data, regulariser, optimiser
        self.settings, self.epochs = settings, epochs
        self.name = "none" if settings.strength == 0 else regulariser if isinstance(regulariser, str) else "own"
        self.model, self.analysis, self._gaps = cache(self._model), cache(self._analysis), cache(self._run)
        self.steps = cache(self._steps)

    def gaps(self, variant: Mapping[str, Any]) -> Result:
        return self._gaps(variant["row_scaling"], variant["counter"], variant["start"], variant["sampling"])

    def _model(self, scaling: str) -> LinearModel:
        scaled = self.data.scaled(scaling)
        scaled = scaled.with_intercept() if self.settings.intercept else scaled
        return LinearModel(
            scaled.features, scaled.targets, self.regulariser, self.settings.strength, self.settings.loss
        )

    def _steps(self, scaling: str, counter: str) -> Steps:
        return choose_steps(self.model(scaling), self.settings, scaling, counter)

    def _analysis(self, scaling: str) -> tuple[Optimum, pd.DataFrame, Schedule | None, dict[str, Any]]:
        model = self.model(scaling)
        optimum, size = solve_optimum(model), model.features.shape[1]
        first_gap = float(model.value(np.zeros(size))) - optimum.value
        profile = pd.DataFrame(columns=COLUMNS)
        if optimum.status == "attained" and (self.name != "none" or size <= DENSE_FEATURES):
            # Up to the gap at the start, in whole decades; fewer points where each is dear.
            top = np.ceil(np.log10(first_gap)) if first_gap > 1e-12 * optimum.value else 0
            top = max(top, np.ceil(np.log10(max(1e-6 * optimum.value, 1e-300))))  # The least must not be lost in F*.
            gaps = np.logspace(top - 6, top, 13 if size <= DENSE_FEATURES else 7)
            with suppress(InputError):  # A regulariser that is not convex has no curvature; a note says so.
                profile = profile_table(model, optimum.weights, gaps)
        return optimum, profile, *prescribe_steps(model, optimum, profile)

    def _run(self, scaling: str, counter: str, start: str, sampling: str) -> Result:
        model, settings = self.model(scaling), self.settings
        (optimum, _, prescribed, _), (rows, size) = self.analysis(scaling), model.features.shape
        schedules = self.steps(scaling, counter).schedules(settings.curvatures, rows)
        schedules |= {"theorem3": prescribed} if prescribed else {}
        weights, values = first_weights(size, start), {}
        general: dict[str, Any] = {} if self.optimiser is None else {"own": self.optimiser}
        if self.name == "own":
            general = {name: GradientDescent(schedule) for name, schedule in schedules.items()} | general
        else:
            fast = sparse_sgd(model, list(schedules.values()), weights, self.epochs, settings.seeds, sampling)
            values = dict(zip(schedules, fast, strict=True))
        if general:
            objective, noise, steps = finite_sum(model), RowNoise(rows, sampling), self.epochs * rows
            options: Options = {"noise": noise, "runs": settings.seeds, "every": rows, "keep_runs": True, "warn": False}
            for name, method in track(list(general.items()), "SGD"):
                values[name] = np.asarray(run(objective, method, weights, steps, **options).run_values).T
        return gap_tables({name: _mark_blow_ups(each) - optimum.value for name, each in values.items()}, self.name)


def _mark_blow_ups(values: Floats) -> Floats:
    """A seed that has diverged is infinite from there on, whether or not it has overflowed yet."""
    marked = values.copy()
    for row in marked:
        if (epoch := first_divergence(row, abs(row[0]))) is not None:
            row[epoch:] = np.inf
    return marked
