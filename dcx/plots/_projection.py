"""A density's exact marginal, drawn over the data."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Ellipse
from numpy.typing import ArrayLike
from scipy.stats import Covariance, multivariate_normal
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity
from sklearn.utils.validation import check_is_fitted

from dcx._engine.checks import Array
from dcx.plots._names import as_text
from dcx.plots._plane import mesh_points
from dcx.plots._style import BLUE, INDIGO, SKY, panels

MOST_OUTLINES = 16
STEPS = 120  # along each axis
DRAWS = 100  # from the density; the axes reach as far as these and the data
INTENSITY = LinearSegmentedColormap.from_list("intensity", ["white", SKY])


class _Marginal(NamedTuple):
    """A density's Gaussian kernels on one or two of its columns."""

    weights: Array  # (kernels,)
    means: Array  # (kernels, columns)
    covariances: Array  # (kernels, columns, columns)

    def pdf(self, points: Array) -> Array:
        roots = np.linalg.cholesky(self.covariances)
        by_kernel = [
            multivariate_normal(mean, Covariance.from_cholesky(root)).pdf(points)
            for mean, root in zip(self.means, roots, strict=True)
        ]
        return self.weights @ by_kernel

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        roots = np.linalg.cholesky(self.covariances)
        kernels = rng.choice(len(self.means), size=n, p=self.weights)
        noise = roots[kernels] @ rng.standard_normal((n, self.means.shape[1], 1))
        return self.means[kernels] + noise[..., 0]


def projection(
    density: Any, X: ArrayLike, columns: Sequence[Any] = (0, 1), ax: Axes | None = None
) -> Axes:
    """Draw a density's exact marginal on one or two columns over the data; return the axes.

    One column gives a curve over a histogram. Two give shading under a scatter, and outline each
    kernel at two standard deviations if there are at most 16. `density` is a sum of Gaussian
    kernels, from :mod:`dcx.density` or scikit-learn; `columns` are positions or names in X.
    """
    table = pd.DataFrame(X)
    _check_columns(density, table, named=isinstance(X, pd.DataFrame))
    keep = _positions(columns, table)
    marginal = _marginal(density, keep)
    points = table.iloc[:, keep].to_numpy(dtype=float)
    if not np.isfinite(points).all():
        raise ValueError("X has NaN or infinite values in these columns: drop those rows.")

    steps = _steps(marginal, points)
    labels = [_axis_label(table, position) for position in keep]
    if ax is None:
        _, ax = panels()
    if len(keep) == 1:
        ax.hist(points[:, 0], bins="sqrt", density=True, color="#CCCCCC", label="data")
        ax.plot(steps[:, 0], marginal.pdf(steps), color=BLUE, label="model")
        ax.set(xlabel=labels[0], ylabel="density")
    else:
        _shade(marginal, steps, ax)
        ax.scatter(points[:, 0], points[:, 1], s=7, c="black", lw=0, zorder=3)
        if len(marginal.means) <= MOST_OUTLINES:
            _outline_kernels(marginal, ax)
        ax.set(xlabel=labels[0], ylabel=labels[1])
    return ax


def _check_columns(density: Any, table: pd.DataFrame, *, named: bool) -> None:
    """Refuse a table whose columns differ from the density's, so far as the density tells."""
    matches = True
    if hasattr(density, "n_features_in_"):
        matches = table.shape[1] == density.n_features_in_
    elif hasattr(density, "means_"):
        matches = table.shape[1] == density.means_.shape[1]
    if matches and named and hasattr(density, "feature_names_in_"):
        matches = list(table.columns) == list(density.feature_names_in_)
    if not matches:
        raise ValueError("X must have all the columns that the density was fitted to, in order.")


def _positions(columns: Any, table: pd.DataFrame) -> list[int]:
    """The positions of one or two columns, each given by its position or its name."""
    wanted = [columns] if np.ndim(columns) == 0 else list(columns)
    positions = []
    for column in wanted:
        is_name = isinstance(column, str) and column in table
        positions.append(table.columns.get_loc(column) if is_name else column)
    if len(positions) in (1, 2):
        found = set(positions) & set(range(table.shape[1]))
        if len(found) == len(positions):
            return positions
    raise ValueError(f"A projection is onto one or two different columns of X, not {wanted}.")


