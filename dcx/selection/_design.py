"""A study's samples, classes, groups and batches, and which of its labels may be exchanged."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import factorial, prod
from typing import Any

import numpy as np
import pandas as pd

from dcx._engine.checks import Array
from dcx._engine.inputs import check_precision, check_rows
from dcx.selection._table import as_numbers, row_names, varies

LEVEL = 0.05  # of every test; an interval covers with the remaining chance


@dataclass(frozen=True, eq=False)
class Study:
    """A user's study, checked and put in an order that owes nothing to row order or to names.

    Classes, groups and batches are numbered from 0, and class 0 is the largest. Where no groups
    were given, each sample is a group of its own; where no batches were, all are in one.
    """

    X: Array  # (samples, features), as given, with NaN for a gap
    y: Array  # (samples,)
    groups: Array  # (samples,)
    batches: Array  # (samples,)
    classes: list[str]  # each class's name
    labels: Array  # each class's label, of the type that the user gave
    features: pd.Index
    ids: pd.Index  # what a message calls each sample
    label_texts: Array  # (samples,): the labels before any were merged into one class
    ranks: Array  # (samples,): the order of the rows by their values; identical rows share a rank
    user_rows: Array  # (samples,): each sample's row in the user's table
    index: pd.Index  # of the user's table, in its own order
    has_groups: bool

    @property
    def has_batches(self) -> bool:
        return bool(self.batches.any())

    @property
    def n_groups(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def groups_per_class(self) -> Array:
        """For each class, the number of groups that hold it: its independent samples."""
        pairs = np.unique(np.column_stack([self.groups, self.y]), axis=0)
        return np.bincount(pairs[:, 1])

    def as_given(self, columns: Any) -> pd.DataFrame:
        """Make a table of something for each sample, in the user's order and with their index."""
        return pd.DataFrame(columns, index=self.user_rows).sort_index().set_axis(self.index)

    @cached_property
    def in_mixed_group(self) -> Array:
        """For each sample, whether its group holds more than one label, as a pair does."""
        same_group = self.groups[:, None] == self.groups
        other_label = self.y[:, None] != self.y
        return (same_group & other_label).any(axis=1)

    @cached_property
    def blocks(self) -> Array:
        """Number the sets in which labels may move: a mixed group, or a batch's other groups."""
        counts = np.zeros((self.n_groups, self.batches.max() + 1))
        np.add.at(counts, (self.groups, self.batches), 1)
        shares = counts / counts.sum(axis=1, keepdims=True)
        # Groups that span batches change places only with groups that span them alike.
        keys = [
            f"group {group}, batch {batch}" if mixed else f"shares {shares[group].tolist()}"
            for group, batch, mixed in zip(
                self.groups, self.batches, self.in_mixed_group, strict=True
            )
        ]
        return pd.factorize(np.array(keys))[0]

    @property
    def n_labellings(self) -> int:
        """How many different labellings `permutations` can produce."""
        first_of_group = ~pd.Index(self.groups).duplicated()
        moves = self.in_mixed_group | first_of_group  # a group of one label moves as one
        tallies = [np.bincount(self.y[moves & (self.blocks == b)]) for b in set(self.blocks)]
        return prod(factorial(tally.sum()) // prod(map(factorial, tally)) for tally in tallies)

    def permutations(self, count: int, rng: np.random.Generator) -> Array:
        """Shuffle as chance could have: for each shuffle and sample, whose label it takes.

        So ``y[permutations]`` has a labelling in each row. A group of one label takes all its
        labels from one sample of another such group.
        """
        sources = np.empty((count, len(self.y)), dtype=np.int64)
        if self.in_mixed_group.any():
            cells = self.groups * (self.batches.max() + 1) + self.batches
            keys = cells + rng.random(sources.shape) / 2  # at random within each cell
            sources[:, cells.argsort(kind="stable")] = keys.argsort(axis=1)
        for block in np.unique(self.blocks[~self.in_mixed_group]):
            rows = np.flatnonzero(self.blocks == block)
            _, firsts, group = np.unique(self.groups[rows], return_index=True, return_inverse=True)
            shuffled_firsts = rng.permuted(np.tile(rows[firsts], (count, 1)), axis=1)
            sources[:, rows] = shuffled_firsts[:, group]
        return sources


def make_study(
    X: Any,
    y: Any,
    groups: Any = None,
    batches: Any = None,
    *,
    merge: Callable[[Array], Array] | None = None,
) -> Study:
    """Check a study and sort it. `merge` turns the labels, as text, into the classes to use."""
    check_rows(X, y=y, groups=groups, batches=batches)
    values, features = as_numbers(X)
    if not varies(values).any():
        raise ValueError("No column of X varies between samples: check how it was loaded.")
    check_precision(values, features)

    n = len(values)
    label_texts = _text_per_row("y", y, X)
    if len(set(label_texts)) == 1:
        raise ValueError(
            f"y has only one class, {label_texts.item(0)!r}: a classifier needs samples of two."
        )
    class_names = label_texts if merge is None else merge(label_texts)
    group_names = np.arange(n) if groups is None else _text_per_row("groups", groups, X)
    batch_names = np.zeros(n) if batches is None else _text_per_row("batches", batches, X)
    _check_class_sizes(class_names, group_names, unit="sample" if groups is None else "group")

    ranks = _row_ranks(values)
    classes = _largest_first(class_names, ranks)
    coded = (class_names[:, None] == classes).argmax(axis=1)
    by_values_then_class = len(classes) * ranks + coded
    order = _sorted_rows(by_values_then_class, group_names)
    _, firsts = np.unique(coded[order], return_index=True)
    first_of_class = order[firsts]
    return Study(
        X=values[order],
        y=coded[order],
        groups=pd.factorize(group_names[order])[0],
        batches=pd.factorize(batch_names[order])[0],
        classes=classes,
        labels=_typed_labels(y)[first_of_class] if merge is None else np.array(classes),
        features=features,
        ids=row_names(X)[order],
        label_texts=label_texts[order],
        ranks=ranks[order],
        user_rows=order,
        index=X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(n),
        has_groups=groups is not None,
    )


def _text_per_row(name: str, values: Any, X: Any) -> Array:
    """Return one string for each row of X."""
    column = np.asarray(values, dtype=object)
    if column.shape[1:] == (1,):
        column = column[:, 0]
    if column.ndim != 1:
        raise ValueError(f"{name} must list one value for each sample, as a list or a Series.")
    if len(column) != len(X):
        transposed = len(column) == np.shape(X)[1]
        cure = "if samples are in columns, pass X.T" if transposed else "give one for each row"
        raise ValueError(f"X has {len(X)} rows but {name} has {len(column)} values: {cure}.")
    codes, distinct = pd.factorize(column)
    return distinct.astype(str)[codes]


def _typed_labels(y: Any) -> Array:
    """The labels as they were given, or as text if scikit-learn would not take them for classes."""
    labels = pd.Series(np.asarray(y, dtype=object).ravel()).infer_objects().to_numpy()
    if labels.dtype.kind in "biu":
        return labels
    if labels.dtype.kind == "f" and not (labels % 1).any():
        return labels
    return labels.astype(str).astype(object)


def _check_class_sizes(class_names: Array, group_names: Array, unit: str) -> None:
    for name in np.unique(class_names).tolist():
        if len(set(group_names[class_names == name])) < 2:
            raise ValueError(
                f"Class {name!r} has only one {unit}, so holding it out leaves nothing to learn "
                f"from. Each class needs at least 2 {unit}s: add some, or correct the label."
            )


def _row_ranks(values: Array) -> Array:
    """Rank the rows in dictionary order, as strings of bytes that sort as the numbers do."""
    bits = values.view(np.int64)
    flips = (bits >> 63) | np.iinfo(np.int64).min  # every bit of a negative number; else the sign
    keys = (bits ^ flips).astype(">i8")
    rows_as_bytes = keys.view(f"V{keys[0].nbytes}").ravel()
    return np.unique(rows_as_bytes, return_inverse=True)[1]


def _largest_first(class_names: Array, ranks: Array) -> list[str]:
    """Order the classes by size, and those of one size by their rows' values, never by name."""

    def key(name: str) -> tuple[int, list[int]]:
        own_ranks = sorted(ranks[class_names == name])
        return -len(own_ranks), own_ranks

    return sorted(np.unique(class_names).tolist(), key=key)


def _sorted_rows(keys: Array, group_names: Array) -> Array:
    """Order the rows by their keys, and equal ones by the keys of the rest of their groups."""

    def key(row: int) -> tuple[int, list[int]]:
        return keys[row], sorted(keys[group_names == group_names[row]])

    return np.array(sorted(range(len(keys)), key=key))
