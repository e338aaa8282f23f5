"""From a user's table to the numbers that a rule sees, alike for old samples and for new ones."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from dcx._engine.checks import Array
from dcx._engine.inputs import check_rows
from dcx._engine.rule import packed
from dcx._engine.words import Message, listed
from dcx.selection._design import Study
from dcx.selection._gaps import fill_each, filled, known_means
from dcx.selection._table import as_numbers, can_pick_by_name, row_names, varies
from dcx.selection._transforms import Transform


def transformed(study: Study, transform: Transform) -> Array:
    """The study's values after the transform, with their gaps still in them."""
    users_order = study.user_rows.argsort()  # in which an error should list the samples
    values = transform.apply(study.X[users_order], study.ids[users_order])
    values = values[study.user_rows]
    if not varies(values).any():
        raise ValueError(
            Message("Nothing varies after ", transform.option, ": change it or its settings.")
        )
    return values


def centred(X: Array, blocks: Array) -> Array:
    """X less the means of each block of its rows."""
    members = blocks == np.arange(blocks.max() + 1)[:, None]
    return X - known_means(X, members)[blocks]


def with_names(X: Array, features: pd.Index) -> Any:
    """X as a rule is given it: with its features' names, if a pipeline could pick by them."""
    return pd.DataFrame(X, columns=features) if can_pick_by_name(features) else X


@dataclass(frozen=True, eq=False)
class FoldPreparation:
    """What each of a stack of training sets learns before its rule: the means that fill gaps."""

    X: Array  # (samples, features), transformed
    train: Array  # (sets, rows)

    @property
    def means(self) -> Array:
        """In shape (sets, features). They are quick to work out, and as large as a rule to keep."""
        members = np.zeros((len(self.train), len(self.X)), dtype=bool)
        np.put_along_axis(members, self.train, True, axis=1)
        return known_means(self.X, members)

    def apply(self, X: Array, rows: Array) -> Array:
        """Prepare each set's `rows` (sets, k) of X, in shape (sets, k, features)."""
        values = packed(X[rows])  # a copy
        if np.isnan(values).any():
            fill_each(values, self.means)
        return values


class Preparation(TransformerMixin, BaseEstimator):
    """Find the features by name, transform each sample, and fill gaps with the training means."""

    def __init__(self, row_transform: Transform) -> None:
        self.row_transform = row_transform

    def fit(self, X: Any, y: Any = None) -> Self:
        self.features_ = X.columns if isinstance(X, pd.DataFrame) else pd.RangeIndex(np.shape(X)[1])
        self.means_ = known_means(self._transformed(X))
        return self

    def transform(self, X: Any) -> Any:
        values = filled(self._transformed(X), self.means_)
        return with_names(values, self.features_)

    def _transformed(self, X: Any) -> Array:
        check_rows(X)
        values, _ = as_numbers(self._own_columns(X))
        if values.shape[1] != len(self.features_):
            raise ValueError(
                f"X has {values.shape[1]:,} columns: the classifier needs {len(self.features_):,}."
            )
        ids = row_names(X)
        empty = np.isnan(values).all(axis=1)
        if empty.any():
            raise ValueError(f"Nothing was measured in {listed(ids[empty])}: drop it.")
        return self.row_transform.apply(values, ids)

    def _own_columns(self, X: Any) -> Any:
        """The classifier's features, in its order, if both it and X have names for them."""
        features = self.features_
        by_name = isinstance(X, pd.DataFrame) and not isinstance(features, pd.RangeIndex)
        if not by_name or X.columns.equals(features):
            return X
        absent = features.difference(X.columns, sort=False)
        if len(absent):
            raise ValueError(
                f"The new samples lack {len(absent):,} of the classifier's {len(features):,} "
                f"features: {listed(absent, most=5)}. Add them, under the same names."
            )
        if features.has_duplicates or X.columns.isin(features).sum() > len(features):
            raise ValueError("Some features share a name: give them all in the original order.")
        return X[features]
