"""Shrunken linear discriminants on the best few, many and all features, averaged."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dcx._engine.checks import Array, check_count
from dcx._engine.inputs import check_precision, check_rows
from dcx.rules._discriminant import fit_discriminants
from dcx.rules._moments import class_moments

DEFAULT_SIZES = (10, 50, 300, None)


class ShrunkenLDA(ClassifierMixin, BaseEstimator):
    r"""Average shrunken discriminants over several numbers of features, in place of choosing one.

    Features are ranked by the spread of their class means over their pooled deviation, and scaled
    by that deviation; constant ones are left out. For each size, the pooled covariance of the best
    features is shrunk by Ledoit and Wolf's rule to :math:`\Sigma`, and class :math:`c` scores
    :math:`(x - m_c / 2)^\top \Sigma^{-1} m_c + \log \pi_c`. Each size's scores are divided by the
    mean squared Mahalanobis distance between two classes, so that all sizes have the same say.

    Parameters
    ----------
    n_features : int, None, or a sequence of them
        The sizes; None is all features. Sizes that come to the same number count once.
    priors : array-like of shape (classes,), optional
        In the order of the sorted labels; equal by default, whatever the sample's shares.

    Attributes
    ----------
    coef_ : ndarray of shape (classes, features), or (1, features) for two classes
    intercept_ : ndarray of shape (classes,), or (1,)
    ranking_ : ndarray
        The columns that vary, best first.
    shrinkage_ : dict
        For each size, the weight from 0 to 1 that was moved to the identity.

    Examples
    --------
    >>> from dcx.datasets import load
    >>> khan = load("khan")
    >>> train = khan.split == "train"
    >>> rule = ShrunkenLDA().fit(khan.X[train], khan.y[train])
    >>> int((rule.predict(khan.X[~train]) != khan.y[~train]).sum())
    0
    """

    def __init__(
        self,
        n_features: int | None | Sequence[int | None] = DEFAULT_SIZES,
        *,
        priors: ArrayLike | None = None,
    ) -> None:
        self.n_features = n_features
        self.priors = priors

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on X of shape (n, features) and labels y of shape (n,), of two classes or more."""
        check_rows(X, y=y)
        points, labels = validate_data(self, X, y, dtype=np.float64)
        check_precision(points, getattr(X, "columns", None))
        check_classification_targets(labels)
        classes, coded = np.unique(labels, return_inverse=True)
        log_priors = checked_log_priors(self.priors, len(classes))
        sizes = checked_sizes(self.n_features)

        every_row = np.arange(len(coded))
        moments = class_moments(points[None], every_row[None], coded[None])  # a stack of one
        fitted = fit_discriminants(moments, sizes, log_priors)
        weights = fitted.weights[0]
        offsets = fitted.offsets[0] - weights @ fitted.centre[0]
        if len(classes) == 2:
            weights = np.diff(weights, axis=0)
            offsets = np.diff(offsets)

        self.classes_ = classes
        self.coef_ = weights
        self.intercept_ = offsets
        self.ranking_ = moments.best(moments.varying[0])[0]
        members = zip(fitted.sizes[0].tolist(), fitted.shrinkage[0].tolist(), strict=True)
        self.shrinkage_ = {size: shrinkage for size, shrinkage in members if size}
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Return a score for each row and class; for two, one that is positive for the second."""
        check_is_fitted(self)
        points = validate_data(self, X, dtype=np.float64, reset=False)
        scores = points @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.coef_) == 1 else scores

    def predict(self, X: ArrayLike) -> Array:
        """Return a label for each row."""
        scores = self.decision_function(X)
        if scores.ndim == 1:
            return self.classes_[(scores > 0).astype(int)]
        return self.classes_[scores.argmax(axis=1)]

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
