"""A test of a fitted density: is real data as likely under it as its own samples are?"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import ks_2samp
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from dcx._engine.checks import Array, Seed, check_count
from dcx.density._gaussians import KernelSum, as_points
from dcx.density._groups import group_codes

FEWEST_TEST_POINTS = 10
MOST_VALUES = 2**25  # drawn at once from another library's model, which bounds the memory


@dataclass(frozen=True, eq=False)
class Report:
    """What :func:`monitor` found.

    Attributes
    ----------
    verdict : str
        "collapsed" if test points are too often unlikely, "expanded" if too seldom, and "matched"
        if the test found no difference, which does not prove the density right.
    p_value : float
        The chance of so large a mismatch if the density were the true one.
    mismatch : float
        The largest gap between the two distribution functions: 0 if equal, 1 if wholly apart.
    log_likelihood : float
        The mean log density of the test points. Of two models, the higher is the closer.
    test_scores : ndarray
        The log density of each test point.
    synthetic_scores : ndarray
        The log density of each point drawn from the model, in rising order.
    independent_points : int
        How many the p-value counts on: fewer than the test points if they come in groups.
    """

    verdict: str
    p_value: float
    mismatch: float
    log_likelihood: float
    test_scores: Array = field(repr=False)
    synthetic_scores: Array = field(repr=False)
    independent_points: int = field(repr=False)

    def __str__(self) -> str:
        chance = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.2g}"
        if self.independent_points < len(self.test_scores):
            chance += (
                f", counting {len(self.test_scores)} grouped rows as {self.independent_points}"
            )
        return (
            f"{self.verdict} ({chance}): mismatch {self.mismatch:.2f}, "
            f"mean test log-likelihood {self.log_likelihood:.4g}"
        )

    def plot(self, ax: Any = None) -> Any:
        """Draw the two histograms, on a scale that compresses far-off values; return the axes."""
        from dcx.plots._density import likelihoods

        title = f"{self.verdict}: mismatch {self.mismatch:.2f}"
        return likelihoods(self.test_scores, self.synthetic_scores, title=title, ax=ax)


def monitor(
    density: Any,
    X_test: ArrayLike,
    random_state: Seed = 0,
    *,
    groups: ArrayLike | None = None,
    level: float = 0.05,
    n_synthetic: int = 2000,
) -> Report:
    """Compare the log densities of test points with those of points drawn from the model.

    The comparison is the two-sample Kolmogorov–Smirnov test. A test point of zero density, where
    no synthetic point has one, is impossible under the model: the p-value is then 0.

    Rows of one group count as a single point, however alike they are, so the level holds; groups
    of sizes m count as (Σm)²/Σm² points. Only the p-value and the verdict depend on the groups.

    Parameters
    ----------
    density : fitted model
        Anything with ``score_samples`` and ``sample``, such as scikit-learn's ``GaussianMixture``
        and ``KernelDensity``. It is not changed.
    X_test : array of shape (n, P)
        At least 10 points, from groups that played no part in fitting or tuning the model.
    random_state : int, Generator or None
        Seeds the synthetic points.
    groups : array of shape (n,), optional
        Rows that belong together, such as a patient's. By default, rows that share a DataFrame's
        index, and copies and near copies. ``range(n)`` declares all rows independent.
    level : float
        The greatest chance of an alarm when the density is the true one.
    n_synthetic : int
        How many points to draw from the model; at least 100.

    Returns
    -------
    Report
        Print it for one line, or call its ``plot``.

    Examples
    --------
    >>> from dcx.density import Parzen
    >>> train, test = np.random.default_rng(0).normal(size=(2, 100, 2))
    >>> [monitor(Parzen(h).fit(train), test).verdict for h in (0.05, 0.4, 2)]
    ['collapsed', 'matched', 'expanded']
    """
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.05, not {level!r}.")
    check_count("n_synthetic", n_synthetic, least=100)
    points = as_points(X_test, ensure_min_samples=0, input_name="X_test")
    if len(points) < FEWEST_TEST_POINTS:
        raise ValueError(
            f"{len(points)} test points are too few: hold out at least {FEWEST_TEST_POINTS}."
        )
    _check_density(density)
    sizes = np.bincount(group_codes(X_test, points, groups))
    independent_points = int(sizes.sum() ** 2 // (sizes**2).sum())

    synthetic_scores = _synthetic_scores(density, n_synthetic, points.shape[1], random_state)
    test_scores = _score(density, points, names=getattr(X_test, "columns", None))
    ks_test = ks_2samp(test_scores, synthetic_scores, axis=None)
    mismatch = float(ks_test.statistic)
    if independent_points < len(points):
        ks_test = ks_2samp(_thinned(test_scores, independent_points), synthetic_scores, axis=None)
    impossible = np.isneginf(test_scores).any() and np.isfinite(synthetic_scores).all()
    p_value = 0.0 if impossible else float(ks_test.pvalue)
    if p_value > level:
        verdict = "matched"
    elif impossible or _too_often_unlikely(test_scores, synthetic_scores):
        verdict = "collapsed"
    else:
        verdict = "expanded"
    return Report(
        verdict=verdict,
        p_value=p_value,
        mismatch=mismatch,
        log_likelihood=float(test_scores.mean()),
        test_scores=test_scores,
        synthetic_scores=synthetic_scores,
        independent_points=independent_points,
    )


def _thinned(scores: Array, size: int) -> Array:
    """So many of the scores, at even steps of rank, which keeps their distribution."""
    ranks = (np.arange(size) + 0.5) * len(scores) / size
    return np.sort(scores)[ranks.astype(int)]


def _check_density(density: Any) -> None:
    if isinstance(density, type) or not hasattr(density, "score_samples"):
        raise TypeError(f"{density!r} is not a fitted density: pass a model with score_samples.")
    if not hasattr(density, "sample"):
        raise TypeError(
            f"{_cannot_sample(density)} From a pipeline or a search, take the final estimator."
        )
    if isinstance(density, BaseEstimator):
        check_is_fitted(density)


def _cannot_sample(density: Any) -> str:
    name = type(density).__name__
    return f"This {name} cannot sample: pass a density that can, such as a Gaussian one."


def _too_often_unlikely(test_scores: Array, synthetic_scores: Array) -> bool:
    """Whether the test scores rank low among the synthetic ones, which are in rising order."""
    below = np.searchsorted(synthetic_scores, test_scores, side="left")
    below_or_tied = np.searchsorted(synthetic_scores, test_scores, side="right")
    ranks = (below + below_or_tied) / 2
    quantiles = (ranks + 0.5) / (len(synthetic_scores) + 1)
    # Under the true density a quantile is uniform, and its negative logarithm averages 1. Low
    # scores raise that average, and so do scores that spread out on both sides.
    return -np.log(quantiles).mean() > 1


def _synthetic_scores(density: Any, n: int, columns: int, random_state: Seed) -> Array:
    """The log densities of n points drawn from the model, in rising order."""
    scores = []
    for drawn in _draw_in_pieces(density, n, columns, random_state):
        if drawn.shape[1] != columns:
            raise ValueError(
                f"X_test has {columns} columns, but the density has {drawn.shape[1]}: "
                "pass the columns that it was fitted to."
            )
        scores.append(_score(density, drawn))
    return np.sort(np.concatenate(scores))


def _draw_in_pieces(density: Any, n: int, columns: int, random_state: Seed) -> Iterator[Array]:
    # Derived seeds, lest test points that the caller drew with the same one be drawn again.
    rng = np.random.default_rng(random_state)
    # A subclass with a `sample` of its own must be sampled through that.
    if getattr(type(density), "sample", None) is KernelSum.sample:
        yield from density._sample_in_pieces(n, random_state=int(rng.integers(2**32)))
        return
    rows_at_once = max(1, MOST_VALUES // columns)
    for start in range(0, n, rows_at_once):
        size = min(rows_at_once, n - start)
        yield _draw(density, size, seed=int(rng.integers(2**32)))


def _draw(density: Any, size: int, seed: int) -> Array:
    """Sample another library's model, which takes its seed as an argument or as an attribute."""
    options = {}
    if "random_state" in signature(density.sample).parameters:
        options["random_state"] = seed
    elif hasattr(density, "random_state"):
        density = copy(density)
        density.random_state = seed
    try:
        drawn = density.sample(size, **options)
    except NotImplementedError as error:
        raise TypeError(_cannot_sample(density)) from error
    if isinstance(drawn, tuple):  # a GaussianMixture returns each point's kernel too
        drawn = drawn[0]
    return np.asarray(drawn, dtype=float).reshape(size, -1)


def _score(density: Any, points: Array, names: Any = None) -> Array:
    """Log densities. A model fitted to named columns is given `names`, or else its own."""
    fitted_names = getattr(density, "feature_names_in_", None)
    if fitted_names is not None:
        if names is None:
            names = fitted_names
        points = pd.DataFrame(points, columns=names, copy=False)
    scores = np.asarray(density.score_samples(points), dtype=float)
    if scores.shape != (len(points),) or not np.all(scores < np.inf):
        raise ValueError("score_samples must give one log density a row, and no NaN or +inf.")
    return scores
