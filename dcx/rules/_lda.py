"""Linear discriminant analysis, batched so that a permutation test can afford it."""

import numpy as np

from dcx._engine.checks import Array
from dcx.rules._linear import LinearRule

ROUNDING = 1e-12  # of a mean's size; a smaller spread or gap is rounding error
LEAST_VARIANCE = 1e-8  # along a direction, in standard units; `_solve` takes less for none
LEAST_GAP = 0.01  # a hundred times the spread that `_solve` takes for none
CERTAIN = 1e6  # stands for the infinite log odds between classes that a marker separates


class LDA(LinearRule):
    r"""Fit one Gaussian to each class, with a shared covariance, and use the Bayes classifier.

    The normal is :math:`w = S^{+}(m_1 - m_0)`, for class means :math:`m` and pooled covariance
    :math:`S`. As in scikit-learn's ``LinearDiscriminantAnalysis``, the priors are the classes'
    shares. A direction in which neither class varies is ignored, unless the classes differ along
    it and a lack of samples does not explain it: then it is a perfect marker, and decides alone.

    Examples
    --------
    >>> lda = LDA().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"])
    >>> (-lda.intercept_ / lda.coef_).round(6).item()
    3.0
    """

    def _hyperplanes(self, X: Array, sign: Array, counts: Array) -> Array:
        second = (sign > 0)[:, None]  # (samples, 1, n)
        n0, m0 = _size_and_mean(X, counts * ~second)
        n1, m1 = _size_and_mean(X, counts * second)
        gap = m1 - m0  # (samples, folds, variables)

        residuals = X[:, None] - np.where(second[..., None], m1[:, :, None], m0[:, :, None])
        residuals *= np.sqrt(counts / (n0 + n1))[..., None]  # (samples, folds, n, variables)
        spread = np.sqrt(np.einsum("sfnv,sfnv->sfv", residuals, residuals))

        # A variable with no spread is measured by its gap, or ignored if it has none.
        rounding = ROUNDING * (np.abs(m0) + np.abs(m1))
        flat = spread <= rounding
        spread[flat] = np.where(np.abs(gap) > rounding, np.abs(gap), np.inf)[flat]

        A = residuals / spread[:, :, None]
        b = gap / spread
        w = _solve(A, b)

        # What is left of the gap lies along directions in which neither class varies.
        left = b - (A.mT @ (A @ w[..., None]))[..., 0]
        if (np.abs(left) > LEAST_GAP).any():
            enough_points = _distinct_points(X, counts) - 2 >= (~flat).sum(axis=2)
            left *= flat | enough_points[..., None]
            length = np.linalg.norm(left, axis=2, keepdims=True)
            marker = CERTAIN * left / np.fmax(length, LEAST_GAP) ** 2
            w = np.where(length > LEAST_GAP, marker, w)

        w /= spread
        intercept = np.log(n1 / n0) - (w * (m0 + m1)).sum(axis=2, keepdims=True) / 2
        return np.dstack([w, intercept])


def _size_and_mean(X: Array, counts: Array) -> tuple[Array, Array]:
    """For each fold, the number of the counted points (at least 1) and their mean."""
    size = np.maximum(counts.sum(axis=2, keepdims=True), 1)
    return size, counts @ X / size


def _distinct_points(X: Array, counts: Array) -> Array:
    """For each fold, how many different points it holds, to judge by one generic projection."""
    direction = np.random.default_rng(0).random(X.shape[2])
    height = (X * direction).sum(axis=2)
    in_fold = np.where(counts > 0, height[:, None], np.nan)
    rises = np.diff(np.sort(in_fold)) > 0
    return 1 + rises.sum(axis=2)


def _solve(A: Array, b: Array) -> Array:
    """Apply the pseudo-inverse of AᵀA to b, by way of the smaller of AᵀA and AAᵀ."""
    wide = A.shape[-1] > A.shape[-2]
    values, vectors = np.linalg.eigh(A @ A.mT if wide else A.mT @ A)
    values[values < LEAST_VARIANCE] = np.inf
    if wide:
        vectors = A.mT @ vectors / np.sqrt(values)[..., None, :]
    coordinates = vectors.mT @ b[..., None] / values[..., None]
    return (vectors @ coordinates)[..., 0]
