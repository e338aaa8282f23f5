"""A grid's minimal tree, with a small picture of each node's box."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from numpy.typing import ArrayLike

from dcx._engine.checks import Array
from dcx.grid import Node, minimal_tree
from dcx.grid._cells import cells_of
from dcx.plots._plane import flat_grid
from dcx.plots._style import GREY

STEP = 2.9  # from one level to the next, in units of a picture's side
ROW = 1.2  # from one leaf to the next
INKS = to_rgba_array(["#7DB7DD", "#EE9A4D", "#EEEEEE"])  # class 0, class 1, outside the box
OUTSIDE = 2


def tree(H: ArrayLike, ax: Axes, *, count: str = "splits") -> None:
    """Draw the minimal tree of a two-variable grid, from its root on the left."""
    cells = flat_grid(H)
    root = minimal_tree(cells, count)
    leaves = [node for node in root.walk() if not node.children]

    def draw(node: Node, x: float) -> float:
        """Draw a node and all that follows it; return the node's height."""
        heights = [draw(child, x + STEP) for child in node.children]
        if node.children:
            y = float(np.mean(heights))
        else:
            y = -ROW * leaves.index(node)
        for child, height in zip(node.children, heights, strict=True):
            _draw_branch(child.condition, ax, x=x, y=y, child_y=height)
        _draw_box(node, cells, ax, x=x, y=y)
        return y

    draw(root, x=0)
    ax.set_xlim(-0.6, max(ax.dataLim.x1, 3 * STEP) + 0.1)  # a small tree is not blown up
    ax.set_aspect("equal")
    ax.set_axis_off()


def _draw_branch(condition: str, ax: Axes, *, x: float, y: float, child_y: float) -> None:
    """Join the picture centred at (x, y) to a child's, and write the condition on the way."""
    start = x + 0.5
    fork = x + 0.7
    end = x + STEP - 0.5
    ax.plot([start, fork, fork, end], [y, y, child_y, child_y], color=GREY, linewidth=0.9)
    variable, comparison = condition.split(" ", maxsplit=1)
    text = f"$x_{variable.removeprefix('x')}$ {comparison}"
    ax.text(x + STEP / 2 + 0.1, child_y + 0.05, text, ha="center", va="bottom", size=9)


def _draw_box(node: Node, cells: Array, ax: Axes, *, x: float, y: float) -> None:
    """Draw the grid centred at (x, y), with colour only in the node's box."""
    box = cells_of(node.box)
    shown = np.full(cells.shape, OUTSIDE)
    shown[box] = cells[box]
    across = x + np.linspace(-0.5, 0.5, cells.shape[0] + 1)
    up = y + np.linspace(-0.5, 0.5, cells.shape[1] + 1)
    ax.pcolormesh(across, up, INKS[shown.T], edgecolor="white", linewidth=0.4)
