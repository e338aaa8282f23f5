"""The classes' means and scatter in a stack of training sets, and the ranking of the features.

Every array here has the training sets on its first axis. Classes are numbered from 0, and each is
present in every set.
"""

from dataclasses import dataclass

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.compiling import compiled
from dcx._engine.rule import packed

LEAST_SPREAD = 1e-3  # of the gap between the classes: a perfect marker is strong, but finite
ROUNDING = 1e-13  # a relative difference below this is an accident of arithmetic


@dataclass(frozen=True)
class Moments:
    """The classes' means and the scatter about them, in units of each feature's pooled deviation.

    `deviations` holds each class's mean less the centre, and then each row less its class's mean.
    They share an array so that one product gives all their inner products. A feature that does
    not vary has a `scale` of 0, and so no deviations.
    """

    classes: int
    centre: Array  # (sets, features): the mean of the classes' means, in the units of X
    scale: Array  # (sets, features): one over the pooled deviation
    merit: Array  # (sets, features): the variance of the classes' means; -1 for a constant
    deviations: Array  # (sets, classes + rows, features)

    @property
    def varying(self) -> Array:
        """How many features vary in each set."""
        return np.count_nonzero(self.scale, axis=1)

    def best(self, count: int) -> Array:
        """The `count` columns of most merit, best first, in shape (sets, count)."""
        if 2 * count >= self.merit.shape[1]:
            return np.argsort(-self.merit)[:, :count]
        sets = np.arange(len(self.merit))[:, None]
        leaders = np.argpartition(-self.merit, count)[:, :count]
        return leaders[sets, np.argsort(-self.merit[sets, leaders])]


def class_moments(tables: Array, rows: Array, y: Array) -> Moments:
    """Measure the training sets that `rows` (sets, n) picks, whose classes are y (sets, n).

    `tables` is (sets, samples, features), or (1, samples, features) if the sets share one.
    """
    sets, n = rows.shape
    classes = int(y.max()) + 1
    features = tables.shape[2]
    moments = Moments(
        classes=classes,
        centre=np.empty((sets, features)),
        scale=np.empty((sets, features)),
        merit=np.empty((sets, features)),
        deviations=np.empty((sets, classes + n, features)),
    )
    outputs = moments.centre, moments.scale, moments.merit, moments.deviations
    _measure_each(packed(tables), packed(rows, np.int64), packed(y, np.int64), outputs)
    return moments


@compiled(error_model="numpy")
def _measure_each(tables: Array, rows: Array, y: Array, outputs: tuple[Array, ...]) -> None:
    centre, scale, merit, deviations = outputs
    for s in range(len(rows)):
        X = tables[s % len(tables)]
        _measure(X, rows[s], y[s], (centre[s], scale[s], merit[s], deviations[s]))


@compiled(error_model="numpy")
def _measure(X: Array, rows: Array, y: Array, outputs: tuple[Array, ...]) -> None:
    """Fill in one set's moments. A row is taken before its loop, so that Numba vectorises that."""
    centre, scale, merit, deviations = outputs
    n = len(rows)
    classes = len(deviations) - n
    features = X.shape[1]
    origin = X[rows[0]]  # a large offset would swamp the sums

    means = np.zeros((classes, features))
    class_sizes = np.zeros(classes)
    for i in range(n):
        class_sizes[y[i]] += 1
    for i in range(n):
        row = X[rows[i]]
        mean = means[y[i]]
        share = 1 / class_sizes[y[i]]
        for f in range(features):
            mean[f] += share * (row[f] - origin[f])

    within = np.zeros(features)
    for i in range(n):
        row = X[rows[i]]
        mean = means[y[i]]
        for f in range(features):
            within[f] += (row[f] - origin[f] - mean[f]) ** 2

    middle = np.zeros(features)
    between = np.zeros(features)
    for c in range(classes):
        for f in range(features):
            middle[f] += means[c, f] / classes
    for c in range(classes):
        for f in range(features):
            between[f] += (means[c, f] - middle[f]) ** 2 / classes

    for f in range(features):
        spread = np.sqrt(max(within[f] / n, LEAST_SPREAD**2 * between[f]))
        # Filling a constant column's gaps with its mean can leave a trace in the last digit.
        scale[f] = 1 / spread if spread > ROUNDING * abs(origin[f]) else 0.0
    for f in range(features):
        # Of equal features the earlier must win, whatever rounding says, even if their merit is 0.
        earlier_first = 1 - ROUNDING * f
        ratio = max(between[f] * scale[f] ** 2, ROUNDING**2)
        merit[f] = ratio * earlier_first if scale[f] else -1.0
        centre[f] = origin[f] + middle[f]

    for c in range(classes):
        for f in range(features):
            deviations[c, f] = (means[c, f] - middle[f]) * scale[f]
    for i in range(n):
        row = X[rows[i]]
        mean = means[y[i]]
        residual = deviations[classes + i]
        for f in range(features):
            residual[f] = (row[f] - origin[f] - mean[f]) * scale[f]
