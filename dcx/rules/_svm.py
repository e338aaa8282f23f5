"""The linear support vector machine, solved exactly by an active-set method.

With signed multipliers β, the dual is: minimise ½‖w‖² − Σ βᵢyᵢ, where w = Σ βᵢxᵢ, Σ βᵢ = 0 and
each βᵢ lies between 0 and Cyᵢ. Point i would sit on its margin if the intercept were
yᵢ − w·xᵢ, its *residual*. At the optimum a point whose residual is above the intercept has βᵢ at
its upper limit, and one whose residual is below has βᵢ at its lower limit.

The solver keeps a few affinely independent *active* points on the margin, and moves the
multiplier of the worst violator, the *entering* point, while theirs make up for it. With few
variables that takes far fewer steps than pairwise updates, and a fold starts from the first
fold's answer.
"""

import warnings

import numpy as np

from dcx._engine.checks import Array, check_positive
from dcx._engine.compiling import compiled
from dcx._engine.rule import packed
from dcx.rules._linear import LinearRule, dot, project_out, solve_standardised

STANDARD_COST = 10.0  # C, for points whose mean squared distance from their centre is 1
COARSEST = 1e-3  # the most rounding error that a margin may have; libsvm's default tolerance
STIFFEST = 1e8  # C times the sum of squares along an axis; past this the penalty is negligible
MOST_STEPS = 1000  # for each point of the sample

# What rounding can do to each quantity, or below which it counts as zero.
RESIDUAL_ROUNDING = 1e-10  # at the least
SUM_ROUNDING = 1e-14  # of the largest that w·x could be
MULTIPLIER_ROUNDING = 1e-11  # of the multipliers' mean size
LEAST_RATE = 1e-11  # of an active multiplier's change, for each unit of the entering point's
LEAST_GAP = 1e-22  # of the largest squared length of a point

NO_POINT = -1


@compiled()
def _update_residuals(X: Array, sign: Array, beta: Array, w: Array, residuals: Array) -> None:
    """Write the normal `w` and the `residuals` that the multipliers imply."""
    for axis in range(len(w)):
        total = 0.0
        for i in range(len(X)):
            total += beta[i] * X[i, axis]
        w[axis] = total
    for i in range(len(X)):
        residuals[i] = sign[i] - dot(w, X[i])


@compiled(inline="always")
def _project(
    X: Array,
    entering: int,
    active: Array,
    size: int,
    rank: int,
    basis: Array,
    triangle: Array,
    mixture: Array,
) -> float:
    """Write the entering point's projection as an affine `mixture` of the `size` active points.

    Return its squared distance from that projection. `basis` and `triangle` are a QR factorisation
    of the active points less the first, of which `rank` rows are still valid. It is extended here,
    through to the entering point.
    """
    gap = 0.0
    for row in range(rank, size):
        point = active[row + 1] if row + 1 < size else entering
        for axis in range(X.shape[1]):
            basis[row, axis] = X[point, axis] - X[active[0], axis]
        gap = project_out(basis[row], basis, row, triangle[row])
        triangle[row, row] = np.sqrt(gap)
        if gap > 0:
            for axis in range(X.shape[1]):
                basis[row, axis] /= triangle[row, row]
    mixture[0] = 1
    for row in range(size - 2, -1, -1):
        total = triangle[size - 1, row]
        for later in range(row + 1, size - 1):
            total -= triangle[later, row] * mixture[later + 1]
        mixture[row + 1] = total / triangle[row, row]
        mixture[0] -= mixture[row + 1]
    return gap if size <= X.shape[1] else 0.0


@compiled(inline="always")
def _worst_violator(
    residuals: Array, beta: Array, low: Array, high: Array, active: Array, tolerance: float
) -> int:
    """The point furthest from its margin whose multiplier is free to mend that, or NO_POINT."""
    violator = NO_POINT
    worst = tolerance
    for i in range(len(residuals)):
        violation = residuals[i] - residuals[active[0]]
        if abs(violation) > worst:
            can_move = beta[i] < high[i] if violation > 0 else beta[i] > low[i]
            if can_move and i not in active:
                violator = i
                worst = abs(violation)
    return violator


