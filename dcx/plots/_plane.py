"""Pictures of the plane: grids, samples and decision regions. The first variable runs across."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from numpy.typing import ArrayLike

from dcx._engine.checks import Array
from dcx._engine.inputs import check_rows
from dcx.grid._cells import as_grid
from dcx.plots._names import as_text
from dcx.plots._style import CLASS_COLOURS, CLASS_MARKERS, CLASS_TINTS

AROUND_THE_SQUARE = (-0.2, 1.2)
STEPS = 301  # along each side of the square


def flat_grid(H: ArrayLike) -> Array:
    """Return a grid's cells, refusing any but two variables."""
    cells = as_grid(H)
    if cells.ndim != 2:
        raise ValueError(f"This grid has {cells.ndim} variables: draw a slice, such as H[..., 0].")
    return cells


def grid(H: ArrayLike, ax: Axes, *, digits: bool = True) -> None:
    """Draw a two-variable grid on the unit square, with each cell's label."""
    cells = flat_grid(H)
    edges = [np.linspace(0, 1, side + 1) for side in cells.shape]
    tints = ListedColormap(CLASS_TINTS)
    ax.pcolormesh(*edges, cells.T, cmap=tints, vmin=0, vmax=1, edgecolor="white", linewidth=1)
    if digits:
        for (i, j), label in np.ndenumerate(cells):
            x = (i + 0.5) / cells.shape[0]
            y = (j + 0.5) / cells.shape[1]
            ax.text(x, y, str(label), ha="center", va="center_baseline", size=9)
    ax.set(aspect="equal", xticks=[], yticks=[])
    ax.spines[:].set_visible(False)


def scatter(X: ArrayLike, y: ArrayLike, ax: Axes, *, size: float = 18) -> None:
    """Draw a two-variable sample: blue discs for the first class, red triangles for the second."""
    check_rows(X, y=y)
    points = np.asarray(X)
    labels = np.asarray(y)
    names = [0, 1] if np.isin(labels, (0, 1)).all() else np.unique(labels).tolist()
    if points.shape[1:] != (2,) or len(names) > 2:
        raise ValueError("A scatter needs two columns and at most two classes: select them first.")
    for name, colour, marker in zip(names, CLASS_COLOURS, CLASS_MARKERS, strict=False):
        across, up = points[labels == name].T
        label = f"class {as_text(name)}"
        area = 1.5 * size if marker == "^" else size  # a triangle looks smaller than it is
        ax.scatter(across, up, s=area, c=colour, marker=marker, lw=0.3, ec="white", label=label)


def mesh_points(across: Array, up: Array) -> Array:
    """Every pair of the two coordinates, row by row, of shape (len(up) × len(across), 2)."""
    x, y = np.meshgrid(across, up)
    return np.column_stack([x.ravel(), y.ravel()])


def _frame_square(limits: tuple[float, float], ax: Axes) -> None:
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    ax.locator_params(nbins=3)


def regions(classifier: Any, ax: Axes, *, limits: tuple[float, float] = AROUND_THE_SQUARE) -> None:
    """Tint each part of a square by the class that a fitted classifier gives it."""
    first_class = getattr(classifier, "classes_", [0])[0]
    steps = np.linspace(*limits, num=STEPS)
    predicted = classifier.predict(mesh_points(steps, steps))
    is_second = (predicted != first_class).reshape(STEPS, STEPS)
    _frame_square(limits, ax)
    ax.contourf(steps, steps, is_second, levels=[-0.5, 0.5, 1.5], colors=CLASS_TINTS, zorder=0)


def boundary(model: Any, ax: Axes, *, limits: tuple[float, float] = AROUND_THE_SQUARE) -> None:
    """Draw a model's Bayes boundary, where its ``posterior`` is ½, as a dotted line."""
    steps = np.linspace(*limits, num=STEPS)
    posterior = model.posterior(mesh_points(steps, steps)).reshape(STEPS, STEPS)
    _frame_square(limits, ax)
    ax.contour(
        steps, steps, posterior, levels=[0.5], colors="black", linestyles=":", linewidths=1.2
    )
    # A contour has no entry in a legend, so an empty line stands in for it.
    ax.plot([], [], ":", color="black", linewidth=1.2, label="Bayes boundary")
