"""The splits of every grid of one shape, at one byte a grid."""

from functools import lru_cache
from math import prod

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.compiling import compiled
from dcx.grid._cells import Shape, box_shapes, cuts, decode, encode, with_side

LOW_BITS = 12  # a grid's code is looked up in two parts, so that the look-up tables stay small
UNSOLVED = 255  # more splits than any grid needs


@compiled()
def _try_cut(table: Array, below: Array, above: Array, high: Array, low: Array) -> None:
    """Lower each grid's count to what it costs if this cut comes first.

    `below` and `above` are the tables of the two halves. `high` and `low` hold what each value of
    a code's high and low bits adds to the codes of the two halves, as `_half_codes` gives it.
    """
    for i in range(high.shape[1]):
        row = table[i * low.shape[1] : (i + 1) * low.shape[1]]
        below_here = below[high[0, i] :]
        above_here = above[high[1, i] :]
        for j in range(len(row)):
            row[j] = min(row[j], 1 + below_here[low[0, j]] + above_here[low[1, j]])


def _half_codes(codes: Array, shape: Shape, axis: int, below: int) -> Array:
    """The codes of the two grids that a cut leaves, shape (2, len(codes))."""
    halves = np.split(decode(codes, shape), [below], axis=axis + 1)
    return np.array([encode(half) for half in halves], dtype=np.uint32)


@lru_cache(maxsize=2)
def splits_table(shape: Shape) -> Array:
    """Complexity by splits, indexed by the grid's code; built from the tables of smaller boxes."""
    tables: dict[Shape, Array] = {}
    for sides in box_shapes(shape):
        table = np.full(2 ** prod(sides), UNSOLVED, dtype=np.uint8)
        low = np.arange(min(len(table), 2**LOW_BITS))
        high = np.arange(0, len(table), len(low))
        for axis, below in cuts(sides):
            _try_cut(
                table,
                below=tables[with_side(sides, axis, below)],
                above=tables[with_side(sides, axis, sides[axis] - below)],
                high=_half_codes(high, sides, axis, below),
                low=_half_codes(low, sides, axis, below),
            )
        table[[0, -1]] = 0  # the two constant grids
        tables[sides] = table
    return tables[shape]
