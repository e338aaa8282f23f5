"""Selecting and scaling the features inside every fold, for many labellings at once.

With two classes, F ranks features as does the absolute sum, over class 1, of the standardised
feature. Means and spreads do not depend on the labels, so they are found once for each fold. The
sum is found once for each labelling, and a fold only subtracts its own samples from it.
"""

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.compiling import compiled
from dcx._engine.rule import packed
from dcx.selection._gaps import known, value_or_mean


class Screening:
    """The folds that each leave out one group, and after them the whole sample."""

    def __init__(self, X: Array, groups: Array) -> None:
        self.whole_sample = int(groups.max()) + 1  # the number of the fold that holds nothing out
        self._held_out = groups == np.arange(self.whole_sample + 1)[:, None]
        # The shift changes no result, and keeps a large offset from swamping the sums.
        self._origin = np.fmin.reduce(X)
        self._X = X - self._origin
        self._means = np.array([known(self._X, out).means[0] for out in self._held_out])
        self._scales = _scales(self._X, self._held_out, self._means)

    def select(self, labellings: Array, k: int) -> Array:
        """Return the k columns of largest F, best first, in shape (labellings, folds, k)."""
        return _select(self._X, self._held_out, self._means, self._scales, labellings, k)

    def standardised(self, X: Array, rows: Array, folds: Array, columns: Array) -> Array:
        """Each set's `rows` and `columns` of X, on its fold's scale: (sets, rows, columns)."""
        fitted = self._origin, self._means, self._scales
        return _standardised(packed(X), rows, folds, columns, fitted)


@compiled()
def _standardised(
    X: Array, rows: Array, folds: Array, columns: Array, fitted: tuple[Array, Array, Array]
) -> Array:
    origin, means, scales = fitted
    sets, k = columns.shape
    values = np.empty((sets, rows.shape[1], k))
    for s in range(sets):
        fold = folds[s]
        for i in range(rows.shape[1]):
            row = X[rows[s, i]]
            for j in range(k):
                column = np.uint64(columns[s, j])  # an unsigned index is quicker
                mean = means[fold, column]
                value = value_or_mean(row[column] - origin[column], mean)
                values[s, i, j] = (value - mean) * scales[fold, column]
    return values


@compiled()
def _scales(X: Array, held_out: Array, means: Array) -> Array:
    """One over each fold's spreads once its gaps are filled, or 0 for a constant column."""
    scales = np.zeros(means.shape)
    for fold in range(len(held_out)):
        mean = means[fold]
        squares = np.zeros(len(mean))
        size = 0
        for i in range(len(X)):
            if not held_out[fold, i]:
                size += 1
                row = X[i]
                for j in range(len(mean)):
                    squares[j] += (value_or_mean(row[j], mean[j]) - mean[j]) ** 2
        for j in range(len(mean)):
            spread = np.sqrt(squares[j] / size)
            if spread > 1e-12 * mean[j]:
                scales[fold, j] = 1 / spread
    return scales


@compiled()
def _select(
    X: Array, held_out: Array, means: Array, scales: Array, labellings: Array, k: int
) -> Array:
    n, features = X.shape
    chosen = np.empty((len(labellings), len(held_out), k), dtype=np.int64)
    total = np.empty(features)  # of class 1's known values in the training set
    count = np.empty(features)
    merit = np.empty(features)
    for labelling in range(len(labellings)):
        y = labellings[labelling]
        whole_total = np.zeros(features)
        whole_count = np.zeros(features)
        for i in range(n):
            if y[i]:
                _add_known(X[i], 1.0, whole_total, whole_count)
        for fold in range(len(held_out)):
            for j in range(features):
                total[j] = whole_total[j]
                count[j] = whole_count[j]
            for i in range(n):
                if y[i] and held_out[fold, i]:
                    _add_known(X[i], -1.0, total, count)
            for j in range(features):
                merit[j] = abs(total[j] - count[j] * means[fold, j]) * scales[fold, j]
            _write_largest(merit, chosen[labelling, fold])
    return chosen


@compiled()
def _add_known(row: Array, sign: float, total: Array, count: Array) -> None:
    for j in range(len(row)):
        known = not np.isnan(row[j])
        total[j] += sign * row[j] if known else 0.0
        count[j] += sign if known else 0.0


@compiled()
def _write_largest(merit: Array, out: Array) -> None:
    """Write the positions of the largest merits, in order; of equals the earlier comes first."""
    to_beat = np.full(len(out), -1.0)
    lowest = -1.0
    for j in range(len(merit)):
        if merit[j] > lowest:
            place = min(j, len(out) - 1)
            while place > 0 and merit[j] > to_beat[place - 1]:
                to_beat[place] = to_beat[place - 1]
                out[place] = out[place - 1]
                place -= 1
            to_beat[place] = merit[j] + 1e-10  # rounding must not break a tie
            out[place] = j
            lowest = to_beat[-1]
