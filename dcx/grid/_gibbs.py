"""Drawing grids from their posterior a cell at a time, where there are too many to list."""

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.compiling import compiled
from dcx._engine.rule import packed
from dcx.grid._cells import Shape

UNEXPLAINED = 1e-10  # the least likelihood of a point; well above the running sums' rounding

# The odds of a change are a product over the points, which is taken in three stages.
FACTORS = 3  # likelihoods that share one division
RATIOS = 8  # quotients that are multiplied pairwise, so that none waits for another; a power of two
LEAST_ODDS = 1e-50  # outside these two, the product so far moves into a logarithm
MOST_ODDS = 1e50
MOST_LOG_ODDS = 500.0  # as good as certain, and short of overflow


def neighbours(shape: Shape, uniform: Array) -> Array:
    """Turn numbers of shape (sweeps, cells) into a random cell that shares a face with each."""
    places = np.indices(shape).reshape(len(shape), -1).T
    touching = np.abs(places[:, None] - places).sum(axis=2) == 1
    touching_first = np.argsort(~touching, axis=1, kind="stable")
    choice = (uniform * touching.sum(axis=1)).astype(int)
    return touching_first[np.arange(len(places)), choice]


def chain(shares: Array, y: Array, partners: Array, uniform: Array) -> tuple[Array, Array]:
    """Return the grid after each sweep, and each cell's chance of a 1 when it was redrawn.

    `shares` is (cells, n), `partners` (sweeps, cells) and `uniform` (2, sweeps, cells). Between
    clean classes a swap of two labels may be likely when each single change is not, so every cell
    is also offered a change together with its partner.
    """
    gain = shares * (2 * y - 1)  # what each point's likelihood gains if the cell turns to 1
    total_gain = gain.cumsum(axis=1)[:, -1]  # `sum` adds in another order, which could turn a tie
    grid = (total_gain > 0).astype(np.int64)
    if grid.min() == grid.max():
        grid[np.abs(total_gain).argmin()] ^= 1
    likelihood = UNEXPLAINED + (shares * (grid[:, None] == y)).sum(axis=0)
    return _sweep(packed(gain), grid, likelihood, packed(partners, np.int64), uniform)


@compiled(inline="always")
def _odds(proposed: Array, likelihood: Array, ratios: Array) -> float:
    """The product of ``proposed / likelihood``. `ratios` is room to work in."""
    n = len(likelihood)
    odds = 1.0
    log_odds = 0.0
    for start in range(0, n, FACTORS * RATIOS):
        if not LEAST_ODDS < odds < MOST_ODDS:
            log_odds += np.log(odds)
            odds = 1.0
        for part in range(RATIOS):
            before = 1.0
            after = 1.0
            for factor in range(FACTORS):
                i = start + factor * RATIOS + part
                if i < n:
                    before *= likelihood[i]
                    after *= proposed[i]
            ratios[part] = after / before
        half = RATIOS // 2
        while half:
            for part in range(half):
                ratios[part] *= ratios[part + half]
            half //= 2
        odds *= ratios[0]
    if log_odds != 0:
        odds = np.exp(min(log_odds + np.log(odds), MOST_LOG_ODDS))
    return odds


@compiled(error_model="numpy")
def _sweep(
    gain: Array, grid: Array, likelihood: Array, partners: Array, uniform: Array
) -> tuple[Array, Array]:
    """Run the chain from `grid`, keeping each point's `likelihood` in step with it."""
    cells, n = gain.shape
    grids = np.empty(partners.shape, dtype=np.int8)
    chances = np.empty(partners.shape)
    proposed = np.empty(n)
    ratios = np.empty(RATIOS)
    ones = grid.sum()
    for sweep in range(len(partners)):
        for cell in range(cells):
            partner = partners[sweep, cell]
            for paired in range(2):
                change = 1 - 2 * grid[cell]
                partner_change = 1 - 2 * grid[partner] if paired else 0
                for i in range(n):
                    gained = change * gain[cell, i] + partner_change * gain[partner, i]
                    proposed[i] = likelihood[i] + gained
                odds = _odds(proposed, likelihood, ratios)
                keeps_both_labels = 0 < ones + change + partner_change < cells
                chance = odds / (1 + odds) if keeps_both_labels else 0.0
                if not paired:
                    chances[sweep, cell] = 1 - chance if grid[cell] else chance
                if uniform[paired, sweep, cell] < chance:
                    for i in range(n):
                        likelihood[i] = proposed[i]
                    grid[cell] += change
                    grid[partner] += partner_change
                    ones += change + partner_change
        for cell in range(cells):
            grids[sweep, cell] = grid[cell]
    return grids, chances
