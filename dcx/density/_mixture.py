"""Gaussian mixtures fitted by EM, with a diagonal prior."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import svd
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import validate_data

from dcx._engine.checks import Array, Seed, check_count
from dcx.density._gaussians import FittedKernelSum, per_column

SHAPES = ("heteroscedastic", "homoscedastic", "strophoscedastic")
TOLERANCE = 1e-3  # in the mean log-likelihood, as in scikit-learn


class Mixture(FittedKernelSum):
    """A mixture of Gaussian kernels; with one kernel, the sample's mean and covariance.

    The first two shapes give the fits of scikit-learn's ``GaussianMixture``, "full" and "tied".
    This class adds the third, and stays quick and exact with thousands of columns.

    Parameters
    ----------
    kernels : int
    shape : str
        "heteroscedastic": each kernel has its own covariance. "homoscedastic": all share one.
        "strophoscedastic": all share its eigenvalues, and each is turned its own way; a kernel
        with fewer points than columns is turned arbitrarily in the directions that they leave open.
    prior : float, or one for each column
        The variance of measurement noise, added to the diagonal of each covariance at each step.

    Examples
    --------
    >>> Mixture(2).fit([[0], [2], [10], [12]]).kernel_widths().round(3).tolist()
    [1.0, 1.0]
    """

    def __init__(
        self,
        kernels: int = 1,
        *,
        shape: str = "heteroscedastic",
        prior: Any = 1e-6,
        max_iter: int = 200,
        random_state: Seed = 0,
    ) -> None:
        self.kernels = kernels
        self.shape = shape
        self.prior = prior
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Run EM on X of shape (n, P), starting from k-means."""
        points = validate_data(self, X, dtype=np.float64)
        check_count("kernels", self.kernels)
        check_count("max_iter", self.max_iter)
        if self.shape not in SHAPES:
            raise ValueError(f"shape must be one of {SHAPES}, not {self.shape!r}.")
        if self.kernels > len(points):
            raise ValueError(f"{len(points)} samples cannot fit {self.kernels} kernels: use fewer.")
        prior = per_column("prior", self.prior, points.shape[1])
        self._unit = np.sqrt(prior)

        self._maximise(points, self._initial_responsibilities(points))
        self.n_iter_ = 1
        self.converged_ = self.kernels == 1
        previous = -np.inf
        while not self.converged_ and self.n_iter_ <= self.max_iter:
            responsibilities, log_likelihood = self._expect(points)
            self._maximise(points, responsibilities)
            self.n_iter_ += 1
            self.converged_ = abs(log_likelihood - previous) < TOLERANCE
            previous = log_likelihood
        if not self.converged_:
            warnings.warn("EM did not converge: raise max_iter.", ConvergenceWarning, stacklevel=2)
        return self

    def _initial_responsibilities(self, points: Array) -> Array:
        if self.kernels == 1:
            return np.ones((len(points), 1))
        seed = self.random_state
        if isinstance(seed, np.random.Generator):
            seed = int(seed.integers(2**32))
        clusters = KMeans(n_clusters=self.kernels, n_init=1, random_state=seed).fit(points)
        return np.eye(self.kernels)[clusters.labels_]

    def _expect(self, points: Array) -> tuple[Array, float]:
        """The E step: each kernel's responsibility for each point, and the mean log-likelihood."""
        terms = self._log_terms(points)
        log_densities = np.logaddexp.reduce(terms, axis=1, keepdims=True)
        return np.exp(terms - log_densities), log_densities.mean()

    def _maximise(self, points: Array, responsibilities: Array) -> None:
        """The M step, given responsibilities of shape (n, kernels)."""
        # A deserted kernel must not divide by zero.
        responsibilities = responsibilities + np.finfo(float).tiny
        sizes = responsibilities.T.sum(axis=1, keepdims=True)
        point_weights = responsibilities.T / sizes  # (kernels, n); each row sums to 1
        self.weights_ = sizes[:, 0] / sizes.sum()
        self.means_ = point_weights @ points

        # Each kernel's covariance is roots.T @ roots; its SVD keeps the thin directions exact.
        roots = points - self.means_[:, None]  # (kernels, n, P)
        roots *= np.sqrt(point_weights)[..., None]
        roots /= self._unit
        if self.shape == "homoscedastic":
            roots *= np.sqrt(self.weights_)[:, None, None]
            roots = np.concatenate(roots)[None]  # (1, kernels × n, P)
        variances, axes = _principal_axes(roots)
        if self.shape == "strophoscedastic":
            variances = self.weights_ @ variances
        self._axes = np.broadcast_to(axes, (self.kernels, *axes.shape[1:]))
        # In units of `_unit`, the prior adds 1 to every variance.
        self._variances = np.broadcast_to(1 + variances, self._axes.shape[:2])


def _principal_axes(roots: Any) -> tuple[Array, Array]:
    """The eigenvalues, and the eigenvectors as rows, of ``root.T @ root`` for each root."""
    _, rows, columns = roots.shape
    if rows > columns:
        roots = np.linalg.qr(roots, mode="r")
    try:
        _, singular_values, axes = np.linalg.svd(roots, full_matrices=False)
    except np.linalg.LinAlgError:  # the quick routine can fail on rows of very unequal size
        factors = [svd(root, full_matrices=False, lapack_driver="gesvd") for root in roots]
        singular_values = np.array([values for _, values, _ in factors])
        axes = np.array([vectors for _, _, vectors in factors])
    return singular_values**2, axes
