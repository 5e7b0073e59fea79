"""Decide which of a table's columns is the label, which are features, and which rows are kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from optscape.data.faults import Faults, listed
from optscape.data.identifiers import MANY, Finding, identify
from optscape.data.labels import FEW_CLASSES, Labels, Many
from optscape.data.limits import require_within
from optscape.data.tables.columns import Column, typed_columns
from optscape.data.tables.delimited import Table
from optscape.data.tables.header import LABEL_NAMES
from optscape.data.tables.numerals import MISSING, Mask
from optscape.errors import InputError


@dataclass(frozen=True)
class Choices:
    """The arguments of `read_dataset`."""

    label: str | None
    positive: str | None
    many: Many
    decimal: str | None
    categorical: Sequence[str]
    ignore: Sequence[str]
    keep: Sequence[str]
    missing: str


@dataclass
class Selection:
    """The `features` and `labels` of the rows that are kept. They mean nothing if a fault was added."""

    features: list[np.ndarray | pd.Categorical]
    labels: Labels
    left_out: dict[str, str] = field(default_factory=dict)
    dropped_rows: int = 0
    notes: list[str] = field(default_factory=list)


def select(table: Table, choices: Choices, faults: Faults) -> Selection:
    ignored, categorical, keep, given = (
        _find_all(table, names, faults)
        for names in (choices.ignore, choices.categorical, choices.keep, choices.label or ())
    )
    used = sorted(set(range(len(table.names))) - ignored | given)
    if len(used) < 2:
        raise InputError("there must be a label column and at least one more")
    columns = typed_columns(table, used, categorical, choices.decimal, faults)
    vouched = keep | categorical | given
    found = {c: finding for c in columns if c.index not in vouched and (finding := _identify(c))}
    notes: list[str] = []
    # Where the label that was named does not exist, the default stands in, and its own faults are beside the point.
    about_label = Faults() if choices.label and not given else faults
    label = columns[used.index(*given)] if given else _default_label(columns, found, choices, about_label, notes)
    found.pop(label, None)
    if label.categorical:  # For a feature, NA would count as a category.
        label.values = (values := pd.Categorical(label.values)).remove_categories(
            values.categories.intersection(MISSING)
        )
    if label.flaw:
        faults.add(f"{label.flaw}; correct it, or read the labels as classes", "--categorical", label.option)
    features = _features([column for column in columns if column is not label], found, faults)
    features, kept = _complete_rows(features, label, choices.missing == "drop", faults, notes)
    labels = _labels(label, kept)
    settled = given or "--label" in faults.options or labels.usable(choices.positive, choices.many)
    others = [] if settled else [repr(column.name) for column in features if len(_labels(column).classes) == 2]
    labels.check(choices.positive, choices.many, about_label, others)
    shifts = faults.options and (label is not columns[-1] or {"--ignore", "--keep"} & set(faults.options))
    if shifts and not (choices.label or "--label" in faults.options or _named_label(label)):
        faults.options += ["--label", label.option]  # The other options could change the default.
    require_within("indicator columns", sum(len(getattr(column.values, "categories", ())) for column in features))
    left_out = {column.name: finding.reason for column, finding in found.items()}
    notes += [
        f"The column {column.name!r} is left out, since it {finding.reason}. "
        f"To use it, give {_keeping(column)} {column.option!r}."
        for column, finding in found.items()
    ]
    return Selection([_rows(c, kept) for c in features], labels, left_out, int((~kept).sum()), notes)


def _find_all(table: Table, names: Sequence[str], faults: Faults) -> set[int]:
    found = set()
    for name in [names] if isinstance(names, str) and names else names:
        try:
            found.add(table.find(str(name)))
        except InputError as error:
            faults.add(str(error))
    return found


def _identify(column: Column) -> Finding | None:
    if column.index < column.table.row_names:
        return Finding("names the rows")
    return identify(column.name, column.values, column.index == column.table.row_names, readable=not column.flaw)


def _keeping(column: Column) -> str:
    return "--categorical" if column.flaw else "--keep"


def _labels(column: Column, kept: Mask | slice = slice(None)) -> Labels:
    return Labels(pd.Series(column.values, column.table.lines)[kept], f"the label column {column.name!r}")


def _named_label(column: Column) -> bool:
    return column.name.casefold().lstrip("#") in LABEL_NAMES


def _default_label(
    columns: list[Column], found: dict[Column, Finding], choices: Choices, faults: Faults, notes: list[str]
) -> Column:
    """The column that is named like one, or else the last. If only the first fits, the user must confirm it."""
    if named := [column for column in columns if _named_label(column)]:
        if len(named) > 1:
            cause = f"both {named[0].name!r} and {named[-1].name!r} could be the label; name it"
            faults.add(cause, "--label", named[-1].option)
        return named[-1]
    real = [column for column in columns if column not in found or not found[column].sure] or columns
    first, last = next((column for column in real if column not in found), real[0]), columns[-1]
    if last is not real[-1] and len(_labels(last).classes) > min(FEW_CLASSES, len(last.values) / 2):
        if choices.many == "numbers" and last.numeric:  # Any numbers would do as targets, even these.
            cause = f"the last column, {last.name!r}, {found[last].reason}; name the label"
            faults.add(cause, "--label", real[-1].option)
        last = real[-1]
    at_first, at_last = _labels(first), _labels(last)
    if len(at_last.classes) < 2 and (pair := next((c for c in real if len(_labels(c).classes) == 2), None)):
        faults.add(f"there is only one class in {at_last.where}; name another", "--label", pair.option)
        return pair
    if first is last or len(at_first.classes) != 2 or not at_first.usable(choices.positive, "refused"):
        return last
    count = len(at_last.classes)
    contrast = f"the first column, {first.name!r}, has two values, and the last, {last.name!r}, has {count}"
    if at_last.usable(choices.positive, choices.many):
        if (count > FEW_CLASSES or (count > 2 and choices.many == "classes")) and choices.positive is None:
            notes.append(f"The label is the last column, though {contrast}. To choose another, give --label.")
        return last
    otherwise = " (to fit the last, give --loss squared instead)" if at_last.usable(choices.positive, "numbers") else ""
    faults.add(f"the label is in doubt: {contrast}; name it{otherwise}", "--label", first.option)
    return first


def _features(columns: list[Column], found: dict[Column, Finding], faults: Faults) -> list[Column]:
    features = []
    for column in columns:
        if finding := found.get(column):
            if not finding.sure:
                cause = (
                    f"column {column.name!r} {finding.reason}, like an identifier; if it is none, give --keep instead"
                )
                faults.add(cause, "--ignore", column.option)
        elif not column.flaw:
            features.append(column)
        elif len(column.distinct[0]) <= min(MANY, len(column.values) / 2):
            faults.add(f"{column.flaw}; correct it, or read it as categories", "--categorical", column.option)
            features.append(column)
        else:
            faults.add(f"{column.flaw}; correct it, or leave the column out", "--ignore", column.option)
    if not features and (sure := [column for column, finding in found.items() if finding.sure]):
        reasons = listed([f"{column.name!r} {found[column].reason}" for column in sure])
        faults.add(f"only identifiers are left as features: {reasons}", _keeping(sure[-1]), sure[-1].option)
        return sure[-1:]
    faults.needs_editing |= not features
    return features


def _complete_rows(
    features: list[Column], label: Column, drop: bool, faults: Faults, notes: list[str]
) -> tuple[list[Column], Mask]:
    """The features and rows that have no missing cell. A remedy gives up columns before most rows, or a class."""
    gaps = {column: absent for column in [*features, label] if (absent := pd.isna(column.values)).any()}
    rows = len(label.values)
    if not gaps:
        return features, np.ones(rows, bool)
    counts = listed([f"{absent.sum()} in {column.name!r}" for column, absent in gaps.items()])
    start = next(iter(gaps))
    cause = f"{start.place(gaps[start])} is empty or not a finite value (missing cells: {counts})"
    misses, given_up = np.sum(list(gaps.values()), axis=0), []
    for column in sorted((c for c in gaps if c is not label), key=lambda c: -gaps[c].sum())[: len(features) - 1]:
        complete = misses == 0
        if (drop or complete.sum() >= rows / 2) and len(pd.unique(label.values[complete])) >= 2:
            break
        misses -= gaps[column]
        given_up.append(column)
    kept = misses == 0
    remedy = [word for column in given_up for word in ("--ignore", column.option)]
    if kept.sum() < 2:
        faults.add(f"{cause}; fewer than two rows are complete")
        return features, np.ones(rows, bool)
    if remedy or not drop:
        remedy += [] if drop or kept.all() else ["--missing", "drop"]
        faults.add(f"{cause}; {kept.sum()} of {rows} rows can be kept", *remedy)
    notes.append(f"{rows - kept.sum()} of {rows} rows are dropped for their missing cells: {counts}.")
    return [column for column in features if column not in given_up], kept


def _rows(column: Column, kept: Mask) -> np.ndarray | pd.Categorical:
    if kept.all():
        return column.values
    values = column.values[kept]
    return values if isinstance(values, np.ndarray) else values.remove_unused_categories()
