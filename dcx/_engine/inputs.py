"""Checks of a user's X, and of the values that go with its rows, that scikit-learn does not make.

They look for rows out of order, missing labels, numbers that floating point cannot hold, and
columns that only restate the class. Each caller checks shapes and types for itself.
"""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from dcx._engine.checks import Array

LARGEST = 1e100  # squares, and sums of them, must stay far from overflow and underflow
FINEST = 1e-11  # of a column's size; a variation below this has under five digits


def check_rows(X: Any, **per_row: Any) -> None:
    """Refuse a sparse X, and labels or groups that do not name each of its rows."""
    if issparse(X):
        raise TypeError("X is a sparse matrix, and the rules need a dense one: pass X.toarray().")
    for name, values in per_row.items():
        if values is None:
            continue
        if isinstance(X, pd.DataFrame) and isinstance(values, pd.Series | pd.DataFrame):
            _check_order(X.index, name, values.index)
        missing = np.atleast_1d(pd.isna(np.asarray(values, dtype=object)))
        if missing.any():
            raise ValueError(
                f"{name} is missing for {missing.sum()} sample(s), first at position "
                f"{missing.argmax()}: fill in the values or drop those samples."
            )


def _check_order(rows: pd.Index, name: str, ids: pd.Index) -> None:
    shared = set(rows) & set(ids)
    # Numbers that overlap only in part may be mere positions, but text is always an id.
    are_ids = shared == set(rows) or any(isinstance(sample, str) for sample in shared)
    if not are_ids:
        return
    for in_X, in_values in zip(rows, ids, strict=False):
        if in_X != in_values and (in_X in shared or in_values in shared):
            raise ValueError(
                f"X and {name} list the same samples in different orders. Pass "
                f"{name}.loc[X.index] to match by id, or {name}.to_numpy() to match by position."
            )


def check_precision(X: Array, columns: Any = None) -> None:
    """Say so if floating point cannot do justice to the numbers in X (samples, variables)."""
    low = np.fmin.reduce(X)
    high = np.fmax.reduce(X)
    size = np.fmax(-low, high)
    spread = high / 2 - low / 2  # halved first, or the difference could overflow
    names = np.arange(X.shape[1]) if columns is None else columns
    too_large = (size > LARGEST).any()
    too_small = 0 < np.fmax.reduce(spread) < 1 / LARGEST
    if too_large or too_small:
        raise ValueError(
            f"Column {names.tolist()[np.nanargmax(size)]!r} of X reaches {np.nanmax(size):.2g}, "
            "where sums of squares run out of precision: change its units."
        )
    faint = (spread > 0) & (spread < FINEST * size)
    if faint.any():
        warnings.warn(
            f"Column {names[faint].tolist()[0]!r} of X varies only in its last digits, where "
            "precision runs out: subtract its offset, or drop it if it should be constant.",
            stacklevel=3,
        )


def recodings(X: Any, y: Any) -> Array:
    """For each column, whether it differs between the classes and never within one."""
    values = np.asarray(X)
    labels = np.asarray(y)
    classes = [values[labels == name] for name in pd.unique(labels)]
    low = np.array([np.fmin.reduce(rows) for rows in classes])  # (classes, variables)
    high = np.array([np.fmax.reduce(rows) for rows in classes])
    constant_within = (low == high).all(axis=0)
    differs_between = (low != low[0]).any(axis=0)
    # With one value for each class, any column would be constant within them.
    repeated = np.isfinite(values).sum(axis=0) > len(classes)
    return constant_within & differs_between & repeated
