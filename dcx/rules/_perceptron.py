"""Rosenblatt's perceptron."""

import numpy as np

from dcx._engine.checks import Array, check_count
from dcx._engine.compiling import compiled
from dcx._engine.rule import in_sorted_order
from dcx.rules._linear import LinearRule, dot, solve_standardised

GOLDEN = (5**0.5 - 1) / 2  # its multiples, modulo 1, put neighbouring rows far apart


@compiled(inline="always")
def _rosenblatt(signed: Array, epochs: int, best: Array) -> None:
    """Write to `best` the hyperplane that ended a pass over the rows with the fewest mistakes."""
    n, width = signed.shape
    plane = np.zeros(width)
    fewest = np.inf
    for _ in range(epochs):
        for i in range(n):
            if dot(plane, signed[i]) <= 0:
                for axis in range(width):
                    plane[axis] += signed[i, axis]
        mistakes = 0
        for i in range(n):
            mistakes += dot(plane, signed[i]) <= 0  # a branch here would slow the rule by a third
        if mistakes < fewest:
            fewest = mistakes
            for axis in range(width):
                best[axis] = plane[axis]
        if mistakes == 0:
            break


@compiled()
def _solve_folds(signed: Array, counts: Array, epochs: int, mix: bool) -> Array:
    """`signed` holds each point, with a 1 appended, times its label of ±1."""
    samples, folds, n = counts.shape
    planes = np.zeros((samples, folds, signed.shape[2]))
    for s in range(samples):
        for f in range(folds):
            rows = np.repeat(np.arange(n), counts[s, f])
            if mix:
                rows = rows[np.argsort(np.arange(len(rows)) * GOLDEN % 1)]
            _rosenblatt(signed[s][rows], epochs, planes[s, f])
    return planes


class Perceptron(LinearRule):
    """Pass through the rows, moving the hyperplane towards each mistake.

    It stops when the sample is separated. If `epochs` passes do not get there, it keeps the
    hyperplane that ended a pass with the fewest mistakes.

    Parameters
    ----------
    epochs : int
    raw : bool
        False standardises the features and mixes the rows, so that units, origin and row order
        do not matter. True takes both as they come, as Rosenblatt's algorithm does.

    Examples
    --------
    >>> Perceptron().fit([[0], [1], [3]], [0, 0, 1]).predict([[1], [3]]).tolist()
    [0, 1]
    """

    _tie = 0.0

    def __init__(self, *, epochs: int = 1000, raw: bool = False) -> None:
        self.epochs = epochs
        self.raw = raw

    def _check(self, n: int, variables: int) -> None:
        check_count("epochs", self.epochs)

    def _hyperplanes(self, X: Array, sign: Array, counts: Array) -> Array:
        if self.raw:
            return self._solve(X, sign, counts)
        return solve_standardised(self._solve, *in_sorted_order(X, sign, counts))

    def _solve(self, X: Array, sign: Array, counts: Array) -> Array:
        signed = np.dstack([X, np.ones_like(sign)]) * sign[..., None]
        return _solve_folds(signed, counts, int(self.epochs), mix=not self.raw)
