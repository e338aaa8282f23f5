"""Rules that weigh votes by distance: window, Gaussian and Epanechnikov kernels, histogram."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dcx._engine.checks import Array, check_positive
from dcx._engine.compiling import compiled
from dcx._engine.rule import State
from dcx.rules._neighbours import (
    BLOCK,
    LocalRule,
    counts_by_query,
    least_distances,
    squared_distances,
)

WINDOW, GAUSSIAN, EPANECHNIKOV = range(3)
ROUNDING = 1e-12  # votes this close are a tie, whatever order they were added in
FARTHEST = 40.0  # past this, exp(−t) is below 1e-17 and counts as zero
PARTIAL_SUMS = 8  # votes are added pairwise from this many, as NumPy adds; a power of two


@compiled(inline="always")
def _decay(t: float) -> float:
    """exp(−t) to 13 digits, as the 64th power of a Padé approximant.

    Numba can work this out for several numbers at once, which it cannot do with `np.exp`.
    """
    x = t / 64 if t <= FARTHEST else 0.0
    xx = x * x
    even = 665280 + xx * (75600 + xx * (840 + xx))
    odd = x * (332640 + xx * (10080 + xx * 42))
    power = (even - odd) / (even + odd)
    for _ in range(6):
        power *= power
    return power if t <= FARTHEST else 0.0


@compiled(inline="always")
def _apply_kernel(distances: Array, h2: float, kind: int) -> Array:
    """Turn squared distances (n, m) into weights, in place. `h2` is the squared width."""
    n, m = distances.shape
    if kind == GAUSSIAN:
        nearest = least_distances(distances)
        for i in range(n):
            for q in range(m):
                distances[i, q] = _decay((distances[i, q] - nearest[q]) * (1 / h2))
    elif kind == EPANECHNIKOV:
        for i in range(n):
            for q in range(m):
                distances[i, q] = max(h2 - distances[i, q], 0.0)
    else:
        for i in range(n):
            for q in range(m):
                distances[i, q] = 1.0 if distances[i, q] <= h2 else 0.0
    return distances


@compiled(inline="always")
def _vote(weights: Array, count: Array, sign: Array, scores: Array) -> None:
    """Write each query's weighted mean vote, or zero for a tie."""
    n, m = weights.shape
    votes = np.zeros((PARTIAL_SUMS, m))
    totals = np.zeros((PARTIAL_SUMS, m))
    for i in range(n):
        part = i % PARTIAL_SUMS
        vote = sign[i]
        for q in range(m):
            weight = weights[i, q] * count[i, q]
            votes[part, q] += weight * vote
            totals[part, q] += weight
    half = PARTIAL_SUMS // 2
    while half:
        for part in range(half):
            for q in range(m):
                votes[part, q] += votes[part + half, q]
                totals[part, q] += totals[part + half, q]
        half //= 2
    for q in range(m):
        decided = abs(votes[0, q]) > ROUNDING * totals[0, q]
        scores[q] = votes[0, q] / totals[0, q] if decided else 0.0


@compiled(error_model="numpy")
def _scores(state: State, queries: Array, fold: Array, h2: float, kind: int) -> Array:
    X, sign, counts = state
    samples, m = fold.shape
    scores = np.empty((samples, m))
    for s in range(samples):
        for start in range(0, m, BLOCK):
            stop = start + BLOCK
            count = counts_by_query(counts[s], fold[s, start:stop])
            distances = squared_distances(X[s], queries[s, start:stop], count)
            weights = _apply_kernel(distances, h2, kind)
            _vote(weights, count, sign[s], scores[s, start:stop])
    return scores


class _KernelRule(LocalRule):
    _kind: int

    def __init__(self, h: float) -> None:
        self.h = h

    def _check(self, n: int, variables: int) -> None:
        check_positive("h", self.h)

    def _score(self, state: State, queries: Array, fold: Array) -> Array:
        h2 = max(float(self.h) ** 2, float(np.finfo(float).tiny))
        return _scores(state, queries, fold, h2=h2, kind=self._kind)


