"""Shrunken linear discriminants on the best few, many and all features, averaged."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dcx._engine.checks import Array, check_count
from dcx._engine.inputs import check_precision, check_rows
from dcx.rules._shrunken.labellings import ranked_columns
from dcx.rules._shrunken.table import standardised
from dcx.rules._shrunken.training import for_each_class, train

DEFAULT_SIZES = (10, 50, 300, None)


class ShrunkenLDA(ClassifierMixin, BaseEstimator):
    r"""Average shrunken discriminants over several numbers of features, in place of choosing one.

    Features are ranked by their F statistic; constant ones are left out. Each is divided by its
    deviation, moderated by empirical Bayes: the pooled deviation for the best 50, and the total
    one for the rest. For each size, the pooled covariance of the best features is shrunk by Ledoit
    and Wolf's rule to :math:`\Sigma`, and class :math:`c` scores
    :math:`s_c(x) = (x - m)^\top \Sigma^{-1} (m_c - m)`, where :math:`m` is the grand mean.

    Five inner folds then give held-out scores, which settle three things. Each size is weighted by
    the square of the gap that it puts between the classes, in units of its deviation. Class
    :math:`c` keeps a share :math:`\rho_c` of its lead when held out, so
    :math:`\rho_c\, s_c(m_c) / 2` is taken from its score: that makes the threshold right for
    unequal classes. And one slope turns scores into log odds, to which the log priors are added.
    Leave the selection of features to the rule: its folds cannot see a choice made before it.

    A class of one sample, or of one group, cannot be held out. Its lead is taken to be at most
    three deviations of the other samples' held-out scores. If fewer than two classes can be held
    out, the sizes are weighted equally, and a class's own mean gets odds of only about two to one.

    Parameters
    ----------
    n_features : int, None, or a sequence of them
        The sizes; None is all features. Sizes that come to the same number count once.
    priors : array-like of shape (classes,), optional
        How common the classes are where the rule will be used, in the order of the sorted labels.
        They are equal by default, whatever the sample's shares.

    Attributes
    ----------
    coef_ : ndarray of shape (classes, features), or (1, features) for two classes
    intercept_ : ndarray of shape (classes,), or (1,)
    ranking_ : ndarray
        The columns that vary, best first.
    shrinkage_ : dict
        For each size, the weight from 0 to 1 that was moved to the identity.
    size_weights_ : dict
        For each size, its share in the average.
    folds_ : ndarray of shape (n,)
        The inner fold that held out each training sample, or -1 if none could.

    Examples
    --------
    >>> from dcx.datasets import load
    >>> khan = load("khan")
    >>> train = khan.split == "train"
    >>> rule = ShrunkenLDA().fit(khan.X[train], khan.y[train])
    >>> int((rule.predict(khan.X[~train]) != khan.y[~train]).sum())
    0
    >>> rule.predict_proba(khan.X[~train]).shape
    (20, 4)
    """

    def __init__(
        self,
        n_features: int | None | Sequence[int | None] = DEFAULT_SIZES,
        *,
        priors: ArrayLike | None = None,
    ) -> None:
        self.n_features = n_features
        self.priors = priors

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Train on X of shape (n, features) and labels y of shape (n,), of two classes or more.

        Give `groups` of shape (n,), such as the patient, and the inner folds keep each one whole.
        """
        check_rows(X, y=y, groups=groups)
        points, labels = validate_data(self, X, y, dtype=np.float64)
        check_precision(points, getattr(X, "columns", None))
        check_classification_targets(labels)
        classes, coded = np.unique(labels, return_inverse=True)
        log_priors = checked_log_priors(self.priors, len(classes))
        sizes = checked_sizes(self.n_features)
        coded_groups = _checked_groups(groups, len(coded))

        table = standardised(points)
        fitted = train(table, coded, coded_groups, sizes=sizes, log_priors=log_priors)

        self.classes_ = classes
        self.coef_ = fitted.coef
        self.intercept_ = fitted.intercept
        self.ranking_ = ranked_columns(table, coded, most=table.n_columns)
        self.shrinkage_ = fitted.shrinkage
        self.size_weights_ = fitted.size_weights
        self.folds_ = fitted.folds
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Return a score for each row and class; for two classes, the log odds of the second."""
        check_is_fitted(self)
        points = validate_data(self, X, dtype=np.float64, reset=False)
        scores = points @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.coef_) == 1 else scores

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return a probability for each row and class, where classes are as common as `priors`."""
        scores = for_each_class(self.decision_function(X))
        return softmax(scores[:, : len(self.classes_)], axis=1)  # there may be a single class

    def predict(self, X: ArrayLike) -> Array:
        """Return the most probable label for each row."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the share of rows that are classified correctly."""
        check_rows(X, y=y)
        return super().score(X, y, sample_weight)


def checked_sizes(n_features: Any) -> list[int | None]:
    """The rule's `n_features` as a list."""
    sizes: list[Any] = np.array(n_features, dtype=object, ndmin=1).tolist()
    if not sizes:
        raise ValueError("n_features is empty: give a size, such as 50, or None for all.")
    for size in sizes:
        if size is not None:
            check_count("Each of n_features (or None, for all)", size)
    return sizes


def checked_log_priors(priors: ArrayLike | None, classes: int) -> Array:
    """The logarithms of the rule's `priors`, up to a constant."""
    shares = np.ones(classes) if priors is None else np.asarray(priors, dtype=float)
    if shares.shape != (classes,) or not ((shares > 0) & (shares < np.inf)).all():
        raise ValueError(f"priors must be {classes} positive numbers, not {priors!r}.")
    return np.log(shares / shares.max())


def _checked_groups(groups: ArrayLike | None, n: int) -> Array:
    if groups is None:
        return np.arange(n)
    names = np.asarray(groups, dtype=object)
    if names.shape != (n,):
        raise ValueError(f"groups has shape {names.shape}: give one for each of the {n} samples.")
    return pd.factorize(names)[0]
