"""The sampler of Attoor (2003, section II.D), which builds a 3×3×3 grid from separate boxes."""

import numpy as np

from dcx._engine.checks import Array, Seed, check_count
from dcx.grid._cells import Box, boxes, cells_of, whole

SHAPE = (3, 3, 3)
MAX_REQUEST = 26


def trace_boxes() -> dict[Box, int]:
    """Map each box that a trace can cut from a 3×3×3 grid to its number of conditions.

    Examples
    --------
    >>> len(trace_boxes())
    215
    """
    return {box: _conditions(box) for box in boxes(SHAPE) if box != whole(SHAPE)}


def _conditions(box: Box) -> int:
    """How many of a box's faces lie inside the grid."""
    lower = sum(start > 0 for start, _ in box)
    upper = sum(stop < side for (_, stop), side in zip(box, SHAPE, strict=True))
    return lower + upper


def _apart(every_box: list[Box]) -> Array:
    """For each pair of boxes, whether they neither overlap nor share a face."""
    start, stop = np.array(every_box).transpose(2, 0, 1)
    overlap = np.minimum(stop[:, None], stop) - np.maximum(start[:, None], start)
    separated = (overlap < 0).any(axis=2)
    meet_at_an_edge_at_most = (overlap == 0).sum(axis=2) > 1
    return separated | meet_at_an_edge_at_most


def draw_by_traces(complexity: int, size: int = 1, *, random_state: Seed = None) -> Array:
    """Draw 3×3×3 grids as the thesis does; their exact complexity may be below the request.

    The request, at most 26, is shared out among a random number of traces. Each trace takes a
    random box with its share of conditions, among the boxes that neither overlap an earlier one
    nor share a face with it. A dead end starts the grid again. The thesis lists only one of its
    rules for excluding boxes and names no distributions: the rest is our reading, and every
    random choice is uniform.

    Examples
    --------
    >>> draw_by_traces(4, size=5, random_state=0).shape
    (5, 3, 3, 3)
    """
    check_count("complexity", complexity)
    check_count("size", size)
    if complexity > MAX_REQUEST:
        raise ValueError(f"{complexity} is past the sampler's limit: ask for 1 to {MAX_REQUEST}.")
    rng = np.random.default_rng(random_state)
    catalogue = trace_boxes()
    every_box = list(catalogue)
    conditions = np.array(list(catalogue.values()))
    apart = _apart(every_box)

    def attempt() -> Array | None:
        grid = np.zeros(SHAPE, dtype=int)
        allowed = np.ones(len(every_box), dtype=bool)
        traces = rng.integers(1, complexity + 1)
        ends = np.sort(rng.permutation(complexity - 1)[: traces - 1] + 1)
        for share in np.diff([0, *ends, complexity]):
            choices = np.flatnonzero(allowed & (conditions == share))
            if len(choices) == 0:
                return None
            chosen = choices[rng.integers(len(choices))]
            grid[cells_of(every_box[chosen])] = 1
            allowed &= apart[chosen]
        return grid

    grids: list[Array] = []
    while len(grids) < size:
        grid = attempt()
        if grid is not None:
            grids.append(grid)
    return np.array(grids)
