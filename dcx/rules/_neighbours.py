"""The k-nearest-neighbour rule, and what it shares with the other rules that vote by distance.

The compiled loops take a block of queries at a time. The loop over those is always innermost,
where no turn depends on another, so that Numba can work on several queries at once.
"""

import numpy as np

from dcx._engine.checks import Array, check_count
from dcx._engine.compiling import compiled
from dcx._engine.rule import Rule, State, packed

BLOCK = 64  # queries; few enough that their distances stay in the processor's cache


@compiled(inline="always")
def counts_by_query(counts: Array, fold: Array) -> Array:
    """How often each point is in each query's fold: (n, m), from one sample's (folds, n)."""
    n = counts.shape[1]
    m = len(fold)
    by_query = np.empty((n, m), dtype=np.int32)
    one_fold = True
    for q in range(m):
        one_fold &= fold[q] == fold[0]
    for i in range(n):
        if one_fold:  # the usual case, and much the quicker
            count = counts[fold[0], i]
            for q in range(m):
                by_query[i, q] = count
        else:
            for q in range(m):
                by_query[i, q] = counts[fold[q], i]
    return by_query


@compiled(inline="always")
def squared_distances(X: Array, queries: Array, count: Array) -> Array:
    """From each point to each query, shape (n, m); infinite where the `count` (n, m) is zero."""
    n, m = count.shape
    variables = X.shape[1]
    columns = np.empty((variables, m))
    for axis in range(variables):
        for q in range(m):
            columns[axis, q] = queries[q, axis]
    distances = np.empty((n, m))
    for i in range(n):
        for q in range(m):
            distances[i, q] = 0.0 if count[i, q] else np.inf
        for axis in range(variables):
            coordinate = X[i, axis]
            for q in range(m):
                gap = coordinate - columns[axis, q]
                distances[i, q] += gap * gap
    return distances


@compiled(inline="always")
def least_distances(distances: Array) -> Array:
    """Each query's distance to its nearest point."""
    n, m = distances.shape
    nearest = np.empty(m)
    nearest[:] = np.inf
    for i in range(n):
        for q in range(m):
            nearest[q] = min(nearest[q], distances[i, q])
    return nearest


class LocalRule(Rule):
    """A rule that keeps its sample and lets the points near a query vote."""

    def _train(self, X: Array, y: Array, counts: Array) -> State:
        sign = packed(2 * y - 1)
        return X.copy(), sign, counts


@compiled(inline="always")
def _vote(distances: Array, count: Array, sign: Array, k: int, scores: Array) -> None:
    """Write each query's mean vote, widening a radius around it until k points are reached."""
    n, m = distances.shape
    radius = least_distances(distances)
    next_radius = np.empty(m)
    inside = np.zeros(m)  # how many points are nearer than the radius
    inside_vote = np.zeros(m)
    tied = np.empty(m)  # how many are exactly at it
    tied_vote = np.empty(m)
    for _ in range(k):  # each round reaches at least one more point
        tied[:] = 0
        tied_vote[:] = 0
        next_radius[:] = np.inf
        for i in range(n):
            vote = sign[i]
            for q in range(m):
                distance = distances[i, q]
                voters = count[i, q] * (distance == radius[q])
                tied[q] += voters
                tied_vote[q] += voters * vote
                beyond = distance if distance > radius[q] else np.inf
                next_radius[q] = min(next_radius[q], beyond)
        for q in range(m):
            if inside[q] + tied[q] < k:
                inside[q] += tied[q]
                inside_vote[q] += tied_vote[q]
                radius[q] = next_radius[q]
    for q in range(m):
        places_left = k - inside[q]
        # Whole numbers until the last division, so a tied vote is exactly zero.
        scores[q] = (inside_vote[q] * tied[q] + places_left * tied_vote[q]) / (tied[q] * k)


@compiled(error_model="numpy")
def _scores(state: State, queries: Array, fold: Array, k: int) -> Array:
    X, sign, counts = state
    samples, m = fold.shape
    scores = np.empty((samples, m))
    for s in range(samples):
        for start in range(0, m, BLOCK):
            stop = start + BLOCK
            count = counts_by_query(counts[s], fold[s, start:stop])
            distances = squared_distances(X[s], queries[s, start:stop], count)
            _vote(distances, count, sign[s], k, scores[s, start:stop])
    return scores


class KNN(LocalRule):
    """Take the majority among the k nearest points, by Euclidean distance.

    Points that tie for the last place share its votes equally, so row order never matters.
    With even k the vote can tie; it then goes to the first class.

    Examples
    --------
    >>> KNN(3).fit([[0], [1], [2], [9]], ["a", "b", "b", "a"]).predict([[0.1]]).tolist()
    ['b']
    """

    def __init__(self, k: int = 3) -> None:
        self.k = k

    def _check(self, n: int, variables: int) -> None:
        check_count("k", self.k)
        if self.k > n:
            raise ValueError(
                f"k={self.k} exceeds the {n} sample(s) left to train on. Lower k or add samples."
            )

    def _score(self, state: State, queries: Array, fold: Array) -> Array:
        return _scores(state, queries, fold, k=int(self.k))
