"""Finding the rows that belong together, such as repeated measurements of one subject."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.stats import false_discovery_control
from sklearn.neighbors import NearestNeighbors

from dcx._engine.checks import Array
from dcx._engine.inputs import check_rows

# A huddle of rows may be copies, or a cluster of the density itself. Copies are few or very close.
FEWEST_GROUPS = 5  # of its size, that must fit in the sample
FEW_COPIES = 5  # of one row
MOST_COPIES = 30
NEAR = 0.7  # of the distance to the nearest other row; such rows share half their variance
VERY_NEAR = 0.2
FALSE_COPIES = 0.05  # the false discovery rate
ROUNDING = 1e-6  # of a standardised point's length: what rounding can do to a distance


def group_codes(X: Any, points: Array, groups: ArrayLike | None) -> Array:
    """Number each row's group from 0: by `groups`, or else by repeated ids and by copies.

    `points` holds the numbers of X, in shape (n, P).
    """
    n = len(points)
    if groups is not None:
        check_rows(X, groups=groups)
        if np.shape(groups) != (n,):
            raise ValueError(f"groups must name one group for each of the {n} rows.")
        return pd.factorize(np.asarray(groups))[0]
    codes = _evident_groups(X, points, largest=n // FEWEST_GROUPS)
    found = codes.max() + 1
    if found < min(n, FEWEST_GROUPS):  # the index may well hold classes, and not subjects
        raise ValueError(
            f"By their index or their copies, these {n} rows form only {found} group(s). Say "
            f"which belong together with groups=, or pass groups=range({n}) if none do."
        )
    return codes


def tuning_groups(X: Any, points: Array, *, clusters: int = 1) -> Array:
    """Number the sets of rows to hold out together when choosing how much to smooth.

    A row that is scored against its own twin asks for kernels of no width, even if the two are
    identical only by chance. The expected `clusters` must not be taken for sets of twins.
    """
    _, first_row, kind = np.unique(points, axis=0, return_index=True, return_inverse=True)
    kind = kind.ravel()
    largest = len(points) // max(FEWEST_GROUPS, 3 * clusters)
    codes = _evident_groups(X, points, largest=largest)
    names, codes = np.unique(codes[first_row][kind], return_inverse=True)
    return codes if len(names) >= FEWEST_GROUPS else kind


def _evident_groups(X: Any, points: Array, *, largest: int) -> Array:
    """Number the sets of rows that are linked by a DataFrame's index or by being copies."""
    n = len(points)
    pairs = _copies(points, largest)
    if isinstance(X, pd.DataFrame):
        ids = pd.factorize(X.index, use_na_sentinel=False)[0]
        first_row = np.unique(ids, return_index=True)[1]
        pairs = np.r_[pairs, np.c_[np.arange(n), first_row[ids]]]
    if not len(pairs):
        return np.arange(n)
    links = coo_array((np.ones(len(pairs)), pairs.T), shape=(n, n))
    return connected_components(links, directed=False)[1]


def _copies(points: Array, largest: int) -> Array:
    """Pairs of rows that are closer than chance allows, in shape (pairs, 2).

    Among points spread in m dimensions, a row's j nearest neighbours all lie within a share r of
    the distance to the next one with probability r^(mj). Unless its rows are identical, a huddle
    may have no more than `largest`.
    """
    n = len(points)
    varying = points[:, np.ptp(points, axis=0) > 0]
    if n < 3 or not varying.size:
        return np.empty((0, 2), dtype=int)
    standard = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    search = NearestNeighbors(n_neighbors=min(n - 1, MOST_COPIES + 1))
    distances, neighbours = search.fit(standard).kneighbors()

    # Coarse measurements tie by chance, so no distance counts as less than their finest step.
    resolution = _resolution(standard)
    identical = distances[:, :-1] < resolution / 2
    distances = np.maximum(distances, resolution)
    ratios = distances[:, :-1] / distances[:, 1:]
    sizes = np.arange(1, distances.shape[1])  # j, for each column of `ratios`
    near = ratios < np.where(identical | (sizes <= FEW_COPIES), NEAR, VERY_NEAR)
    plausible = near & (identical | (sizes < largest))
    chances = np.where(plausible, ratios ** (_dimensions(standard) * sizes), 1)

    # Bonferroni, for the sizes at which chance could well pass for copies.
    p_values = np.minimum(FEW_COPIES * chances.min(axis=1), 1)
    has_copies = false_discovery_control(p_values) < FALSE_COPIES
    copies_of_each = np.where(has_copies, sizes[chances.argmin(axis=1)], 0)
    rows, places = np.nonzero(sizes <= copies_of_each[:, None])
    return np.c_[rows, neighbours[rows, places]]


def _resolution(standard: Array) -> float:
    """The least distance that can be told from zero."""
    steps = np.diff(np.sort(standard, axis=0), axis=0)
    return max(steps[steps > 0].min(), ROUNDING * np.sqrt(standard.shape[1]))


def _dimensions(standard: Array) -> float:
    """The participation ratio: in how many directions the points spread, in effect."""
    n, P = standard.shape
    products = standard @ standard.T if n < P else standard.T @ standard
    return float(products.trace() ** 2 / (products**2).sum())