@compiled()
def _optimise(X: Array, sign: Array, low: Array, high: Array, beta: Array, plane: Array) -> None:
    """Improve feasible multipliers until they are optimal, and write the hyperplane or NaN."""
    n, variables = X.shape
    w = plane[:variables]
    residuals = np.empty(n)
    mixture = np.empty(variables + 1)
    basis = np.empty((variables + 1, variables))
    triangle = np.empty((variables + 1, variables + 1))
    active = np.zeros(variables + 1, dtype=np.int64)
    size = 1  # how many points are active
    rank = 0  # how many rows of their factorisation are valid
    entering = NO_POINT
    largest_square = 0.0
    for i in range(n):
        largest_square = max(largest_square, dot(X[i], X[i]))

    for _ in range(MOST_STEPS * n):
        _update_residuals(X, sign, beta, w, residuals)
        if entering == NO_POINT:
            mass = 0.0
            for i in range(n):
                mass += abs(beta[i])
            tolerance = RESIDUAL_ROUNDING + SUM_ROUNDING * mass * largest_square
            if tolerance > COARSEST:
                plane[:] = np.nan
                return
            entering = _worst_violator(residuals, beta, low, high, active[:size], tolerance)
            if entering == NO_POINT:
                slack = MULTIPLIER_ROUNDING * mass / n
                plane[variables] = _intercept(residuals, low, high, beta, slack)
                return

        violation = residuals[entering] - residuals[active[0]]
        direction = 1.0 if violation > 0 else -1.0
        gap = _project(
            X, entering, active, size, rank, basis=basis, triangle=triangle, mixture=mixture
        )
        rank = size - 1

        # The step ends when the entering point reaches its limit, when an active point reaches
        # its own, or when the entering point reaches the margin.
        limit = high[entering] if violation > 0 else low[entering]
        step = abs(limit - beta[entering])
        leaving = NO_POINT  # a place in `active`
        for slot in range(size):
            point = active[slot]
            rate = -direction * mixture[slot]
            if abs(rate) > LEAST_RATE:
                own_limit = high[point] if rate > 0 else low[point]
                room = max((own_limit - beta[point]) / rate, 0.0)
                if room < step:
                    step = room
                    leaving = slot
        reaches_margin = gap > LEAST_GAP * largest_square and abs(violation) < step * gap
        if reaches_margin:
            step = abs(violation) / gap

        beta[entering] += direction * step
        for slot in range(size):
            beta[active[slot]] -= direction * step * mixture[slot]

        if reaches_margin:
            active[size] = entering
            size += 1
            entering = NO_POINT
        elif leaving == NO_POINT:
            beta[entering] = limit
            entering = NO_POINT
        else:
            point = active[leaving]
            beta[point] = high[point] if direction * mixture[leaving] < 0 else low[point]
            size -= 1
            rank = max(leaving - 1, 0)
            for slot in range(leaving, size):
                active[slot] = active[slot + 1]
            if size == 0:  # some point must stay active, to set the intercept
                active[0] = entering
                size = 1
                entering = NO_POINT
    raise RuntimeError("The SVM did not converge. Scale the features or lower C.")


@compiled()
def _intercept(residuals: Array, low: Array, high: Array, beta: Array, slack: float) -> float:
    """The middle of the optimal intercepts, as libsvm takes it; usually there is only one."""
    least = -np.inf
    most = np.inf
    for i in range(len(residuals)):
        if beta[i] < high[i] - slack:
            least = max(least, residuals[i])
        if beta[i] > low[i] + slack:
            most = min(most, residuals[i])
    return (least + most) / 2


@compiled(inline="always")
def _make_feasible(start: Array, low: Array, high: Array, beta: Array) -> None:
    """Write to `beta` the multipliers `start`, cut to the limits and brought back to a sum of 0."""
    surplus = 0.0
    for i in range(len(beta)):
        beta[i] = min(max(start[i], low[i]), high[i])
        surplus += beta[i] - start[i]
    for i in range(len(beta)):
        if beta[i] * surplus > 0:
            cut = beta[i] if abs(beta[i]) < abs(surplus) else surplus
            beta[i] -= cut
            surplus -= cut


