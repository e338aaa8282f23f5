"""Complexity by splits: a dynamic programme over boxes."""

import numpy as np

from dcx._engine.checks import Array
from dcx.grid._cells import Box, Shape, box_shapes, cells_of, cuts, whole, with_side, with_span
from dcx.grid._tree import Node, condition_between

MAX_BOXES = 300_000
MAX_SIDE = 128


def split_costs(grid: Array) -> dict[Shape, Array]:
    """Fewest splits for every box: ``costs[shape of the box][its first cell]``."""
    unit = (1,) * grid.ndim
    ones = {unit: grid}  # how many cells of each box are labelled 1, indexed as the costs are
    costs = {unit: np.zeros_like(grid)}
    for shape in list(box_shapes(grid.shape))[1:]:
        options = []
        for axis, below in cuts(shape):
            places = grid.shape[axis] - shape[axis] + 1
            low = with_side(shape, axis, below)
            high = with_side(shape, axis, shape[axis] - below)
            earlier_axes = (slice(None),) * axis
            at_low = (*earlier_axes, slice(places))
            at_high = (*earlier_axes, slice(below, below + places))
            options.append(costs[low][at_low] + costs[high][at_high])
        ones[shape] = ones[low][at_low] + ones[high][at_high]  # any cut would do: this is the last
        mixed = ones[shape] % np.prod(shape) != 0
        costs[shape] = np.where(mixed, 1 + np.min(options, axis=0), 0)
    return costs


def split_tree(grid: Array) -> Node:
    costs = split_costs(grid)

    def sides(box: Box) -> Shape:
        return tuple(stop - start for start, stop in box)

    def cost(box: Box) -> int:
        first_cell = tuple(start for start, _ in box)
        return int(costs[sides(box)][first_cell])

    def halves(box: Box, axis: int, below: int) -> list[Box]:
        start, stop = box[axis]
        spans = (start, start + below), (start + below, stop)
        return [with_span(box, axis, span) for span in spans]

    def grow(box: Box, condition: str) -> Node:
        if cost(box) == 0:
            return Node(box, condition, label=int(grid[cells_of(box)].flat[0]))
        options = [halves(box, axis, below) for axis, below in cuts(sides(box))]
        best = min(options, key=lambda pair: sum(map(cost, pair)))
        children = [grow(half, condition_between(box, half, grid.shape)) for half in best]
        return Node(box, condition, children=tuple(children))

    return grow(whole(grid.shape), condition="")
