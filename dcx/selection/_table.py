"""A user's X as plain numbers, with the names of its rows and columns."""

from typing import Any

import numpy as np
import pandas as pd

from dcx._engine.checks import Array

ENOUGH_COLUMNS = 2000  # evenly spaced ones describe a table as well as all would


def as_numbers(X: Any) -> tuple[Array, pd.Index]:
    """Return a copy of X's values, with NaN for a gap, and the names of its columns."""
    if np.ndim(X) != 2 or 0 in np.shape(X):
        raise ValueError(
            f"X has shape {np.shape(X)}: give a dense table with a row for each sample and a "
            "column for each feature."
        )
    table = pd.DataFrame(X).infer_objects()
    for name, dtype in table.dtypes.drop_duplicates().items():
        if dtype.kind not in "biuf":
            raise ValueError(
                f"Column {name!r} of X does not hold numbers: load the file with "
                "dcx.datasets.read, which understands marks such as <LOD, sets text aside and "
                "finds typing errors. Or drop it."
            )
    # Rows are sorted by their bits, so there must be one zero and one NaN. Adding 0 turns −0 to 0.
    values = np.add(table.to_numpy(dtype=float, na_value=np.nan), 0.0, order="C")
    values[np.isnan(values)] = np.nan

    infinite = np.isinf(values).any(axis=0)
    if infinite.any():
        raise ValueError(
            f"Column {table.columns[infinite].tolist()[0]!r} of X has an infinite value, perhaps "
            "the logarithm of 0: replace it by a number or by NaN."
        )
    return values, table.columns


def row_names(X: Any) -> pd.Index:
    """What a message calls each row of X."""
    if isinstance(X, pd.DataFrame):
        return X.index
    return "row " + pd.RangeIndex(len(X)).astype(str)


def can_pick_by_name(features: pd.Index) -> bool:
    """Whether a scikit-learn pipeline could pick columns by these names."""
    return features.inferred_type == "string" and features.is_unique


def told_apart(names: pd.Index) -> pd.Index:
    """The names, with its place among its namesakes after any that is shared: TP53 (2)."""
    if names.is_unique:
        return names
    texts = pd.Series(list(map(str, names)))
    places = texts.groupby(texts).cumcount() + 1
    return pd.Index(
        texts.where(~texts.duplicated(keep=False), texts + " (" + places.astype(str) + ")")
    )


def varies(values: Array, axis: int = 0) -> Array:
    """For each column (or row, with axis=1), whether it holds two different numbers."""
    return np.fmax.reduce(values, axis) > np.fmin.reduce(values, axis)


def is_whole(values: Array) -> Array:
    """For each column, whether it holds only whole numbers."""
    return np.logical_not((values > np.floor(values)).any(axis=0))


def some_columns(values: Array) -> Array:
    """Enough of those that vary, evenly spaced."""
    columns = np.flatnonzero(varies(values))
    return values[:, columns[:: 1 + len(columns) // ENOUGH_COLUMNS]]