@compiled()
def _solve_folds(X: Array, sign: Array, counts: Array, C: float) -> Array:
    samples, n, variables = X.shape
    folds = counts.shape[1]
    planes = np.zeros((samples, folds, variables + 1))
    low = np.empty(n)
    high = np.empty(n)
    beta = np.empty(n)
    start = np.empty(n)  # the first fold's multipliers, once they are known
    for s in range(samples):
        start[:] = 0
        for f in range(folds):
            for i in range(n):
                limit = C * counts[s, f, i] * sign[s, i]
                low[i] = min(limit, 0.0)
                high[i] = max(limit, 0.0)
            _make_feasible(start, low, high, beta)
            _optimise(X[s], sign[s], low, high, beta, planes[s, f])
            if f == 0 and not np.isnan(planes[s, f, 0]):
                for i in range(n):
                    start[i] = beta[i]
    return planes


def _solve_along(axes: Array, X: Array, sign: Array, counts: Array, C: float) -> Array:
    """Solve in the coordinates ``X @ axes``, and return hyperplanes in those of X."""
    planes = _solve_folds(packed(X @ axes), sign, counts, C)
    normals = planes[..., :-1] @ axes.mT
    return np.dstack([normals, planes[..., -1]])


def _solve(X: Array, sign: Array, counts: Array, C: float) -> Array:
    """Every fold's hyperplane, in the units of X."""
    centre = X.mean(axis=1, keepdims=True)
    points = X - centre
    if X.shape[2] > X.shape[1]:  # n points span at most n dimensions
        axes = np.linalg.qr(points.mT).Q
        planes = _solve_along(axes, points, sign, counts, C)
    else:
        planes = _solve_folds(packed(points), sign, counts, C)
    lost = np.isnan(planes)
    if lost.any():
        # In large units, overlapping classes make w a small difference of huge terms. Shrink
        # the longest axes until their penalty is just negligible, which keeps the optimum.
        _, lengths, directions = np.linalg.svd(points, full_matrices=False)
        shrinkage = np.maximum(lengths * np.sqrt(C / STIFFEST), 1)
        axes = directions.mT / shrinkage[:, None]
        planes = np.where(lost, _solve_along(axes, points, sign, counts, C), planes)
    if np.isnan(planes).any():
        raise ValueError("The SVM ran out of precision: standardise the features, or lower C.")
    planes[..., -1] -= (planes[..., :-1] * centre).sum(axis=2)
    return planes


def _solve_at_standard_cost(X: Array, sign: Array, counts: Array) -> Array:
    """Solve for standardised points, at a cost that allows for the number of their variables."""
    varying = X.any(axis=1).sum(axis=1)
    radius = np.sqrt(np.maximum(varying, 1))[:, None, None]
    planes = _solve(X / radius, sign, counts, STANDARD_COST)
    planes[..., :-1] /= radius
    return planes


class LinearSVM(LinearRule):
    r"""Minimise :math:`\tfrac12\|w\|^2 + C \sum_i \max(0, 1 - y_i (w \cdot x_i + b))`.

    Parameters
    ----------
    C : "auto" or float
        "auto" standardises the d features that vary in the training set and takes C = 10/d, so
        that their units do not matter. A number is the cost in the features' own units, and gives
        the optimum of scikit-learn's ``SVC(kernel="linear")``. Either way, ``coef_`` is in the
        features' own units.

    Examples
    --------
    >>> LinearSVM().fit([[0], [0.001], [0.003]], [0, 0, 1]).predict([[0], [0.003]]).tolist()
    [0, 1]
    >>> svm = LinearSVM(C=100).fit([[0], [1], [3]], [0, 0, 1])
    >>> svm.coef_.round(6).tolist(), svm.intercept_.round(6).tolist()
    ([[1.0]], [-2.0])
    """

    def __init__(self, C: float | str = "auto") -> None:
        self.C = C

    def _check(self, n: int, variables: int) -> None:
        if self.C != "auto":
            check_positive("C", self.C)

    def _hyperplanes(self, X: Array, sign: Array, counts: Array) -> Array:
        if self.C == "auto":
            return solve_standardised(_solve_at_standard_cost, X, sign, counts)
        C = float(self.C)
        points = X - X.mean(axis=1, keepdims=True)
        stiffness = C * np.einsum("snv,snv->s", points, points)
        varies = (X != X[:, :1]).any(axis=(1, 2))
        if (varies & (stiffness < 100 * self._tie)).any():
            warnings.warn(
                f"With C={C:g} and features this small, their effect on the SVM is lost to "
                'rounding: standardise them, or raise C, or leave it at "auto".',
                stacklevel=2,
            )
        return _solve(X, sign, counts, C)
