"""The best rule there is for someone who knows the model but not the grid's labels."""

from collections.abc import Sequence
from functools import reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax

from dcx._engine.checks import Array, Seed, check_count, check_positive
from dcx._engine.rule import Rule, State, answering, packed
from dcx._engine.truth import as_zeros_and_ones
from dcx.grid._cells import as_shape
from dcx.grid._census import all_grids, as_prior, table
from dcx.grid._gibbs import chain, neighbours
from dcx.grid._model import GridModel, axis_shares

MOST_LISTED, MOST_CELLS = 9, 1000
SWEEPS = 400
PRECISION = 0.002  # of an error that is integrated over quasi-random points


class ErrorEstimate(NamedTuple):
    """The posterior `mean` of a true error, and a 95% interval for it from `low` to `high`."""

    mean: float
    low: float
    high: float


class Floor(Rule):
    """Keep a posterior over the grids that have both labels, and predict by its mean.

    No rule has a lower expected error on average over `prior`. The labels are always 0 and 1.

    Parameters
    ----------
    sigma : float or None
        As in :class:`GridModel`.
    prior : array-like, optional
        A weight for each grid of ``all_grids(shape)``; equal by default, as it must be if sampled.
    shape : tuple of int
        Up to 9 cells every grid is weighed, and from 10 to 1,000 grids are drawn by Gibbs sampling.
    sweeps : int, optional
        Draw this many grids, whatever the shape, in place of 400. A tenth more are discarded first.
    random_state : int, optional

    Examples
    --------
    >>> X, y = GridModel([[1, 0, 1], [0, 1, 0], [1, 0, 1]], sigma=None).sample(60, random_state=0)
    >>> int(Floor(sigma=None).fit(X, y).complexity_posterior("traces").idxmax())
    10
    """

    _fixed_classes, _unanimous = (0, 1), False
    shape: Sequence[int] = (3, 3)  # for a floor that was pickled without one

    def __init__(
        self,
        sigma: float | None = 1 / 6,
        *,
        prior: ArrayLike | None = None,
        shape: Sequence[int] = (3, 3),
        sweeps: int | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.sigma = sigma
        self.prior = prior
        self.shape = shape
        self.sweeps = sweeps
        self.random_state = random_state

    @property
    def grids_(self) -> Array:
        """The grids that are averaged: ``all_grids(shape)``, or the draws in their order."""
        drawn = self._fitted()[2:]
        return drawn[0].reshape(-1, *self.shape).astype(int) if drawn else all_grids(self.shape)

    @property
    def posterior_(self) -> Array:
        """The probability of each of `grids_` given the sample; equal, for draws."""
        return self._fitted()[0][0]

    @property
    def cell_posterior_(self) -> Array:
        """The probability that each cell is labelled 1, in the grid's shape."""
        return (1 + self._fitted()[1][0].reshape(self.shape)) / 2

    def complexity_posterior(self, count: str = "splits") -> pd.Series:
        """Return the probability of each complexity given the sample, within a census's limits."""
        counts, cells = table(as_shape(self.shape), count), prod(self.shape)
        codes = self.grids_.reshape(-1, cells) @ (1 << np.arange(cells))
        levels = pd.Index(counts[codes].astype(int), name=count)
        return pd.Series(self.posterior_, levels, name="probability").groupby(count).sum()

    def error_of(self, classifier: Any) -> ErrorEstimate:
        """Estimate the true error of a fitted classifier that predicts 0 and 1.

        Its error on each grid is weighed by that grid's posterior. The interval is the central
        95%, stretched to hold the mean and by 0.002 for the error of integration.
        """
        grids = self.grids_.reshape(-1, prod(self.shape))
        points = np.split(GridModel(self.grids_[0], self.sigma)._even_points(15), 4)
        masses = np.zeros((2, grids.shape[1]))  # of each cell, on each side of the boundary
        for X in points:
            said = as_zeros_and_ones(np.ravel(classifier.predict(X)))
            masses += np.array([1 - said, said]) @ self._cell_shares(X[None])[0]
        errors = (grids @ masses[0] + (1 - grids) @ masses[1]) / masses.sum()
        mean = float(self.posterior_ @ errors)
        ends = np.quantile(errors, [0.025, 0.975], weights=self.posterior_, method="inverted_cdf")
        low, high = min(mean, float(ends[0])) - PRECISION, max(mean, float(ends[1])) + PRECISION
        return ErrorEstimate(mean, max(low, 0.0), min(high, 1.0))

    def _check(self, n: int, variables: int) -> None:
        if self.sigma is not None:
            check_positive("sigma (or None, for uniform balls)", self.sigma)
        shape = as_shape(self.shape)
        if variables != len(shape):
            needed = "two" if len(shape) == 2 else len(shape)
            raise ValueError(
                f"A floor of shape {shape} is defined for {needed} variables; X has {variables}. "
                "Give shape= the number of cells along each variable."
            )
        if not 2 <= prod(shape) <= MOST_CELLS:
            raise ValueError(f"shape={shape} must have from 2 to {MOST_CELLS:,} cells.")
        if self.sweeps is not None:
            check_count("sweeps", self.sweeps)
        if self._sampled and self.prior is not None:
            raise ValueError(
                f"prior= needs a list of the grids: keep to {MOST_LISTED} cells and no sweeps=, "
                "or leave it out."
            )

    @property
    def _sampled(self) -> bool:
        return self.sweeps is not None or prod(self.shape) > MOST_LISTED

    def _cell_shares(self, X: Array) -> Array:
        axes = axis_shares(X.reshape(-1, X.shape[2]), tuple(self.shape), self.sigma)
        shares = reduce(lambda a, b: (a[:, None] * b).reshape(-1, b.shape[1]), axes)
        return shares.T.reshape(*X.shape[:2], -1)

    def _train(self, X: Array, y: Array, counts: Array) -> State:
        return (self._draw if self._sampled else self._weigh)(self._cell_shares(X), y, counts)

    def _weigh(self, shares: Array, y: Array, counts: Array) -> State:
        ones = all_grids(self.shape).reshape(-1, shares.shape[2]).astype(float)
        prior = as_prior(np.ones(len(ones)) if self.prior is None else self.prior, len(ones))
        possible = ones[prior > 0]
        by_label = np.concatenate([shares * (1 - y[..., None]), shares * y[..., None]], axis=2)
        likelihood = by_label @ np.hstack([1 - possible, possible]).T
        # A sample that no grid could have made goes to the grids that it contradicts least.
        evidence = counts @ np.log(np.maximum(likelihood, np.finfo(float).tiny))
        posterior = np.zeros((*evidence.shape[:2], len(ones)))
        posterior[..., prior > 0] = softmax(evidence + np.log(prior[prior > 0]), axis=2)
        return posterior, posterior @ (2 * ones - 1)

    def _draw(self, shares: Array, y: Array, counts: Array) -> State:
        kept, cells = self.sweeps or SWEEPS, shares.shape[2]
        uniform = np.random.default_rng(self.random_state).random((3, kept + kept // 10, cells))
        partners = neighbours(tuple(self.shape), uniform[2])
        leaning = np.empty((*counts.shape[:2], cells))
        for sample, fold in np.ndindex(*counts.shape[:2]):
            rows = np.repeat(np.arange(y.shape[1]), counts[sample, fold])
            grids, chances = chain(
                packed(shares[sample, rows].T), y[sample, rows], partners, uniform
            )
            leaning[sample, fold] = 2 * chances[-kept:].mean(axis=0) - 1
        # Only a batch of one is ever asked for its draws.
        return np.full((1, 1, kept), 1 / kept), leaning, grids[None, -kept:]

    def _score(self, state: State, queries: Array, fold: Array) -> Array:
        leaning = answering(state[1], fold)
        score = (self._cell_shares(queries) * leaning).sum(axis=2)
        return np.where(np.abs(score) < 1e-12, 0, score)
