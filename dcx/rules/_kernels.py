"""Rules that weigh votes by distance: window, Gaussian and Epanechnikov kernels, histogram."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dcx._engine.checks import Array, check_positive
from dcx._engine.compiling import compiled
from dcx._engine.lanes import DOUBLES, every, load, pad, total, where
from dcx._engine.rule import State
from dcx.rules._neighbours import LocalRule, measure

WINDOW, GAUSSIAN, EPANECHNIKOV = range(3)
ROUNDING = 1e-12  # votes this close are a tie, whatever order they were added in


@compiled(inline="always")
def _decay(t: Any) -> Any:
    """exp(−t) to 13 digits, as the 64th power of a Padé approximant; 0 once it is below 1e-17."""
    x = min(t, 40) * (1 / 64)
    xx = x * x
    even = 665280 + xx * (75600 + xx * (840 + xx))
    odd = x * (332640 + xx * (10080 + xx * 42))
    power = (even - odd) / (even + odd)
    for _ in range(6):
        power *= power
    return where(t <= 40, power, 0)


@compiled(error_model="numpy")
def _weigh(
    columns: Array, sign: Array, counts: Array, queries: Array, fold: Array, h2: float, kind: int
) -> Array:
    n = sign.shape[1]
    scores, distances = np.zeros(fold.shape), np.empty(n)
    for s in range(len(queries)):
        for q in range(queries.shape[1]):
            f = fold[s, q]
            nearest = measure(columns, counts, queries, (s, q, f), distances)
            votes, weights = every(0.0), every(0.0)
            for i in range(0, n, DOUBLES):
                distance = load(distances, (i,))
                if kind == GAUSSIAN:
                    weight = _decay((distance - nearest) * (1 / h2))
                elif kind == EPANECHNIKOV:
                    weight = max(h2 - distance, 0)
                else:
                    weight = where(distance <= h2, 1, 0)
                weight *= load(counts, (s, f, i))
                votes += weight * load(sign, (s, i))
                weights += weight
            vote, cast = total(votes), total(weights)
            if abs(vote) > ROUNDING * cast:
                scores[s, q] = vote / cast
    return scores


class _KernelRule(LocalRule):
    _kind: int

    def __init__(self, h: float) -> None:
        self.h = h

    def _check(self, n: int, variables: int) -> None:
        check_positive("h", self.h)

    def _score(self, state: State, queries: Array, fold: Array) -> Array:
        h2 = max(float(self.h) ** 2, float(np.finfo(float).tiny))
        return _weigh(*map(pad, state), queries, fold, h2, self._kind)


class MovingWindow(_KernelRule):
    """Take the majority among the points within distance h; an empty window is a tie.

    Examples
    --------
    >>> MovingWindow(1).fit([[0], [5]], ["a", "b"]).predict([[4], [99]]).tolist()
    ['b', 'a']
    """

    _kind, _unanimous = WINDOW, False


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

    _kind, _unanimous = EPANECHNIKOV, False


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
        shapes = (), (variables,)
        if np.shape(self.origin) not in shapes or not np.isfinite(self.origin).all():
            raise ValueError(
                f"origin must be 1 or {variables} finite numbers, not {self.origin!r}."
            )
        if self.bounds is not None and not (
            np.iterable(self.bounds)
            and len(self.bounds) == 2
            and all(np.shape(limit) in shapes for limit in self.bounds)
            and np.less(*self.bounds).all()
        ):
            raise ValueError(f"bounds must be (low, high) with low < high, not {self.bounds}.")

    def _cubes(self, X: Array) -> Array:
        cubes = np.floor((X - np.asarray(self.origin)) / self.h)
        if self.bounds is None:
            return cubes
        # Rounded, or a limit on a cube's face could open a sliver of the next cube.
        low, high = (np.round(np.subtract(end, self.origin) / self.h, 9) for end in self.bounds)
        return np.clip(cubes, np.floor(low), np.ceil(high) - 1)

    def _train(self, X: Array, y: Array, counts: Array) -> State:
        return super()._train(self._cubes(X), y, counts)

    def _score(self, state: State, queries: Array, fold: Array) -> Array:
        return _weigh(*map(pad, state), self._cubes(queries), fold, 0.25, WINDOW)
