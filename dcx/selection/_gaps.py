"""Missing values. Wherever a gap is filled, it is by the mean of its column's training rows."""

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.compiling import compiled
from dcx._engine.rule import packed


def known_means(X: Array, members: Array | None = None) -> Array:
    """Each column's mean without its gaps, or 0 if it has nothing else.

    `members` (sets, samples) marks sets of rows, and gives means of shape (sets, features).
    """
    weights = np.ones(len(X)) if members is None else members.astype(float)
    known = ~np.isnan(X)
    # Unlike a matrix product, einsum adds in one order on every processor.
    sums = np.einsum("...n,nf->...f", weights, np.where(known, X, 0))
    return sums / np.maximum(weights @ known, 1)


def filled(X: Array, means: Array) -> Array:
    """X (rows, features) with its gaps filled by `means` (features,)."""
    return filled_for_each(X[None], means[None])[0]


def filled_for_each(tables: Array, means: Array) -> Array:
    """A table for each row of `means` (sets, features), from its own or from one that all share.

    `tables` is (sets, rows, features) or (1, rows, features).
    """
    return _fill(packed(tables), packed(means))


@compiled(inline="always")
def value_or_mean(value: float, mean: float) -> float:
    return mean if np.isnan(value) else value


@compiled()
def _fill(tables: Array, means: Array) -> Array:
    """Among scattered gaps, np.where would take as long as training the rule."""
    sets, features = means.shape
    out = np.empty((sets, tables.shape[1], features))
    for s in range(sets):
        mean = means[s]
        for i in range(tables.shape[1]):
            row = tables[s % len(tables), i]
            new_row = out[s, i]
            for f in range(features):
                new_row[f] = value_or_mean(row[f], mean[f])
    return out
