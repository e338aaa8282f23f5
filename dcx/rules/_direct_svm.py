"""DirectSVM, a geometric short cut towards the maximal margin."""

import numpy as np

from dcx._engine.checks import Array, check_count
from dcx._engine.compiling import compiled
from dcx._engine.rule import in_sorted_order
from dcx.rules._linear import LinearRule, dot, project_out

DEPENDENT = 1e-18  # a direction that keeps less of its squared length than this is not a new one
MARGIN_ROUNDING = 1e-9  # a point this near its margin is on it


@compiled()
def _closest_pair(X: Array, sign: Array, count: Array) -> list[int]:
    """The closest points of opposite classes that do not coincide, or [-1, -1]."""
    pair = [-1, -1]
    closest = np.inf
    for i in range(len(X)):
        for j in range(len(X)):
            if sign[i] < sign[j] and count[i] and count[j]:
                distance = 0.0
                for axis in range(X.shape[1]):
                    distance += (X[i, axis] - X[j, axis]) ** 2
                if 0 < distance < closest:
                    pair[0] = i
                    pair[1] = j
                    closest = distance
    return pair


@compiled()
def _through(X: Array, sign: Array, support: list[int], basis: Array, plane: Array) -> bool:
    """Find the widest hyperplane with all of `support` on its margins; False if there is none."""
    variables = X.shape[1]
    first = support[0]
    coordinates = np.empty(len(support))
    w = plane[:variables]
    w[:] = 0
    for row in range(len(support) - 1):
        point = support[row + 1]
        direction = basis[row]
        for axis in range(variables):
            direction[axis] = X[point, axis] - X[first, axis]
        shortfall = sign[point] - sign[first] - dot(w, direction)
        squared_length = dot(direction, direction)
        remainder = project_out(direction, basis, row, coordinates)
        if remainder <= DEPENDENT * squared_length:
            return False
        for axis in range(variables):
            w[axis] += shortfall * direction[axis] / remainder
            direction[axis] /= np.sqrt(remainder)
    plane[variables] = sign[first] - dot(w, X[first])
    return True


@compiled()
def _room_on_margins(X: Array, count: Array, member: int) -> int:
    """One more than the variables that vary in the fold, to which the point `member` belongs."""
    room = 1
    for axis in range(X.shape[1]):
        for i in range(len(X)):
            if count[i] and X[i, axis] != X[member, axis]:
                room += 1
                break
    return room


@compiled(inline="always")
def _drop_oldest(support: list[int], sign: Array) -> None:
    """Remove the oldest point that is not the last of its class."""
    for slot in range(len(support)):
        class_size = 0
        for point in support:
            if sign[point] == sign[support[slot]]:
                class_size += 1
        if class_size > 1:
            support.pop(slot)
            break


@compiled()
def _solve_fold(X: Array, sign: Array, count: Array, steps: int, best: Array) -> None:
    """Write the fold's hyperplane to `best`, which must hold zeros."""
    n, variables = X.shape
    support = _closest_pair(X, sign, count)
    if support[0] < 0:  # the classes coincide, or one is missing: the majority decides
        for i in range(n):
            best[variables] += sign[i] * count[i]
        return
    room = _room_on_margins(X, count, support[0])
    basis = np.empty((min(n, variables + 1), variables))
    plane = np.empty(variables + 1)
    w = plane[:variables]
    least_cost = (np.inf, 0.0)
    for _ in range(steps):
        if not _through(X, sign, support, basis, plane):
            return
        mistakes = 0.0
        lowest_margin = np.inf
        worst = -1
        for i in range(n):
            margin = sign[i] * (dot(w, X[i]) + plane[variables])
            wrong = margin <= 0
            mistakes += count[i] * wrong  # quicker than a branch
            if count[i] and margin < lowest_margin:
                lowest_margin = margin
                worst = i
        cost = (mistakes, -lowest_margin / np.sqrt(dot(w, w)))
        if cost < least_cost:
            least_cost = cost
            for axis in range(variables + 1):
                best[axis] = plane[axis]
        if lowest_margin > 1 - MARGIN_ROUNDING:
            return
        support.append(worst)
        if len(support) > room:
            _drop_oldest(support, sign)


@compiled()
def _solve_folds(X: Array, sign: Array, counts: Array, steps: int) -> Array:
    planes = np.zeros((len(X), counts.shape[1], X.shape[2] + 1))
    for s in range(len(X)):
        for f in range(counts.shape[1]):
            _solve_fold(X[s], sign[s], counts[s, f], steps, planes[s, f])
    return planes


class DirectSVM(LinearRule):
    """Bisect the closest opposite pair, then keep turning to put the worst violator on its margin.

    That much is Roobaert's (2000) method, which we know from its abstract only. The rest is our
    own reading. A hyperplane has room for variables + 1 points on its margins, so past that the
    oldest leaves, unless it is the last of its class. If violators remain after `steps` turns,
    the hyperplane with the fewest mistakes is kept, and of those the one whose worst point
    fares best. On a separable sample it approximates the maximal margin.

    Examples
    --------
    >>> DirectSVM().fit([[0, 0], [0, 2], [5, 3]], [0, 1, 1]).coef_.tolist()
    [[0.0, 1.0]]
    """

    def __init__(self, *, steps: int = 100) -> None:
        self.steps = steps

    def _check(self, n: int, variables: int) -> None:
        check_count("steps", self.steps)

    def _hyperplanes(self, X: Array, sign: Array, counts: Array) -> Array:
        X, sign, counts = in_sorted_order(X, sign, counts)
        return _solve_folds(X, sign, counts, int(self.steps))
