"""A stack of training sets within one table, each given by a label for every sample.

Every array here has the training sets on its first axis.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.compiling import compiled
from dcx._engine.rule import packed
from dcx.rules._shrunken.table import ROUNDING, Table

HELD_OUT = -1  # the label of a sample that is not in the training set


@dataclass(frozen=True, eq=False)
class Labellings:
    """Classes are numbered from 0. A set may lack some."""

    y: Array  # (sets, samples)
    n_classes: int

    @classmethod
    def without_each_fold(cls, y: Array, folds: Array, n_folds: int, n_classes: int) -> Self:
        """For each row of `y` and `folds` (runs, samples), a set for each fold in turn."""
        held_out = folds[:, None] == np.arange(n_folds)[:, None]
        return cls(np.where(held_out, HELD_OUT, y[:, None]).reshape(-1, y.shape[1]), n_classes)

    @cached_property
    def in_class(self) -> Array:
        """In shape (sets, classes, samples), as 0 and 1."""
        return (self.y[:, None] == np.arange(self.n_classes)[:, None]).astype(float)

    @cached_property
    def in_train(self) -> Array:
        """In shape (sets, 1, samples), as 0 and 1."""
        return self.in_class.sum(axis=1, keepdims=True)

    @cached_property
    def class_averages(self) -> Array:
        """The weights (sets, classes, samples) that give each class's mean."""
        return _averages(self.in_class)

    @cached_property
    def grand_average(self) -> Array:
        """The weights (sets, 1, samples) that give the training set's mean."""
        return _averages(self.in_train)

    @cached_property
    def contrasts(self) -> Array:
        """The weights (sets, classes, samples) that give each class's mean less the grand mean."""
        present = self.in_class.any(axis=2, keepdims=True)
        return self.class_averages - present * self.grand_average

    @cached_property
    def training_rows(self) -> Array:
        """In shape (sets, the largest set's size). Held-out rows fill out the smaller sets."""
        held_out = self.y == HELD_OUT
        most = max((~held_out).sum(axis=1).max(), 1)
        return packed(held_out.argsort(kind="stable")[:, :most], np.int64)

    def residuals(self, values: Array) -> Array:
        """`values` (sets, k, samples) less their classes' means, and 0 where held out."""
        residuals = values * self.in_train
        residuals -= values @ self.class_averages.mT @ self.in_class
        return residuals

    def best_features(self, table: Table, count: int) -> Array:
        """The `count` features whose variance the classes best explain, best first.

        With no sample held out, that is the order of the F statistic.
        """
        sets, n = self.y.shape
        features = len(table.values)
        count = min(count, features)
        if not count:
            return np.empty((sets, 0), dtype=np.int64)
        contrasts = self._orthonormal_contrasts()
        parts = contrasts.reshape(-1, n) @ table.values.T
        places = _places(parts.reshape(sets, self.n_classes - 1, features), table.variance)

        each = np.arange(sets)[:, None]
        leaders = np.argpartition(places, count - 1)[:, :count]
        return leaders[each, np.argsort(places[each, leaders])]

    def _orthonormal_contrasts(self) -> Array:
        """Helmert's, of each class with those before it: they split the classes' sum of squares."""
        earlier = self.in_class.cumsum(axis=1)[:, :-1]
        n_earlier = earlier.sum(axis=2, keepdims=True)
        n_own = self.in_class[:, 1:].sum(axis=2, keepdims=True)
        length = np.sqrt(n_own * n_earlier / np.maximum(n_own + n_earlier, 1))
        return length * (self.class_averages[:, 1:] - _averages(earlier))


def ranked_columns(table: Table, y: Array, most: int) -> Array:
    """The places in X of the best features for the classes y (samples,), best first."""
    (best,) = Labellings(y[None], y.max() + 1).best_features(table, most)
    return table.columns[best]


@compiled(error_model="numpy", nogil=True)
def _places(parts: Array, variance: Array) -> Array:
    """Minus the merits, so that the best sort first, from `parts` (sets, contrasts, features).

    Of equal features the earlier must win, whatever rounding says, even if their merit is 0.
    """
    sets, contrasts, features = parts.shape
    places = np.zeros((sets, features))
    for s in range(sets):
        own = places[s]
        for c in range(contrasts):
            part = parts[s, c]
            for f in range(features):
                own[f] += part[f] * part[f]
        for f in range(features):
            own[f] = max(own[f] / variance[f], ROUNDING**2) * (ROUNDING * f - 1)
    return places


def _averages(marks: Array) -> Array:
    return marks / np.maximum(marks.sum(axis=-1, keepdims=True), 1)
