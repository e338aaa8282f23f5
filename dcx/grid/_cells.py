"""Grids as arrays of cells, and the boxes inside them."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from math import prod

import numpy as np
from numpy.typing import ArrayLike

from dcx._engine.checks import Array, check_count

Shape = tuple[int, ...]
Box = tuple[tuple[int, int], ...]  # (first cell, one past the last) on each axis


def as_grid(H: ArrayLike) -> Array:
    """Return a copy of H as 0/1 integers, or say why it is not a grid."""
    try:
        grid = np.array(H)
    except ValueError as error:
        raise ValueError("The grid is ragged: give every row the same length.") from error
    if grid.ndim == 0 or grid.size == 0:
        raise ValueError(f"The grid is empty: give an array of 0s and 1s, not {H!r}.")
    strays = grid[(grid != 0) & (grid != 1)].tolist()
    if strays:
        stray = strays[0]
        found = "NaN" if stray != stray else repr(stray)  # only NaN differs from itself
        raise ValueError(f"A grid holds only the labels 0 and 1, but this one has {found}.")
    return grid.astype(int)


def as_shape(shape: Sequence[int]) -> Shape:
    """Return the shape as a tuple, or say why it is not one."""
    if np.ndim(shape) != 1 or len(shape) == 0:
        raise ValueError(f"shape must list the cells on each axis, such as (3, 3), not {shape!r}.")
    for side in shape:
        check_count("Each side of the shape", side)
    return tuple(int(side) for side in shape)


def boxes(shape: Shape) -> Iterator[Box]:
    """Every axis-parallel box of whole cells."""
    spans = [combinations(range(side + 1), 2) for side in shape]
    return product(*spans)


def box_count(shape: Shape) -> int:
    return prod(side * (side + 1) // 2 for side in shape)


def whole(shape: Shape) -> Box:
    return tuple((0, side) for side in shape)


def cells_of(box: Box) -> tuple[slice, ...]:
    return tuple(slice(*span) for span in box)


def with_span(box: Box, axis: int, span: tuple[int, int]) -> Box:
    return (*box[:axis], span, *box[axis + 1 :])


def with_side(shape: Shape, axis: int, side: int) -> Shape:
    return (*shape[:axis], side, *shape[axis + 1 :])


def box_shapes(shape: Shape) -> Iterator[Shape]:
    """Every shape that a box can have, each after all the shapes that fit inside it."""
    lengths = [range(1, side + 1) for side in shape]
    return product(*lengths)


def cuts(shape: Shape) -> Iterator[tuple[int, int]]:
    """Every way to cut a box in two, as (axis, cells below the cut)."""
    for axis, side in enumerate(shape):
        for below in range(1, side):
            yield axis, below


def decode(codes: Array, shape: Shape) -> Array:
    """Turn integers into grids: bit i is the label of cell i in row order."""
    bits = (codes[:, None] >> np.arange(prod(shape))) & 1
    return bits.reshape(-1, *shape)


def encode(grids: Array) -> Array:
    """Turn a stack of grids into the integers that `decode` takes."""
    bits = grids.reshape(len(grids), -1)
    return bits @ (1 << np.arange(bits.shape[1]))
