"""Choosing how much to smooth a density, by the likelihood of rows that are held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from dcx._engine.checks import Array
from dcx.density._gaussians import KernelSum

LOG_VARIANCES = np.log(1e-8), np.log(1e3)  # the range searched, in units of a column's variance
MOST_HELD_OUT = 500  # rows; more would hardly change a bandwidth


def column_variances(points: Array, reference: Array | None = None) -> Array:
    """Each column's variance. A constant one takes its variance in `reference`, or else 1."""
    fallback = 1.0 if reference is None else column_variances(reference)
    return np.where(np.ptp(points, axis=0) > 0, points.var(axis=0), fallback)


def best_bandwidth(standard: Array, groups: Array) -> float:
    """The width of round kernels under which each row is likeliest, given the other groups."""
    n, P = standard.shape
    if not groups.any():
        return 1.0
    held_out = slice(None, None, 1 + n // MOST_HELD_OUT)
    squares = cdist(standard[held_out], standard, metric="sqeuclidean")
    squares[groups[held_out, None] == groups] = np.inf

    def loss(log_variance: float) -> float:
        log_sums = logsumexp(-squares / (2 * np.exp(log_variance)), axis=1)
        return P * log_variance / 2 - np.mean(log_sums)

    return float(np.exp(minimize_scalar(loss, bounds=LOG_VARIANCES).x / 2))


@dataclass(frozen=True)
class HeldOut:
    """Rows as seen from kernels that were fitted without them, in those kernels' units.

    That is enough to score the rows under any prior and shrinkage, with no further fit.
    """

    log_weights: Array  # (kernels,)
    variances: Array  # (kernels, axes), of the training rows alone
    along: Array  # (kernels, rows, axes): squared offsets along each axis
    across: Array  # (kernels, rows): squared distances from the span of the axes
    other_directions: int

    @classmethod
    def of(cls, kernels: KernelSum, rows: Array) -> Self:
        """Project the rows, of shape (rows, P), on the axes of each kernel."""
        offsets = (rows - kernels.means_[:, None]) / kernels._unit
        along = offsets @ kernels._axes.mT
        return cls(
            log_weights=np.log(kernels.weights_),
            variances=kernels._variances - 1,
            along=along**2,
            across=((offsets - along @ kernels._axes) ** 2).sum(axis=2),
            other_directions=rows.shape[1] - along.shape[2],
        )

    def log_likelihood(self, prior: float, shrinkage: float) -> float:
        """The sum of the rows' log densities, less a constant."""
        variances = (1 - shrinkage) * self.variances + prior
        log_volumes = np.log(variances).sum(axis=1) + self.other_directions * np.log(prior)
        distances = (self.along / variances[:, None]).sum(axis=2) + self.across / prior
        terms = self.log_weights[:, None] - (log_volumes[:, None] + distances) / 2
        return float(np.logaddexp.reduce(terms, axis=0).sum())


def best_prior_and_shrinkage(folds: Sequence[HeldOut]) -> tuple[float, float]:
    """The pair under which the held-out rows are likeliest; the prior is in the folds' units."""

    def loss(pair: Array) -> float:
        log_prior, shrinkage = pair
        return -sum(fold.log_likelihood(np.exp(log_prior), shrinkage) for fold in folds)

    log_prior, shrinkage = minimize(loss, x0=[0, 0.5], bounds=[LOG_VARIANCES, (0, 1)]).x
    return float(np.exp(log_prior)), float(shrinkage)
