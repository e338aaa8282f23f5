"""Finding the samples that repeat each other, exactly or nearly."""

import numpy as np
from scipy.stats import poisson, rankdata

from dcx._engine.checks import Array

NEIGHBOURHOOD = 5  # a copy is measured against this neighbour, so up to five of a kind are found
NEAR_FALSE_ALARMS = 0.001
EXACT_FALSE_ALARMS = 0.01
NEGLIGIBLE = 0.001  # of an identical pair that is expected by chance
MOST_COLUMNS = 5000  # evenly spaced ones tell a near copy as well as all would


def copies(X: Array, ranks: Array) -> Array:
    """Pairs of rows that repeat each other, in shape (pairs, 2). Identical rows share a rank."""
    identical = np.triu(ranks[:, None] == ranks, 1)
    found = _near(X) & ~identical
    if _too_many_for_chance(X, identical.sum()):
        found |= identical
    return np.argwhere(found)


def _too_many_for_chance(X: Array, identical_pairs: int) -> bool:
    """Whether more rows are identical than a few coarse, independent columns would make so."""
    if not identical_pairs:
        return False
    pairs = len(X) * (len(X) - 1) / 2
    expected = pairs
    for column in X.T:
        if expected < NEGLIGIBLE:
            break
        counts = np.unique(column, return_counts=True)[1]
        agreeing_pairs = float(counts @ (counts - 1)) / 2
        expected *= agreeing_pairs / pairs
    return poisson.sf(identical_pairs - 1, expected) < EXACT_FALSE_ALARMS


def _near(X: Array) -> Array:
    """Mark, above the diagonal, the pairs that are closer than chance allows.

    Among points spread in m dimensions, a neighbour lies within a share r of the distance to a
    farther one with probability r^m. The participation ratio stands in for m.
    """
    n, features = X.shape
    columns = X[:, :: 1 + features // MOST_COLUMNS]
    # Ranks keep a few outliers from making all the other samples look close.
    ranks = rankdata(columns, axis=0, nan_policy="omit")
    middle_rank = (np.isfinite(ranks).sum(axis=0) + 1) / 2
    points = np.nan_to_num(ranks - middle_rank)

    gram = points @ points.T
    lengths = gram.diagonal()
    distances = np.sqrt(np.maximum(lengths + lengths[:, None] - 2 * gram, 0))
    own_reach = np.sort(distances)[:, min(NEIGHBOURHOOD, n - 1)]
    reach = np.minimum(own_reach, own_reach[:, None])
    participation_ratio = gram.trace() ** 2 / max((gram**2).sum(), 1)

    near = np.triu(distances < reach / 2, 1)
    for a, b in np.argwhere(near):
        dimensions = min(participation_ratio, np.count_nonzero(points[a] != points[b]))
        chance = (distances[a, b] / reach[a, b]) ** dimensions
        near[a, b] = NEIGHBOURHOOD * n * chance < NEAR_FALSE_ALARMS
    return near
