"""The distribution of features and labels that a labelled grid defines."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri
from scipy.stats import qmc
from sklearn.utils import check_array

from dcx._engine.checks import Array, Seed, check_count, check_positive
from dcx._engine.truth import fresh_points, true_error
from dcx.grid._cells import Shape, as_grid

MAX_PIXELS = 2**24
PIXELS_PER_SIGMA = {1: 200, 2: 32, 3: 8}  # by the number of variables
BLOCK_VALUES = 2**20  # points times cells, in the posteriors that are computed together


def centres(side: int) -> Array:
    return (np.arange(side) + 0.5) / side


def axis_shares(X: Array, shape: Shape, sigma: float | None) -> list[Array]:
    """For each axis, the probability that each point came from each row of cells along it."""
    shares = []
    for x, side in zip(X.T, shape, strict=True):
        if sigma is None:
            nearest = np.clip(x * side, 0, side - 1).astype(int)
            share = np.eye(side)[:, nearest]
        else:
            share = ((centres(side)[:, None] - x) / sigma) ** 2
            share -= share.min(axis=0)
            share *= -0.5  # in place: new arrays would cost more than the exponential does
            np.exp(share, out=share)
            share /= share.sum(axis=0)
        shares.append(share)  # (side, points)
    return shares


class GridModel:
    """A mixture with one equally likely component for each cell, labelled as the cell is.

    Parameters
    ----------
    H : array-like of 0 and 1, any shape
        ``H[i, j]`` is centred at ``((i + ½) / m, (j + ½) / m)``, with m the cells on that axis.
    sigma : float or None
        Standard deviation of the Gaussian around each centre. None gives uniform balls that
        just touch.

    Examples
    --------
    >>> model = GridModel([[1, 0, 1], [0, 1, 0], [1, 0, 1]], sigma=1 / 6)
    >>> X, y = model.sample(60, random_state=0)
    >>> X.shape, round(model.bayes_error(), 3)
    ((60, 2), 0.333)
    """

    def __init__(self, H: ArrayLike, sigma: float | None = 1 / 6) -> None:
        if sigma is not None:
            check_positive("sigma (or None, for uniform balls)", sigma)
        self.H = as_grid(H)
        self.sigma = sigma

    def __repr__(self) -> str:
        return f"GridModel({self.H.tolist()}, sigma={self.sigma})"

    def sample(self, n: int, random_state: Seed = None) -> tuple[Array, Array]:
        """Draw n points: features of shape (n, variables) and 0/1 labels of shape (n,)."""
        check_count("n", n)
        uniform = np.random.default_rng(random_state).random((n, self.H.ndim + 2))
        return self._from_uniform(uniform)

    def _from_uniform(self, uniform: Array) -> tuple[Array, Array]:
        """Map points of the unit cube to the model: a cell, a direction and (balls) a radius."""
        cell = (uniform[..., 0] * self.H.size).astype(int)
        places = np.indices(self.H.shape).reshape(self.H.ndim, -1).T  # (cells, variables)
        middles = (places + 0.5) / self.H.shape
        # The tiny shift keeps quasi-random points off 0 and ½, whose normals are infinite and 0.
        noise = ndtri(np.abs(uniform[..., 1:-1] - 2.0**-54))
        if self.sigma is None:
            radius = uniform[..., -1:] ** (1 / self.H.ndim) / (2 * max(self.H.shape))
            noise *= radius / np.linalg.norm(noise, axis=-1, keepdims=True)
        else:
            noise *= self.sigma
        X = middles.take(cell, axis=0) + noise
        y = self.H.ravel()[cell]
        return X, y

    def posterior(self, X: ArrayLike) -> Array:
        """Return P(Y = 1 | x) for each row; between the balls, the nearest cell's label."""
        points = check_array(X, dtype=float, input_name="X")
        if points.shape[1] != self.H.ndim:
            raise ValueError(f"X has {points.shape[1]} columns; this grid needs {self.H.ndim}.")
        rows = max(1, BLOCK_VALUES // self.H.size)
        blocks = [points[start : start + rows] for start in range(0, len(points), rows)]
        return np.concatenate([self._posterior(block) for block in blocks])

    def _posterior(self, X: Array) -> Array:
        first, *others = axis_shares(X, self.H.shape, self.sigma)
        ones = np.tensordot(self.H, first, axes=(0, 0))
        for share in others:
            ones = np.einsum("c...n,cn->...n", ones, share)
        return ones

    def predict(self, X: ArrayLike) -> Array:
        """Classify by the Bayes classifier: 1 where the posterior exceeds ½."""
        return (self.posterior(X) > 0.5).astype(int)

    def bayes_error(self) -> float:
        """Return the Bayes error, to 1e-4 with one or two variables and 1e-3 with more.

        Space is cut into pixels, each class's exact mass in each pixel comes from the normal
        distribution function, and the smaller masses are summed. With more than three
        variables, or a very large grid, quasi-random points replace the pixels.
        """
        if self.sigma is None:
            return 0.0
        if self.H.ndim in PIXELS_PER_SIGMA:
            per_sigma = PIXELS_PER_SIGMA[self.H.ndim]
            masses = [_pixel_masses(side, self.sigma, per_sigma) for side in self.H.shape]
            if prod(mass.shape[1] for mass in masses) <= MAX_PIXELS:
                # Class 1's mass less class 0's: by cell at first, then by pixel, axis by axis.
                surplus = (2.0 * self.H - 1) / self.H.size
                for mass in masses:
                    surplus = np.tensordot(surplus, mass, axes=(0, 0))
                return max(0.0, float(1 - np.abs(surplus).sum()) / 2)
        posterior = self.posterior(self._even_points(log2_count=20))
        return float(np.minimum(posterior, 1 - posterior).mean())

    def face_error(self) -> float:
        """Approximate the Bayes error as the thesis does (its eq. 2.4), face by face.

        Each face between unlike cells adds ``2 Q(δ/σ) / cells``, with δ half the cell's width.
        """
        if self.sigma is None:
            return 0.0
        faces = [np.count_nonzero(np.diff(self.H, axis=axis)) for axis in range(self.H.ndim)]
        tails = ndtr(-0.5 / np.array(self.H.shape) / self.sigma)
        return float(2 * (tails @ faces) / self.H.size)

    def true_error(self, classifier: Any) -> float:
        """Return, to within 0.002, the error of a fitted classifier that predicts 0 and 1.

        The chance of a mistake is averaged over a fixed set of quasi-random points, so the same
        classifier always gets the same answer. A subclass that changes `sample` is judged on its
        own samples, here and in a study; the other methods still describe the grid's mixture.
        """
        if type(self).sample is GridModel.sample:
            X = self._even_points(log2_count=17 if self.H.ndim <= 3 else 19)
            chance = self.posterior(X)
        else:
            X, chance = fresh_points(self, n=2**20, random_state=0)
        predicted = np.concatenate([classifier.predict(part) for part in np.split(X, 16)])
        return float(true_error(predicted.ravel(), chance))

    @property
    def _posterior_fits_samples(self) -> bool:
        """False for a subclass that samples in its own way but has inherited the posterior."""
        kind = type(self)
        return kind.sample is GridModel.sample or kind.posterior is not GridModel.posterior

    def _even_points(self, log2_count: int) -> Array:
        """A fixed set of quasi-random points from the distribution of X."""
        uniform = qmc.Sobol(self.H.ndim + 2, rng=0).random_base2(log2_count)
        X, _ = self._from_uniform(uniform)
        return X


def _pixel_masses(side: int, sigma: float, per_sigma: int) -> Array:
    """Mass of each cell's Gaussian in each pixel of one axis, shape (cells, pixels)."""
    # Pixels are needed only within a few σ of a centre, and must not straddle a cell's border.
    offsets = sigma * np.arange(-4 * per_sigma, 4 * per_sigma + 1) / per_sigma
    near = centres(side)[:, None] + offsets
    nearest_cell = np.clip(np.floor(near * side), 0, side - 1)
    in_own_cell = nearest_cell == np.arange(side)[:, None]
    borders = np.arange(1, side) / side
    edges = np.sort([-np.inf, *near[in_own_cell], *borders, np.inf])
    mass_below = ndtr((edges - centres(side)[:, None]) / sigma)
    return np.diff(mass_below, axis=1)
