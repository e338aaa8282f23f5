"""A table of standardised features. It knows no labels, so every labelling can share it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.compiling import compiled
from dcx._engine.rule import packed

ROUNDING = 1e-13  # a relative difference below this is an accident of arithmetic


@dataclass(frozen=True, eq=False)
class Table:
    """The columns of X that vary, less their means and over their moderated deviations."""

    n_columns: int  # in X
    columns: Array  # (features,): their places in X
    centre: Array  # (features,)
    scale: Array  # (features,): one over the moderated deviation
    variance: Array  # (features,): of the values, which moderation leaves near 1
    values: Array  # (features, samples)

    @cached_property
    def gram(self) -> Array:
        """The inner products of the samples."""
        return self.values.T @ self.values

    def fetch(self, features: Array) -> Array:
        """A copy of their values, with the samples on a last axis."""
        if self.values.flags.c_contiguous:
            return self.values.take(features, axis=0)  # quicker, but would copy any other layout
        return packed(self.values[features])

    def for_many_sets(self) -> Self:
        """The same table, laid out so that single features are quick to fetch."""
        return replace(self, values=packed(self.values))


def standardised(X: Array) -> Table:
    """Make the table of X (samples, features), which has no gaps."""
    X = packed(X)
    centre, deviation, kurtosis = _moments(X)
    columns = np.flatnonzero(deviation)
    centre, deviation, kurtosis = centre[columns], deviation[columns], kurtosis[columns]
    widening = _moderation(deviation, kurtosis, len(X))
    scale = 1 / (deviation * widening)
    values = np.empty((len(X), len(columns)))
    _centre_and_scale(X, packed(columns, np.uint64), centre, scale, values)
    return Table(
        n_columns=X.shape[1],
        columns=columns,
        centre=centre,
        scale=scale,
        variance=1 / widening**2,
        values=values.T,
    )


def _moderation(deviation: Array, kurtosis: Array, n: int) -> Array:
    """The factors by which empirical Bayes moves the deviations towards their geometric mean.

    Logarithms move by the share of their scatter that sampling explains, which is next to nothing
    if the features are in different units. None moves by more than its standard error, in case
    only a few are.
    """
    if len(deviation) < 2:
        return np.ones(len(deviation))
    logarithms = np.log(deviation)
    noise = (kurtosis.mean() - (n - 3) / (n - 1)) / (4 * n)  # a logarithm's sampling variance
    share = noise / max(logarithms.var(), noise)
    moves = share * (logarithms.mean() - logarithms)
    return np.exp(moves.clip(-(noise**0.5), noise**0.5))


@compiled(error_model="numpy", nogil=True)
def _moments(X: Array) -> tuple[Array, Array, Array]:
    """Each column's mean, deviation and kurtosis. A constant has a deviation of exactly 0."""
    n, features = X.shape
    origin = X[0]  # a large offset would swamp the sums

    mean = np.zeros(features)
    for row in X:
        for f in range(features):
            mean[f] += row[f] - origin[f]
    for f in range(features):
        mean[f] = origin[f] + mean[f] / n

    deviation = np.zeros(features)
    for row in X:
        for f in range(features):
            deviation[f] += (row[f] - mean[f]) ** 2
    scale = np.zeros(features)
    for f in range(features):
        deviation[f] = np.sqrt(deviation[f] / n)
        # Filling a constant column's gaps with its mean can leave a trace in the last digit.
        if deviation[f] > ROUNDING * abs(origin[f]):
            scale[f] = 1 / deviation[f]
        else:
            deviation[f] = 0.0

    kurtosis = np.zeros(features)
    for row in X:
        for f in range(features):
            square = ((row[f] - mean[f]) * scale[f]) ** 2
            kurtosis[f] += square * square * (1 / n)
    return mean, deviation, kurtosis


@compiled(nogil=True)
def _centre_and_scale(X: Array, columns: Array, centre: Array, scale: Array, out: Array) -> None:
    for i in range(len(X)):
        row = X[i]
        new_row = out[i]
        for f in range(len(columns)):
            new_row[f] = (row[columns[f]] - centre[f]) * scale[f]