class MovingWindow(_KernelRule):
    """Take the majority among the points within distance h; an empty window is a tie.

    Examples
    --------
    >>> MovingWindow(1).fit([[0], [5]], ["a", "b"]).predict([[4], [99]]).tolist()
    ['b', 'a']
    """

    _kind = WINDOW
    _unanimous = False


class GaussianKernel(_KernelRule):
    r"""Weigh each point's vote by :math:`\exp(-\|x - x_i\|^2 / h^2)`.

    Weights are taken relative to the nearest point's, so they never all underflow: far from
    the data, or with tiny h, the rule becomes the nearest-neighbour rule.

    Examples
    --------
    >>> GaussianKernel(0.01).fit([[0], [5]], ["a", "b"]).predict([[4], [99]]).tolist()
    ['b', 'b']
    """

    _kind = GAUSSIAN


class EpanechnikovKernel(_KernelRule):
    r"""Weigh each vote by :math:`\max(0, 1 - \|x - x_i\|^2 / h^2)`; an empty window is a tie.

    Examples
    --------
    >>> EpanechnikovKernel(9).fit([[0], [5]], ["a", "b"]).predict([[4], [99]]).tolist()
    ['b', 'a']
    """

    _kind = EPANECHNIKOV
    _unanimous = False


class CubicHistogram(LocalRule):
    """Take the majority in the query's cube of side h; an empty cube is a tie.

    Parameters
    ----------
    h : float
    origin : float or array-like of shape (variables,)
        A corner of one cube. Cubes include their lower faces.
    bounds : (low, high), optional
        Points beyond these limits count in the outermost cubes. Each limit is one number, or
        one for each variable. By default the cubes go on for ever.

    Examples
    --------
    >>> X, y = [[0.1], [0.9]], ["a", "b"]
    >>> CubicHistogram(1 / 3).fit(X, y).predict([[1.1]]).tolist()
    ['a']
    >>> CubicHistogram(1 / 3, bounds=(0, 1)).fit(X, y).predict([[1.1]]).tolist()
    ['b']
    """

    _unanimous = False

    def __init__(
        self, h: float, origin: ArrayLike = 0.0, bounds: tuple[ArrayLike, ArrayLike] | None = None
    ) -> None:
        self.h = h
        self.origin = origin
        self.bounds = bounds

    def _check(self, n: int, variables: int) -> None:
        check_positive("h", self.h)
        shapes = [(), (variables,)]
        if np.shape(self.origin) not in shapes or not np.isfinite(self.origin).all():
            raise ValueError(
                f"origin must be 1 or {variables} finite numbers, not {self.origin!r}."
            )
        if self.bounds is not None and not _are_bounds(self.bounds, shapes):
            raise ValueError(f"bounds must be (low, high) with low < high, not {self.bounds}.")

    def _cubes(self, X: Array) -> Array:
        """The number of each point's cube along each variable."""
        cubes = np.floor((X - np.asarray(self.origin)) / self.h)
        if self.bounds is None:
            return cubes
        # Rounded, or a limit on a cube's face could open a sliver of the next cube.
        low, high = self.bounds
        first = np.floor(np.round(np.subtract(low, self.origin) / self.h, 9))
        last = np.ceil(np.round(np.subtract(high, self.origin) / self.h, 9)) - 1
        return np.clip(cubes, first, last)

    def _train(self, X: Array, y: Array, counts: Array) -> State:
        return super()._train(self._cubes(X), y, counts)

    def _score(self, state: State, queries: Array, fold: Array) -> Array:
        # Cubes are numbered in whole steps, so a window of half a step holds the query's alone.
        return _scores(state, self._cubes(queries), fold, h2=0.5**2, kind=WINDOW)


def _are_bounds(bounds: Any, shapes: list[tuple[int, ...]]) -> bool:
    """Whether this is a pair of limits, each of one of the `shapes`, with the lower first."""
    try:
        low, high = bounds
    except (TypeError, ValueError):
        return False
    if np.shape(low) not in shapes or np.shape(high) not in shapes:
        return False
    return bool(np.less(low, high).all())
