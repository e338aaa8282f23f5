"""Distributional complexity of one grid, by either count."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from dcx.grid import _splits, _traces
from dcx.grid._cells import Shape, as_grid, box_count
from dcx.grid._symmetry import equivalents
from dcx.grid._tree import Node


def check_request(shape: Shape, count: str) -> None:
    """Refuse an unknown count, or a grid too large for it."""
    if count not in ("splits", "traces"):
        raise ValueError(f'count must be "splits" or "traces", not {count!r}.')
    if count == "traces" and box_count(shape) > _traces.MAX_BOXES:
        raise ValueError(
            f"A grid of shape {shape} is past the limit for traces, {_traces.MAX_BOXES} boxes "
            f'(6×6 or 3×3×4). Use count="splits" or a smaller grid.'
        )
    if box_count(shape) > _splits.MAX_BOXES or max(shape) > _splits.MAX_SIDE:
        raise ValueError(
            f"A grid of shape {shape} is past the limit for splits, {_splits.MAX_BOXES:,} boxes "
            f"(32×32, or 3 cells on 7 axes) and {_splits.MAX_SIDE} cells a side. "
            "Use a smaller grid."
        )


def complexity(H: ArrayLike, count: str = "splits") -> int:
    """Return the exact distributional complexity of a labelled grid.

    Parameters
    ----------
    H : array-like of 0 and 1, any shape
    count : {"splits", "traces"}
        ``"splits"``: the fewest cuts in a binary tree of axis-parallel cuts that reproduces
        the labels; up to 300,000 boxes (32×32, or 3 cells on 7 axes) and 128 cells a side.
        ``"traces"``: the fewest half-space conditions in a tree whose root-to-leaf boxes cover
        exactly the 1-cells, each box using at most one lower and one upper bound per variable;
        up to 450 boxes (6×6 or 3×3×4).

    Examples
    --------
    >>> board = [[1, 0, 1], [0, 1, 0], [1, 0, 1]]
    >>> complexity(board), complexity(board, count="traces")
    (8, 10)
    """
    grid = as_grid(H)
    check_request(grid.shape, count)
    if count == "splits":
        costs = _splits.split_costs(grid)
        return int(costs[grid.shape].item())
    # Equivalent grids share one solve, which makes a census five times quicker.
    if grid.ndim <= 3:
        grid = equivalents(grid)[0]
    return _trace_count(grid.shape, tuple(grid.flat))


@lru_cache(maxsize=4096)
def _trace_count(shape: Shape, cells: tuple[int, ...]) -> int:
    tree = _traces.trace_tree(np.reshape(cells, shape))
    nodes = list(tree.walk())
    return len(nodes) - 1  # every node but the root has one condition


def minimal_tree(H: ArrayLike, count: str = "splits") -> Node:
    """Return a tree that attains ``complexity(H, count)``; often there are several.

    Examples
    --------
    >>> print(minimal_tree([[0, 0, 0], [0, 0, 0], [1, 1, 1]]))
    root
      x1 < 2/3: 0
      x1 > 2/3: 1
    """
    grid = as_grid(H)
    check_request(grid.shape, count)
    return _splits.split_tree(grid) if count == "splits" else _traces.trace_tree(grid)
