"""The tree that both counts of complexity return."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from dcx.grid._cells import Box, Shape


@dataclass(frozen=True)
class Node:
    """A box of cells in a minimal tree.

    Attributes
    ----------
    box : tuple of (start, stop)
        The cells that reach this node, as a range of indices on each axis.
    condition : str
        The half-space that leads here from the parent; empty at the root.
    label : int or None
        The label that the tree gives the whole box, if it gives one.
    children : tuple of Node
    """

    box: Box
    condition: str = ""
    label: int | None = None
    children: tuple["Node", ...] = ()

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it, parents first."""
        yield self
        for child in self.children:
            yield from child.walk()

    def __str__(self) -> str:
        heading = self.condition if self.condition else "root"
        if self.label is not None:
            heading += f": {self.label}"
        lines = [heading]
        for child in self.children:
            lines += [f"  {line}" for line in str(child).splitlines()]
        return "\n".join(lines)


def condition_between(parent: Box, child: Box, shape: Shape) -> str:
    """Name the one half-space that narrows `parent` to `child`."""
    axis = next(axis for axis in range(len(shape)) if parent[axis] != child[axis])
    start, stop = child[axis]
    if start != parent[axis][0]:
        return f"x{axis + 1} > {Fraction(start, shape[axis])}"
    return f"x{axis + 1} < {Fraction(stop, shape[axis])}"
