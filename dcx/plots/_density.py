"""The pictures of a monitor's report, and of a table of baselines."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from dcx._engine.checks import Array
from dcx.plots._curves import curves
from dcx.plots._style import BLUE, RED, legend, panels

BINS = 30


@dataclass(frozen=True)
class _CompressedScale:
    """An axis that is linear within about `width` of `centre`, and logarithmic beyond."""

    centre: float
    width: float

    def position(self, score: float | Array) -> Array:
        return np.arcsinh((score - self.centre) / self.width)

    def score(self, position: Array) -> Array:
        return self.centre + self.width * np.sinh(position)


def likelihoods(test: Array, synthetic: Array, *, title: str, ax: Axes | None) -> Axes:
    """Draw a monitor's histograms: linear near the synthetic scores, logarithmic far from them."""
    low, median, high = np.quantile(_finite(synthetic), [0.1, 0.5, 0.9])
    scale = _CompressedScale(centre=median, width=max(high - low, 1e-3))
    test_positions = scale.position(test)
    synthetic_positions = scale.position(synthetic)
    positions = np.concatenate([test_positions, synthetic_positions])
    edges = np.histogram_bin_edges(_finite(positions), bins=BINS)

    own_figure = ax is None
    if ax is None:
        _, ax = panels(height=3)
    _histogram(test_positions, edges, ax, label="test", colour=RED, linestyle="-")
    _histogram(synthetic_positions, edges, ax, label="synthetic", colour=BLUE, linestyle="--")
    ticks = _ticks(scale, edges)
    if np.isneginf(test).any() or np.isneginf(synthetic).any():
        ticks[_minus_infinity(edges)] = "−∞"
    ax.set_xticks(list(ticks), labels=list(ticks.values()))
    ax.set(xlabel="log-likelihood (compressed scale)", ylabel="share of points", title=title)
    if own_figure:
        legend(ax.figure)  # type: ignore[arg-type]
    return ax


def _histogram(
    positions: Array, edges: Array, ax: Axes, *, label: str, colour: str, linestyle: str
) -> None:
    """Draw the share of points in each bin, and a hatched bar for any of zero density."""
    counts, _ = np.histogram(_finite(positions), bins=edges)
    shares = counts / len(positions)
    ax.stairs(shares, edges, fill=True, color=colour, alpha=0.15)
    ax.stairs(shares, edges, color=colour, linestyle=linestyle, linewidth=1.5, label=label)
    impossible_share = np.isneginf(positions).mean()
    if impossible_share > 0:
        ax.bar(
            _minus_infinity(edges),
            impossible_share,
            width=edges[1] - edges[0],
            fill=False,
            edgecolor=colour,
            linestyle=linestyle,
            hatch="///",
        )


def _minus_infinity(edges: Array) -> float:
    """Where a score of −∞ is drawn: five bins to the left of the rest."""
    return edges[0] - 5 * (edges[1] - edges[0])


def _ticks(scale: _CompressedScale, edges: Array) -> dict[Any, str]:
    """The positions and labels of four round scores, spread about evenly over the bins."""
    scores = scale.score(np.linspace(edges[2], edges[-3], num=4))
    # Round each score as far as the distance to its nearest neighbour allows.
    gaps_below = np.diff(scores, prepend=-np.inf)
    gaps_above = np.diff(scores, append=np.inf)
    gaps = np.minimum(gaps_below, gaps_above)
    decimals = -np.floor(np.log10(gaps)).astype(int)
    ticks: dict[Any, str] = {}
    for score, places in zip(scores, decimals, strict=True):
        rounded = float(f"{round(score, places):.6g}") + 0.0  # adding zero turns −0 into 0
        ticks[scale.position(rounded)] = _tick_label(rounded)
    last = max(ticks)
    if last < -1:  # no tick is near the synthetic scores, so move the last one there
        del ticks[last]
        ticks[0] = _tick_label(round(scale.centre))
    return ticks


def _tick_label(value: float) -> str:
    if abs(value) < 1e5:
        return f"{value:,g}".replace("-", "−")
    mantissa, exponent = f"{value:e}".split("e")
    return rf"${float(mantissa):g}{{\times}}10^{{{int(exponent)}}}$"


def _finite(values: Array) -> Array:
    return values[np.isfinite(values)]


def errors_by_dimension(table: pd.DataFrame, ax: Axes | None) -> Axes:
    """Draw the table of :func:`dcx.density.baselines`."""
    own_figure = ax is None
    if ax is None:
        _, ax = panels()
    curves(table, ax)
    dimensions = table.index.unique("P")
    ax.set(xscale="log", xlabel="number of variables, P", ylabel="cross-validated error")
    ax.set_xticks(dimensions, map(str, dimensions))
    ax.minorticks_off()
    if own_figure:
        legend(ax.figure, columns=4)  # type: ignore[arg-type]
    return ax
