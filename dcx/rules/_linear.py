"""What the rules that find a hyperplane share."""

from collections.abc import Callable

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.compiling import compiled
from dcx._engine.rule import Rule, State, for_each_query, lone_class, packed
from dcx.rules._scaling import centres_and_spreads


@compiled(inline="always")
def dot(a: Array, b: Array) -> float:
    """An inner product in plain order: quicker than BLAS for a few variables."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compiled()
def project_out(vector: Array, basis: Array, rank: int, coordinates: Array) -> float:
    """Remove the parts of `vector` along the first `rank` orthonormal rows of `basis`.

    Write those parts to `coordinates`, and return the squared length of what is left.
    """
    for row in range(rank):
        coordinates[row] = dot(vector, basis[row])
        for axis in range(len(vector)):
            vector[axis] -= coordinates[row] * basis[row, axis]
    return dot(vector, vector)


def solve_standardised(
    solve: Callable[[Array, Array, Array], Array], X: Array, sign: Array, counts: Array
) -> Array:
    """Call ``solve(X, sign, counts)`` in each fold's standard units; return planes in those of X.

    A constant variable, and a point that the fold leaves out, reach `solve` as zeros.
    """
    samples, folds, _ = counts.shape
    planes = np.empty((samples, folds, X.shape[2] + 1))
    for f in range(folds):
        count = packed(counts[:, [f]], np.int32)
        centre, spread = centres_and_spreads(X, count)  # (samples, 1, variables)
        points = np.where(count.mT > 0, (X - centre) / spread, 0.0)
        plane = solve(points, sign, count)
        plane[..., :-1] /= spread
        plane[..., -1] -= (plane[..., :-1] * centre).sum(axis=2)
        planes[:, [f]] = plane
    return planes


class LinearRule(Rule):
    """A rule whose score is ``x @ coef_[0] + intercept_[0]``."""

    _tie = 1e-9  # with the margin at 1, a smaller score is rounding error

    def _hyperplanes(self, X: Array, sign: Array, counts: Array) -> Array:
        """Return (samples, folds, variables + 1) coefficients, the intercept last."""
        raise NotImplementedError

    @property
    def coef_(self) -> Array:
        """The hyperplane's normal, shape (1, variables)."""
        (planes,) = self._fitted()
        return planes[:, :-1]

    @property
    def intercept_(self) -> Array:
        """The score at the origin, shape (1,)."""
        (planes,) = self._fitted()
        return planes[:, -1]

    def _train(self, X: Array, y: Array, counts: Array) -> State:
        sign = packed(2 * y - 1)
        planes = self._hyperplanes(X, sign, counts)
        lone = lone_class(y, counts)
        planes[lone != 0] = 0
        planes[..., -1] += lone
        return (planes,)

    def _score(self, state: State, queries: Array, fold: Array) -> Array:
        (planes,) = state
        plane = for_each_query(planes, fold)
        score = np.einsum("smv,smv->sm", plane[..., :-1], queries) + plane[..., -1]
        return np.where(np.abs(score) < self._tie, 0.0, score)
