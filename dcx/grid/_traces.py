"""Complexity by traces: a 0/1 programme over boxes."""

import numpy as np
from scipy.optimize import LinearConstraint, milp

from dcx._engine.checks import Array
from dcx.grid._cells import Box, Shape, boxes, cells_of, whole, with_span
from dcx.grid._tree import Node, condition_between

MAX_BOXES = 450


def parents(box: Box, shape: Shape) -> list[Box]:
    """The boxes that have one of this box's conditions fewer."""
    wider = []
    for axis, (start, stop) in enumerate(box):
        if start > 0:
            wider.append(with_span(box, axis, (0, stop)))
        if stop < shape[axis]:
            wider.append(with_span(box, axis, (start, shape[axis])))
    return wider


def fewest_boxes(grid: Array) -> list[Box]:
    """The smallest set of boxes that hangs together as a tree and covers the 1-cells."""
    # A box without a 1-cell lies on no trace.
    useful = [box for box in boxes(grid.shape) if grid[cells_of(box)].any()]
    column = {box: index for index, box in enumerate(useful)}
    has_parent = -np.eye(len(useful))  # a row for each box: its parents taken, less itself
    covers = np.zeros((*grid.shape, len(useful)))  # for each cell, the boxes of 1s that hold it
    for box, index in column.items():
        for parent in parents(box, grid.shape):
            has_parent[index, column[parent]] = 1
        if grid[cells_of(box)].all():
            covered = covers[..., index]
            covered[cells_of(box)] = 1
    has_parent[column[whole(grid.shape)]] = 0  # the root needs none
    constraints = [LinearConstraint(has_parent, lb=0), LinearConstraint(covers[grid == 1], lb=1)]
    result = milp(np.ones(len(useful)), integrality=1, bounds=(0, 1), constraints=constraints)
    if not result.success:
        raise RuntimeError(f"The search for the fewest traces failed: {result.message}")
    return [box for box, taken in zip(useful, result.x, strict=True) if taken > 0.5]


def trace_tree(grid: Array) -> Node:
    root = whole(grid.shape)
    if grid.min() == grid.max():
        return Node(root, label=int(grid.flat[0]))
    chosen = fewest_boxes(grid)
    children: dict[Box, list[Box]] = {box: [] for box in chosen}
    for box in chosen:
        if box != root:
            parent = next(wider for wider in parents(box, grid.shape) if wider in children)
            children[parent].append(box)

    def grow(box: Box, condition: str) -> Node:
        if not children[box]:
            return Node(box, condition, label=1)
        below = [grow(child, condition_between(box, child, grid.shape)) for child in children[box]]
        return Node(box, condition, children=tuple(below))

    return grow(root, condition="")
