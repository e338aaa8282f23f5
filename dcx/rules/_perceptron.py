"""Rosenblatt's perceptron."""

import numpy as np

from dcx._engine.checks import Array, check_count
from dcx._engine.compiling import compiled
from dcx.rules._linear import LinearRule, dot


@compiled(inline="always")
def _rosenblatt(signed: Array, count: Array, epochs: int, best: Array) -> None:
    """Write to `best` the hyperplane that ended a pass over one fold with the fewest mistakes."""
    n, width = signed.shape
    plane = np.zeros(width)
    fewest = np.inf
    for _ in range(epochs):
        for i in range(n):
            for _ in range(count[i]):
                if dot(plane, signed[i]) <= 0:
                    for axis in range(width):
                        plane[axis] += signed[i, axis]
        mistakes = 0
        for i in range(n):
            wrong = dot(plane, signed[i]) <= 0
            mistakes += count[i] * wrong  # a branch here would slow the rule by a third
        if mistakes < fewest:
            fewest = mistakes
            for axis in range(width):
                best[axis] = plane[axis]
        if mistakes == 0:
            break


@compiled()
def _solve_folds(signed: Array, counts: Array, epochs: int) -> Array:
    """`signed` holds each point, with a 1 appended, times its label of ±1."""
    samples, folds, _ = counts.shape
    planes = np.zeros((samples, folds, signed.shape[2]))
    for s in range(samples):
        for f in range(folds):
            _rosenblatt(signed[s], counts[s, f], epochs, planes[s, f])
    return planes


class Perceptron(LinearRule):
    """Pass through the rows in order, moving the hyperplane towards each mistake.

    It stops when the sample is separated. If `epochs` passes do not get there, it keeps the
    hyperplane that ended a pass with the fewest mistakes. Row order matters, by design,
    and so do units and origin: it learns fastest from standardised features.

    Examples
    --------
    >>> Perceptron().fit([[0], [1], [3]], [0, 0, 1]).predict([[1], [3]]).tolist()
    [0, 1]
    """

    _tie = 0.0

    def __init__(self, *, epochs: int = 1000) -> None:
        self.epochs = epochs

    def _check(self, n: int, variables: int) -> None:
        check_count("epochs", self.epochs)

    def _hyperplanes(self, X: Array, sign: Array, counts: Array) -> Array:
        signed = np.dstack([X, np.ones_like(sign)]) * sign[..., None]
        return _solve_folds(signed, counts, int(self.epochs))
