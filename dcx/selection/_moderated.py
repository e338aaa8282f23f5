"""Tests of many features at once, which borrow strength and allow for unequal variances.

Each feature's variance is drawn towards the others', as far as they agree (Smyth, 2004). It is then
tested twice, with one variance and with one for each class, and the larger p-value stands. The
first test fails if a small class is the more variable, and the second if it is all zeros by luck.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.optimize import brentq
from scipy.special import digamma, polygamma

from dcx._engine.checks import Array

# Both were found by simulation, with a small class that is more variable in some of the features.
CAUTION = 2
CLOSENESS = 8

FEWEST_FEATURES = 10  # to learn a prior from
MOST_FREEDOM = 1e4  # of a prior, when the variances differ no more than chance would make them


@dataclass(frozen=True, eq=False)
class Squares:
    """A linear model's sums of squares, by feature, and what is expected of them by class."""

    between: Array  # (features,): explained by the classes
    within: Array  # (classes, features): left over in each class
    freedom: Array  # (classes,): the share of the residual degrees of freedom in each class
    overlap: Array  # (classes, classes): sums of the squared entries of the projection on classes

    @property
    def loadings(self) -> Array:
        """How much each class's variance adds to `between`. They sum to its degrees of freedom."""
        return self.overlap.sum(axis=1)


@dataclass(frozen=True)
class Prior:
    """A scaled inverse chi-square distribution for the features' variances."""

    variance: float
    freedom: float

    @classmethod
    def fit(cls, variances: Array, freedom: float) -> "Prior":
        """Match the mean and the variance of the logarithms."""
        variances = variances[variances > 0]
        if len(variances) < FEWEST_FEATURES:
            return cls(variance=0.0, freedom=0.0)
        logarithms = np.log(variances) - _log_bias(freedom)
        excess = logarithms.var(ddof=1) - polygamma(1, freedom / 2)
        if excess <= polygamma(1, MOST_FREEDOM / 2):
            prior_freedom = MOST_FREEDOM
        else:
            prior_freedom = brentq(lambda d: polygamma(1, d / 2) - excess, 1e-3, MOST_FREEDOM)
        return cls(np.exp(logarithms.mean() + _log_bias(prior_freedom)), prior_freedom)

    def widened(self, most_freedom: float) -> "Prior":
        """Allow for more scatter than was seen, beyond what `most_freedom` accounts for.

        Where a few features stand apart, the variance of the logarithms understates the tail.
        """
        if not 0 < self.freedom < most_freedom:
            return self
        beyond = 1 / self.freedom - 1 / most_freedom
        return Prior(self.variance, 1 / (1 / most_freedom + CAUTION * beyond))


def _log_bias(freedom: float) -> float:
    """The mean logarithm of a chi-square variable over its degrees of freedom."""
    return digamma(freedom / 2) - np.log(freedom / 2)


def p_values(squares: Squares) -> Array:
    """For each feature, that of the hypothesis that all classes have one mean."""
    total_freedom = squares.freedom.sum()
    pooled = squares.within.sum(axis=0) / total_freedom
    prior = Prior.fit(pooled, total_freedom)
    rank = squares.loadings.sum()

    variance, freedom = _moderated(pooled, total_freedom, prior)
    with np.errstate(divide="ignore", invalid="ignore"):  # a perfect marker has no spread
        with_one = stats.f.sf(squares.between / rank / variance, rank, freedom)
        if (squares.freedom < 0.5).any():  # a class has no variance of its own to show
            return with_one
        return np.fmax(with_one, _with_a_variance_for_each_class(squares, prior))


def _with_a_variance_for_each_class(squares: Squares, prior: Prior) -> Array:
    """Welch's test; with more than two classes, that of Brown and Forsythe."""
    by_class = [_variances_of_class(squares, c, prior) for c in range(len(squares.freedom))]
    variances, freedoms = np.stack(by_class, axis=1)  # each (classes, features)

    expected = squares.loadings @ variances
    between_freedom = expected**2 / (variances * (squares.overlap @ variances)).sum(axis=0)
    parts = squares.loadings[:, None] * variances
    satterthwaite = expected**2 / (parts**2 / freedoms).sum(axis=0)
    # Those are too many where a small class is steady by luck. So there are no more than the
    # smallest class has of its own, with some from each class that comes close to it in size.
    closeness = (squares.loadings / squares.loadings.max()) ** CLOSENESS
    within_freedom = np.minimum(satterthwaite, closeness.sum() * freedoms[closeness.argmax()])
    return stats.f.sf(squares.between / expected, between_freedom, within_freedom)


def _variances_of_class(squares: Squares, c: int, prior: Prior) -> tuple[Array, Array]:
    """Drawn towards the other classes' variances, as far as the ratio is alike across features."""
    freedom = squares.freedom[c]
    own = squares.within[c] / freedom
    others_freedom = squares.freedom.sum() - freedom
    others_squares = np.delete(squares.within, c, axis=0).sum(axis=0)
    others, _ = _moderated(others_squares / others_freedom, others_freedom, prior)
    comparable = others > 0
    ratios = own[comparable] / others[comparable]
    ratio_prior = Prior.fit(ratios, freedom).widened(others_freedom + prior.freedom)
    ratios, ratios_freedom = _moderated(ratios, freedom, ratio_prior)
    freedoms = np.full(len(own), freedom)
    own[comparable] = ratios * others[comparable]
    freedoms[comparable] = ratios_freedom
    return own, freedoms


def _moderated(variances: Array, freedom: float, prior: Prior) -> tuple[Array, Array]:
    """Weighted means of the variances and the prior's, with their degrees of freedom.

    A variance that is far too large to have come from the prior is left as it is.
    """
    weights = np.full(len(variances), prior.freedom)
    if prior.freedom and prior.variance:
        tails = stats.f.sf(variances / prior.variance, freedom, prior.freedom)
        ordinary = np.minimum(2 * stats.false_discovery_control(tails), 1)
        weights = ordinary * np.where(ordinary < 1, np.minimum(weights, 10 * freedom), weights)
    moderated = (freedom * variances + weights * prior.variance) / (freedom + weights)
    return moderated, freedom + weights
