"""The arithmetic of ShrunkenLDA, for a stack of training sets at once.

The estimator is a stack of one, and cross-validation stacks its folds. Every array here has the
training sets on its first axis.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.compiling import compiled
from dcx._engine.rule import packed
from dcx.rules._moments import LEAST_SPREAD, ROUNDING, Moments

LEAST_SHRINKAGE = 1e-6
NO_SCATTER = ROUNDING / LEAST_SPREAD**2  # a variance that only perfect markers stay under


@dataclass(frozen=True)
class Discriminants:
    """For each training set, class c scores ``weights[c] @ (x - centre) + offsets[c]``."""

    centre: Array  # (sets, features)
    weights: Array  # (sets, classes, features)
    offsets: Array  # (sets, classes)
    sizes: Array  # (sets, members): how many features each member of the average used
    shrinkage: Array  # (sets, members)

    def scores(self, X: Array) -> Array:
        """Score each set's own rows of X (sets, rows, features), in shape (sets, rows, classes)."""
        return (X - self.centre[:, None]) @ self.weights.mT + self.offsets[:, None]


def fit_discriminants(
    moments: Moments, sizes: Sequence[int | None], log_priors: Array
) -> Discriminants:
    """Average a discriminant on the best features for each of `sizes`, where None is all."""
    sets, features = moments.scale.shape
    classes = moments.classes
    distinct = sorted({min(size or features, features) for size in sizes})
    used = np.minimum(distinct, moments.varying[:, None])  # (sets, members)
    is_new = np.diff(used, prepend=0) > 0  # sizes that come to the same number count once
    shares = is_new / np.maximum(is_new.sum(axis=1, keepdims=True), 1)

    # The members that select use the first columns of one table, and so need only one search.
    most_selected = max((size for size in distinct if size < features), default=0)
    leaders = packed(moments.best(most_selected), np.uint64)  # unsigned indices are quicker
    leading = _take_columns(moments.deviations, leaders)

    weights = np.zeros((sets, classes, features))
    leading_weights = np.zeros((sets, classes, leaders.shape[1]))
    offsets = np.zeros((sets, classes))
    shrinkage = np.empty(used.shape)
    for member, size in enumerate(distinct):
        deviations = moments.deviations if size == features else leading[..., :size]
        normals, shrinkage[:, member] = _shrunken_solve(deviations, classes, used[:, member])

        # Squared Mahalanobis distances: of each mean from the centre, and between two classes.
        from_centre = np.vecdot(normals, deviations[:, :classes])
        separation = 2 * from_centre.sum(axis=1) / max(classes - 1, 1)
        separation[separation < ROUNDING] = np.inf  # means that coincide have nothing to say
        factor = shares[:, member] / separation
        offsets += factor[:, None] * (log_priors - from_centre / 2)
        if size == features:
            weights += factor[:, None, None] * normals
        else:
            leading_weights[..., :size] += factor[:, None, None] * normals

    _add_to_columns(weights, leaders, leading_weights)
    weights *= moments.scale[:, None]
    offsets[~weights.any(axis=(1, 2))] = log_priors
    return Discriminants(
        centre=moments.centre, weights=weights, offsets=offsets, sizes=used, shrinkage=shrinkage
    )


def _shrunken_solve(deviations: Array, classes: int, varying: Array) -> tuple[Array, Array]:
    """Apply to the classes' means the inverse of the residuals' covariance, once shrunk.

    Return the shrinkage too. The system that is solved has an unknown for each feature or for
    each row, whichever are fewer.
    """
    means = deviations[:, :classes]
    residuals = deviations[:, classes:]
    _, n, features = residuals.shape
    if features <= n:
        lengths = np.vecdot(residuals, residuals)
        system, _, shrinkage = _shrunken(residuals.mT @ residuals, lengths, varying)
        return np.linalg.solve(system, means.mT).mT, shrinkage

    # By Woodbury's identity, the inverse takes from each mean the part that the residuals explain.
    products = deviations @ deviations.mT
    gram = packed(products[:, classes:, classes:])
    lengths = packed(gram.diagonal(axis1=1, axis2=2))
    system, ridge, shrinkage = _shrunken(gram, lengths, varying)
    mixture = np.linalg.solve(system, products[:, classes:, :classes]).mT
    mixture *= ((1 - shrinkage) / n)[:, None, None]
    return (means - mixture @ residuals) / ridge[:, None, None], shrinkage


@compiled(error_model="numpy")
def _shrunken(grams: Array, lengths: Array, varying: Array) -> tuple[Array, Array, Array]:
    """Each gram / n after shrinking, the ridge that this put on its diagonal, and the shrinkage."""
    sets, n = lengths.shape
    systems = np.empty_like(grams)
    ridge = np.empty(sets)
    shrinkage = np.empty(sets)
    for s in range(sets):
        shrinkage[s], variance = _ledoit_wolf(grams[s], lengths[s], varying[s])
        ridge[s] = shrinkage[s] * variance
        kept = (1 - shrinkage[s]) / n
        for i in range(grams.shape[1]):
            for j in range(grams.shape[2]):
                systems[s, i, j] = kept * grams[s, i, j]
            systems[s, i, i] += ridge[s]
    return systems, ridge, shrinkage


@compiled(error_model="numpy")
def _ledoit_wolf(gram: Array, lengths: Array, features: int) -> tuple[float, float]:
    """The weight to move to a multiple of the identity, and that multiple: the mean variance.

    For residuals Z, `gram` is ZᵀZ or ZZᵀ, which have the same sum of squares, and `lengths` holds
    the squared length of each row.
    """
    n = len(lengths)
    variance = lengths.sum() / (n * max(features, 1))
    if variance < NO_SCATTER:
        return 1.0, 1.0
    power = _sum_of_squares(gram.ravel()) / n**2
    noise = (_sum_of_squares(lengths) / n - power) / n
    distance = power - features * variance**2  # from that multiple of the identity
    if distance <= max(noise, ROUNDING * power):
        return 1.0, variance
    return max(noise / distance, LEAST_SHRINKAGE), variance


@compiled(fastmath={"reassoc"})
def _sum_of_squares(values: Array) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i] * values[i]
    return total


@compiled()
def _take_columns(tables: Array, columns: Array) -> Array:
    """Each table's own columns, several times as fast as by np.take_along_axis."""
    sets, rows, _ = tables.shape
    taken = np.empty((sets, rows, columns.shape[1]))
    for s in range(sets):
        own = columns[s]
        for i in range(rows):
            row = tables[s, i]
            new_row = taken[s, i]
            for place in range(len(own)):
                new_row[place] = row[own[place]]
    return taken


@compiled()
def _add_to_columns(tables: Array, columns: Array, values: Array) -> None:
    sets, rows, _ = tables.shape
    for s in range(sets):
        for i in range(rows):
            for place in range(columns.shape[1]):
                tables[s, i, columns[s, place]] += values[s, i, place]
