"""Missing values. Wherever a gap is filled, it is by the mean of its column's training rows."""

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.compiling import compiled
from dcx._engine.rule import packed


def known_means(X: Array, members: Array | None = None) -> Array:
    """Each column's mean without its gaps, or 0 if it has nothing else.

    `members` (sets, samples) marks sets of rows, and gives means of shape (sets, features).
    """
    if members is None:
        return known_means(X, np.ones((1, len(X)), dtype=bool))[0]
    return _known_means(packed(X), packed(members, np.bool_))


def filled(X: Array, means: Array) -> Array:
    """X (rows, features) with its gaps filled by `means` (features,)."""
    tables = np.array(X[None], dtype=float, order="C")
    fill_each(tables, means[None])
    return tables[0]


@compiled(inline="always")
def value_or_mean(value: float, mean: float) -> float:
    return mean if np.isnan(value) else value


@compiled(nogil=True)
def fill_each(tables: Array, means: Array) -> None:
    """Fill, in place, the gaps of `tables` (sets, rows, features) by `means` (sets, features).

    Among scattered gaps, np.where would take as long as training the rule.
    """
    for s in range(len(tables)):
        mean = means[s]
        for row in tables[s]:
            for f in range(len(row)):
                row[f] = value_or_mean(row[f], mean[f])


@compiled(error_model="numpy", nogil=True)
def _known_means(X: Array, members: Array) -> Array:
    """Unlike a matrix product, this adds in one order on every processor."""
    n, features = X.shape
    means = np.zeros((len(members), features))
    for s in range(len(members)):
        sums = means[s]
        counts = np.zeros(features)
        for i in range(n):
            if members[s, i]:
                row = X[i]
                for f in range(features):
                    sums[f] += value_or_mean(row[f], 0.0)
                    counts[f] += not np.isnan(row[f])
        for f in range(features):
            sums[f] /= max(counts[f], 1)
    return means