def _marginal(density: Any, keep: list[int]) -> _Marginal:
    if hasattr(density, "marginal"):
        kernels = density.marginal(keep)
        return _Marginal(
            weights=kernels.weights_, means=kernels.means_, covariances=kernels.covariances_
        )
    if isinstance(density, GaussianMixture):
        return _mixture_marginal(density, keep)
    if isinstance(density, KernelDensity):
        if density.kernel == "gaussian" and density.metric == "euclidean":
            return _kernel_density_marginal(density, keep)
    raise TypeError(
        f"A {type(density).__name__} like this has no exact marginals: pass a sum of Gaussian "
        "kernels, or scatter the model's own samples beside the data."
    )


def _mixture_marginal(mixture: GaussianMixture, keep: list[int]) -> _Marginal:
    check_is_fitted(mixture)
    kernels, columns = mixture.means_.shape
    if mixture.covariance_type in ("diag", "spherical"):
        variances = np.broadcast_to(mixture.covariances_.reshape(kernels, -1), (kernels, columns))
        covariances = variances[:, keep, None] * np.eye(len(keep))
    else:
        kept_rows = mixture.covariances_[..., keep, :]
        covariances = kept_rows[..., keep]
    return _Marginal(
        weights=mixture.weights_ / mixture.weights_.sum(),
        means=mixture.means_[:, keep],
        covariances=np.broadcast_to(covariances, (kernels, len(keep), len(keep))),
    )


def _kernel_density_marginal(density: KernelDensity, keep: list[int]) -> _Marginal:
    check_is_fitted(density)
    means = np.asarray(density.tree_.data)
    sample_weight = density.tree_.sample_weight
    weights = np.ones(len(means)) if sample_weight is None else np.asarray(sample_weight)
    covariance = density.bandwidth_**2 * np.eye(len(keep))
    return _Marginal(
        weights=weights / weights.sum(),
        means=means[:, keep],
        covariances=np.broadcast_to(covariance, (len(means), len(keep), len(keep))),
    )


def _steps(marginal: _Marginal, points: Array) -> Array:
    """Even steps along each axis, of shape (STEPS, columns)."""
    draws = marginal.sample(DRAWS, np.random.default_rng(0))
    in_view = np.vstack([points, draws])
    margin = 0.15 * np.ptp(in_view, axis=0)
    return np.linspace(in_view.min(axis=0) - margin, in_view.max(axis=0) + margin, num=STEPS)


def _axis_label(table: pd.DataFrame, position: int) -> str:
    name = table.columns[position]
    if name == position:  # the columns are only numbered
        return f"$x_{{{position + 1}}}$"
    return as_text(name)


def _shade(marginal: _Marginal, steps: Array, ax: Axes) -> None:
    across, up = steps.T
    heights = marginal.pdf(mesh_points(across, up)).reshape(STEPS, STEPS)
    # A cap and a square root keep broad kernels visible beside a collapsed one.
    cap = max(np.quantile(heights, 0.995), 1e-100)
    shade = np.minimum(heights / cap, 1) ** 0.5
    levels = np.linspace(0, 1, num=9)
    # The colours start at the middle of the lowest band, which is therefore white.
    ax.contourf(across, up, shade, levels=levels, cmap=INTENSITY, vmin=levels[1] / 2)


def _outline_kernels(marginal: _Marginal, ax: Axes) -> None:
    for mean, covariance in zip(marginal.means, marginal.covariances, strict=True):
        variances, axes = np.linalg.eigh(covariance)
        width, height = 4 * np.sqrt(variances)  # two standard deviations on each side
        angle = np.degrees(np.arctan2(axes[1, 0], axes[0, 0]))
        ax.add_artist(Ellipse(mean, width, height, angle=angle, fill=False, edgecolor=INDIGO))
