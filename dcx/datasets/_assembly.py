"""From the chosen reading of a table to a `Dataset`."""

from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from dcx._engine.words import Message, Option
from dcx.datasets._advice import on_features, on_repeated_ids
from dcx.datasets._batches import find_batches
from dcx.datasets._censoring import capped, on_capped, on_undetected, undetected_sides
from dcx.datasets._classes import tidy
from dcx.datasets._dataset import Dataset
from dcx.datasets._descriptions import descriptions
from dcx.datasets._header import lacks_header, no_header
from dcx.datasets._layout import Layout
from dcx.datasets._names import key
from dcx.datasets._notes import LONGEST_QUOTE, Caution, Routine, excerpt
from dcx.datasets._orientation import Reading
from dcx.datasets._people import find_groups

SINGULAR = {"labels": "label", "groups": "group", "batches": "batch"}


def assemble(
    reading: Reading, *, missing: set[str], keep_case: bool | None, sought: set[str]
) -> Dataset:
    """`sought` holds "groups" and "batches", unless they were given or declined."""
    layout = reading.layout
    X = _measurements(layout)
    notes = [Routine(f"Samples are in {layout.samples_in}."), *layout.notes]

    design = {}  # the labels, groups and batches
    for role, found in reading.found.items():
        tidied, decisions = tidy(role, found.values, missing=missing, keep_case=keep_case)
        design[role] = pd.Series(tidied, index=X.index, name=SINGULAR[role])
        notes += found.notes + decisions

    labelled = _is_labelled(design.get("labels"), len(X))
    if not labelled.all():
        notes.append(_left_out(X.index, reading.found["labels"].values, ~labelled))
        X = X[labelled]
        design = {role: values[labelled] for role, values in design.items()}
    _refuse_blanks(design)
    y = design.get("labels")
    if y is not None:
        notes += _on_passed_over(reading, y)

    is_below = layout.by_sample(layout.numbers.is_below)[labelled]
    undetected = {}
    if is_below.any():
        marks = layout.by_sample(layout.table.cells)[labelled][is_below]
        undetected = undetected_sides(X, is_below, marks)
        notes.append(on_undetected(undetected, marks))
    is_above = layout.by_sample(layout.numbers.is_above)[labelled]
    if is_above.any():
        X = capped(X, is_above)
        notes.append(on_capped(X, is_above))
    notes += on_features(X, y)

    fields = descriptions(reading, labelled, missing)
    batches = design.get("batches")
    if "batches" in sought:
        batches, decisions = find_batches(fields, X.index, y)
        notes += decisions
    groups = design.get("groups")
    if "groups" in sought:
        groups, decisions = find_groups(fields, X.index, y, batches)
        notes += decisions
    if groups is None:
        notes += on_repeated_ids(X.index)
    return Dataset(
        X=X,
        y=y,
        groups=groups,
        batches=batches,
        set_aside=tuple(layout.set_aside()),
        notes=tuple(notes),
        undetected=undetected,
    )


def _measurements(layout: Layout) -> pd.DataFrame:
    """The numbers, with a row for each sample."""
    column_names = layout.table.header[layout.columns].tolist()
    if lacks_header(layout) or "" in column_names:
        raise no_header(layout.table)
    _refuse_text(layout)
    values = layout.numbers.values[np.ix_(layout.rows, layout.columns)]
    row_names = layout.row_names[layout.rows].tolist()
    as_in_file = pd.DataFrame(values, index=row_names, columns=column_names)
    return as_in_file if layout.samples_in_rows else as_in_file.T


def _refuse_text(layout: Layout) -> None:
    """Stop at the first cell among the measurements that is not a plain number."""
    table = layout.table
    is_measurement = np.outer(layout.rows, layout.columns)
    places = np.argwhere(layout.numbers.is_text & is_measurement)
    if len(places) == 0:
        return
    i, j = places[0]
    cell = table.cells[i, j][:LONGEST_QUOTE]
    fault = f"{cell!r} is not a plain number"
    if len(places) > 1:
        fault += f", like {len(places) - 1:,} other cell(s)"
    raise ValueError(
        Message(
            f"{table.name}, line {table.line_of(i, j)}, column {table.header[j]!r}: {fault}. ",
            "Write it without units or thousands separators, pass ",
            Option("missing", [cell]),
            " if it marks a missing value, write “ND” if it marks a non-detection, or name its "
            "column or row in ",
            Option("ignore"),
            ".",
        )
    )


def _is_labelled(y: pd.Series | None, n_samples: int) -> np.ndarray:
    if y is None:
        return np.ones(n_samples, dtype=bool)
    if y.isna().all():
        raise ValueError(Message("Every sample's label is blank: check ", Option("labels"), "."))
    return y.notna().to_numpy()


def _left_out(ids: pd.Index, typed_labels: list[Any], unlabelled: np.ndarray) -> Caution:
    note = f"Samples were left out for want of a label: {excerpt(ids[unlabelled])}."
    for label in compress(typed_labels, unlabelled):
        if isinstance(label, str) and label:  # a mark such as "null", and not a blank
            return Caution(note, f" If “{label}” is a class, name it in ", Option("keep"), ".")
    return Caution(note)


def _on_passed_over(reading: Reading, y: pd.Series) -> list[Caution]:
    names = reading.layout.passed_over(reading.found["labels"].name, set(map(key, y)))
    if not names:
        return []
    reason = "as asked, or because they hold no measurements of their own"
    return [Caution(f"Samples were left out, {reason}: {excerpt(names)}.")]


def _refuse_blanks(design: dict[str, pd.Series]) -> None:
    for role, values in design.items():
        blank_ids = values.index[values.isna()]
        if len(blank_ids) > 0:
            raise ValueError(f"No {SINGULAR[role]} is given for {excerpt(blank_ids)}: fill it in.")
