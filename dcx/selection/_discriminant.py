"""The held-out scores of ShrunkenLDA, without fitting one: the fast path of the default rule.

The rule needs only inner products of scaled samples. Class means, residuals and the centre are
weighted sums of samples, so they are taken in the n × n table of those products, not in the data.
Each row of `trains` marks one training set, and every array below has those on its first axis.
"""

from itertools import pairwise

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.compiling import compiled
from dcx._engine.lanes import DOUBLES, load, store
from dcx._engine.rule import packed
from dcx.rules._shrunken import LEAST_SHRINKAGE, LEAST_SPREAD, ShrunkenLDA

SIZES = [size or np.iinfo(int).max for size in ShrunkenLDA().get_params()["n_features"]]
ROUNDING = 1e-13  # a relative difference below this is an accident of arithmetic
CACHE = 2**17  # numbers in one array of a batch of training sets


class Discriminant:
    """One table, to be trained on with any rows and labels. Gaps get the training rows' mean."""

    def __init__(self, X: Array) -> None:
        self._gaps = 1.0 * np.isnan(X) if np.isnan(X).any() else None
        self._X = np.nan_to_num(X - np.fmin.reduce(X))  # a large offset would swamp the sums
        self._squares, self._columns = self._X**2, self._X.T.copy()
        self._scaled = np.empty_like(self._columns)
        self._earlier_first = 1 - ROUNDING * np.arange(X.shape[1])

    def ranking(self, y: Array, train: Array) -> Array:
        """The columns that vary in the training rows, best first."""
        members = train & (y == np.unique(y[train])[:, None])
        order, scale, _ = self._ranked(members[None] / members.sum(axis=1)[:, None])
        return order[0, : np.count_nonzero(scale)]

    def _ranked(self, averages: Array) -> tuple[Array, Array, Array]:
        """The columns in order of merit, one over their pooled deviations, and their means."""
        shares = (averages > 0) / (averages > 0).sum(axis=(1, 2), keepdims=True)
        share, weights = shares.sum(axis=1), shares.sum(axis=2)
        power, means = share @ self._squares, np.tensordot(averages, self._X, 1)
        fill = np.einsum("tc,tcf->tf", weights, means)
        if self._gaps is not None:
            unseen = share @ self._gaps
            fill /= np.maximum(1 - unseen, ROUNDING)
            power += unseen * fill**2
            means += np.tensordot(averages, self._gaps, 1) * fill[:, None]
        between = means.var(axis=1)
        within = power - np.einsum("tc,tcf->tf", weights, means**2)
        within = np.maximum(within, LEAST_SPREAD**2 * between)
        varies = within > ROUNDING * power
        within[~varies] = np.inf
        merit = np.where(varies, between / within * self._earlier_first, -1)
        return np.argsort(-merit), 1 / np.sqrt(within), fill

    def scores(self, members: Array, trains: Array) -> Array:
        """Score the rows outside each training set. `members` marks the rows of each class."""
        step = max(CACHE // max(self._X.shape[1], len(SIZES) * len(self._X) ** 2), 1)
        batches = np.split(trains, range(step, len(trains), step))
        return np.concatenate([self._scores(members, batch) for batch in batches])

    def _scores(self, members: Array, trains: Array) -> Array:
        classes, n = members.shape
        averages = (members & trains[:, None]) / (1.0 * trains @ members.T)[..., None]
        order, scale, fill = self._ranked(averages)
        sizes = np.minimum(SIZES, np.count_nonzero(scale, axis=1)[:, None].clip(1))
        grams = np.empty((*sizes.shape, n, n))
        for t, ends in enumerate(sizes.tolist()):
            columns = self._columns if self._gaps is None else (self._X + self._gaps * fill[t]).T
            _scale_in_order(packed(columns), order[t], scale[t], self._scaled)
            for s, (first, last) in enumerate(pairwise([0, *ends])):
                np.dot(self._scaled[first:last].T, self._scaled[first:last], out=grams[t, s])
                if s:
                    grams[t, s] += grams[t, s - 1]
        # A training row is measured from its class's mean, and any other from the centre.
        means = np.concatenate([averages, averages.mean(axis=1, keepdims=True)], axis=1)[:, None]
        origins = np.where(trains, members.argmax(axis=0), classes)
        with_means = means @ grams
        forms = _forms(grams, with_means, with_means @ means.mT, origins, sizes)

        lengths = forms[..., n:, :].diagonal(axis1=2, axis2=3)[:, :, None]
        distance = 2 * lengths.sum(axis=3, keepdims=True) / (classes - 1)
        distance[distance < ROUNDING] = np.inf
        new = (np.diff(sizes, prepend=0) > 0)[..., None, None]  # equal sizes count once
        return ((forms[..., :n, :] - lengths / 2) / distance * new).sum(axis=1) / new.sum(axis=1)


@compiled()
def _scale_in_order(columns: Array, order: Array, scale: Array, out: Array) -> None:
    for place in range(len(order)):
        column, factor = order[place], scale[order[place]]
        for i in range(columns.shape[1]):
            out[place, i] = columns[column, i] * factor


@compiled(error_model="numpy")
def _forms(grams: Array, with_means: Array, of_means: Array, origins: Array, sizes: Array) -> Array:
    """Each held-out row, then each class's mean, times Σ⁻¹ times each mean, up to a common factor.

    The arguments are inner products: of rows, of means (the centre last) with rows, and of means.
    By Woodbury's identity, Σ⁻¹ takes from a product the part that the residuals explain.
    """
    n, classes = grams.shape[2], of_means.shape[2] - 1
    forms = np.zeros((len(sizes), sizes.shape[1], n + classes, classes))
    rows, table = np.empty(n, np.int64), np.zeros((n, n + classes + DOUBLES))
    pivots = np.empty(n)
    for t in range(len(sizes)):
        m, back = 0, n
        for i in range(n):  # the m training rows go first
            if origins[t, i] < classes:
                rows[m], m = i, m + 1
            else:
                rows[back - 1], back = i, back - 1
        for s in range(sizes.shape[1]):
            gram, cross, mean, form = grams[t, s], with_means[t, s], of_means[t, s], forms[t, s]
            for a in range(n):
                i, own = rows[a], origins[t, rows[a]]
                for b in range(a, n if a < m else 0):
                    j, other = rows[b], origins[t, rows[b]]
                    table[a, b] = gram[i, j] - cross[own, j] - cross[other, i] + mean[own, other]
                for c in range(classes):
                    table[a, n + c] = cross[c, i] - cross[-1, i] - mean[c, own] + mean[-1, own]
            shrinkage, level = _shrinkage(table, m, sizes[t, s])
            _eliminate(table, m, n + classes, 1 - shrinkage, m * shrinkage * level, pivots)
            for b in range(m, n + classes):
                for c in range(classes):
                    if b < n:
                        product = table[b, n + c]
                    else:
                        product = mean[b - n, c] - mean[b - n, -1] - mean[-1, c] + mean[-1, -1]
                    for a in range(m):
                        product -= table[a, b] * table[a, n + c] * pivots[a]
                    form[rows[b] if b < n else b, c] = product
    return forms


@compiled(error_model="numpy")
def _shrinkage(table: Array, m: int, size: int) -> tuple[float, float]:
    """Ledoit and Wolf's weight and the mean variance, from the upper triangle of m residuals."""
    lengths = squares = others = 0.0
    for a in range(m):
        lengths, squares = lengths + table[a, a] / m, squares + (table[a, a] / m) ** 2
        for b in range(a + 1, m):
            others += table[a, b] ** 2
    level, power = lengths / size, squares + 2 * others / m**2
    noise, distance = squares - power / m, power - size * level**2
    if level < ROUNDING / LEAST_SPREAD**2:  # perfect markers leave no residuals
        return 1.0, 1.0
    partly = distance > max(noise, ROUNDING * power)
    return max(noise / distance, LEAST_SHRINKAGE) if partly else 1.0, level


@compiled(error_model="numpy")
def _eliminate(table: Array, m: int, width: int, kept: float, ridge: float, pivots: Array) -> None:
    """Gaussian elimination in the upper triangle of m rows, with ridge / kept on the diagonal."""
    for a in range(m):
        pivots[a] = kept / (kept * table[a, a] + ridge)
        for later in range(a + 1, m):
            factor = table[a, later] * pivots[a]
            for b in range(later - later % DOUBLES, width, DOUBLES):
                store(table, (later, b), load(table, (later, b)) - factor * load(table, (a, b)))
