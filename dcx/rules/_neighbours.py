"""The k-nearest-neighbour rule."""

import numpy as np

from dcx._engine.checks import Array, check_count
from dcx._engine.compiling import compiled
from dcx._engine.lanes import DOUBLES, every, least, load, pad, store, total, where
from dcx._engine.rule import Rule, State, packed


@compiled(inline="always")
def measure(columns: Array, counts: Array, queries: Array, ask: tuple, out: Array) -> float:
    """Write a query's squared distance to each point, and return the least.

    `ask` is its sample, its place there and its fold. A point outside the fold is infinitely far.
    """
    (s, q, f), (_, variables, n), nearest = ask, columns.shape, every(np.inf)
    for i in range(0, n, DOUBLES):
        distance = every(0.0)
        for axis in range(variables):
            gap = load(columns, (s, axis, i)) - queries[s, q, axis]
            distance += gap * gap
        distance = where(load(counts, (s, f, i)) > 0, distance, np.inf)
        store(out, (i,), distance)
        nearest = min(nearest, distance)
    return least(nearest)


class LocalRule(Rule):
    """A rule that keeps its sample and lets the points near a query vote."""

    def _train(self, X: Array, y: Array, counts: Array) -> State:
        # `_score` pads these, since a rule that was pickled earlier may hold them unpadded.
        return X.transpose(0, 2, 1).copy(), packed(2 * y - 1), counts


@compiled(error_model="numpy")
def _vote(columns: Array, sign: Array, counts: Array, queries: Array, fold: Array, k: int) -> Array:
    n = sign.shape[1]
    scores, distances = np.empty(fold.shape), np.empty(n)
    for s in range(len(queries)):
        for q in range(queries.shape[1]):
            f = fold[s, q]
            reach = measure(columns, counts, queries, (s, q, f), distances)
            inside = inside_vote = tied = tied_vote = 0.0
            for _ in range(k):  # each round takes in the nearest of the points that are left
                there, votes, beyond = every(0.0), every(0.0), every(np.inf)
                for i in range(0, n, DOUBLES):
                    distance = load(distances, (i,))
                    count = where(distance == reach, load(counts, (s, f, i)), 0)
                    there += count
                    votes += count * load(sign, (s, i))
                    beyond = min(beyond, where(distance > reach, distance, np.inf))
                tied, tied_vote = total(there), total(votes)
                if inside + tied >= k:
                    break
                inside, inside_vote, reach = inside + tied, inside_vote + tied_vote, least(beyond)
            # Whole numbers until the last division, so a tied vote is exactly zero.
            scores[s, q] = (inside_vote * tied + (k - inside) * tied_vote) / (tied * k)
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
        return _vote(*map(pad, state), queries, fold, int(self.k))
