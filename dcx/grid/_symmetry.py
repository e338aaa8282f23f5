"""Grids that are the same up to rotation and reflection."""

from collections.abc import Iterable
from itertools import permutations, product

import numpy as np
from numpy.typing import ArrayLike

from dcx._engine.checks import Array
from dcx.grid._cells import as_grid

MAX_VARIABLES = 6


def equivalents(H: ArrayLike, *, swap_labels: bool = False) -> Array:
    """Return the distinct rotations and reflections of a grid, in a fixed order.

    Up to six variables. With `swap_labels`, exchanging 0 and 1 counts as a symmetry too.

    Examples
    --------
    >>> equivalents([[1, 0, 0], [0, 0, 0], [0, 0, 0]]).shape
    (4, 3, 3)
    """
    grid = as_grid(H)
    if grid.ndim > MAX_VARIABLES:
        raise ValueError(f"{grid.ndim} variables is past the limit of {MAX_VARIABLES}: use fewer.")
    flips = list(product([slice(None), slice(None, None, -1)], repeat=grid.ndim))
    images = []
    for order in permutations(range(grid.ndim)):
        turned = grid.transpose(order)
        if turned.shape == grid.shape:
            images += [turned[flip] for flip in flips]
    if swap_labels:
        images += [1 - image for image in images]
    return np.unique(images, axis=0)


def equivalence_classes(grids: Iterable[ArrayLike], *, swap_labels: bool = False) -> list[Array]:
    """Group grids that are equivalent: one array of grids for each class.

    Examples
    --------
    >>> from dcx.grid import all_grids
    >>> len(equivalence_classes(all_grids((3, 3))))
    100
    """
    classes: dict[object, list[Array]] = {}
    for grid in map(as_grid, grids):
        first = equivalents(grid, swap_labels=swap_labels)[0]
        key = (first.shape, first.tobytes())
        classes.setdefault(key, []).append(grid)
    return [np.array(members) for members in classes.values()]
