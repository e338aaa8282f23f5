"""All grids of a shape: counting them by complexity, averaging over them, drawing from them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import prod

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dcx._engine.checks import Array, Seed, check_count
from dcx.grid._cells import Shape, as_shape, decode
from dcx.grid._complexity import check_request, complexity
from dcx.grid._tables import splits_table

MAX_CELLS = {"splits": 27, "traces": 12}
MAX_LISTED_CELLS = 16
BLOCK = 2**14  # grids that are counted together


def all_grids(shape: Sequence[int] = (3, 3)) -> Array:
    """List the grids that have both labels, up to 16 cells; every prior follows this order.

    Examples
    --------
    >>> all_grids().shape
    (510, 3, 3)
    """
    shape = as_shape(shape)
    if prod(shape) > MAX_LISTED_CELLS:
        raise ValueError(
            f"Shape {shape} is past the limit of {MAX_LISTED_CELLS} cells for a list of all "
            "grids. Use a smaller shape, or census() and draw_grids()."
        )
    return decode(np.arange(1, 2 ** prod(shape) - 1), shape)


def table(shape: Shape, count: str) -> Array:
    """The complexity of every grid, the two constant ones first and last."""
    if prod(shape) > MAX_CELLS.get(count, np.inf):
        raise ValueError(
            f"Shape {shape} has {prod(shape)} cells, past the limit of {MAX_CELLS[count]} for a "
            f"census by {count}. Use a smaller shape, or complexity() on single grids."
        )
    check_request(shape, count)
    return splits_table(shape) if count == "splits" else _traces_table(shape)


@lru_cache(maxsize=4)
def _traces_table(shape: Shape) -> Array:
    traces = [complexity(grid, "traces") for grid in all_grids(shape)]
    return np.array([0, *traces, 0])


@lru_cache(maxsize=4)
def _block_counts(shape: Shape, count: str) -> Array:
    """Grids by (block of codes, complexity); blocks spare a 1 GB copy of the table."""
    values = table(shape, count)
    levels = int(values.max()) + 1
    blocks = [values[start : start + BLOCK] for start in range(0, len(values), BLOCK)]
    return np.array([np.bincount(block, minlength=levels) for block in blocks])


def census(shape: Sequence[int] = (3, 3), count: str = "splits") -> pd.Series:
    """Count all grids of a shape by complexity; the two constant grids stand at 0.

    Up to 27 cells by splits and 12 by traces.

    Examples
    --------
    >>> census((2, 2)).to_dict()
    {0: 2, 1: 4, 2: 8, 3: 2}
    """
    by_block = _block_counts(as_shape(shape), count)
    grids = pd.Series(by_block.sum(axis=0), name="grids")
    return grids[grids > 0].rename_axis(count)


def draw_grids(
    shape: Sequence[int],
    complexity: int,
    size: int = 1,
    *,
    count: str = "splits",
    random_state: Seed = None,
) -> Array:
    """Draw `size` grids, uniformly and with replacement, from those of one exact complexity.

    Examples
    --------
    >>> draw_grids((3, 3), 10, count="traces", random_state=0)[0].tolist()
    [[1, 0, 1], [0, 1, 0], [1, 0, 1]]
    """
    shape = as_shape(shape)
    check_count("complexity", complexity, least=0)
    check_count("size", size)
    possible = census(shape, count).index.tolist()
    if complexity not in possible:
        raise ValueError(f"No {shape} grid has {complexity} {count}. Choose from {possible}.")
    values = table(shape, count)
    # Draw each grid's rank among those of its complexity, then look for it in its block alone.
    in_block = _block_counts(shape, count)[:, complexity]
    before_block = np.cumsum([0, *in_block])
    ranks = np.random.default_rng(random_state).integers(in_block.sum(), size=size)
    codes = []
    for rank in ranks:
        block = np.searchsorted(before_block, rank, side="right") - 1
        start = block * BLOCK
        matches = np.flatnonzero(values[start : start + BLOCK] == complexity)
        codes.append(start + matches[rank - before_block[block]])
    return decode(np.array(codes), shape)


def as_prior(weights: ArrayLike, length: int) -> Array:
    """Normalise weights, or say why they are not a prior."""
    prior = np.asarray(weights, dtype=float)
    if prior.shape != (length,):
        raise ValueError(
            f"The prior needs {length} weights, one for each grid of all_grids(), "
            f"not an array of shape {prior.shape}."
        )
    if not (np.isfinite(prior).all() and (prior >= 0).all() and prior.any()):
        raise ValueError("The prior's weights must be finite, none negative and not all zero.")
    return prior / prior.sum()


def m_complexity(
    shape: Sequence[int] = (3, 3),
    count: str = "splits",
    *,
    prior: ArrayLike | Mapping[int, float] | pd.Series | None = None,
) -> float:
    r"""Return the expected complexity, :math:`\sum_H \chi(H) P(H) = \sum_k k P(\chi = k)`.

    Parameters
    ----------
    prior : array-like, dict, Series or None
        Weights, which need not sum to 1. An array has one for each grid of ``all_grids(shape)``;
        a dict or Series maps complexities to weights. None weighs all grids alike, the two
        constant ones included.

    Examples
    --------
    >>> m_complexity((2, 2))
    1.625
    >>> m_complexity((3, 3), prior={1: 3, 5: 1})
    2.0
    """
    grids = census(shape, count)
    if prior is None:
        prior = grids
    if isinstance(prior, Mapping | pd.Series):
        weights = pd.Series(prior)
        impossible = weights.index[weights != 0].difference(grids.index).tolist()
        if impossible:
            raise ValueError(
                f"No {tuple(shape)} grid has {impossible[0]!r} {count}. Key the prior by "
                "complexities that exist, or give an array with a weight for each grid."
            )
        return float(weights.index.to_numpy() @ as_prior(weights, len(weights)))
    values = table(as_shape(shape), count)[1:-1]
    return float(values @ as_prior(prior, len(values)))
