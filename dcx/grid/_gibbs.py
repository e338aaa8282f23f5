"""Drawing grids from their posterior a cell at a time, where there are too many to list."""

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.compiling import compiled
from dcx._engine.lanes import DOUBLES, every, load, pad, product, store
from dcx._engine.rule import packed
from dcx.grid._cells import Shape

UNEXPLAINED = 1e-10  # the least likelihood of a point; well above the running sums' rounding
FACTORS = 3 * DOUBLES  # few enough that a product of likelihoods cannot underflow


def neighbours(shape: Shape, uniform: Array) -> Array:
    """Turn numbers of shape (sweeps, cells) into a random cell that shares a face with each."""
    places = np.indices(shape).reshape(len(shape), -1).T
    touching = np.abs(places[:, None] - places).sum(axis=2) == 1
    first = np.argsort(~touching, axis=1, kind="stable")
    return first[np.arange(len(places)), (uniform * touching.sum(axis=1)).astype(int)]


def chain(shares: Array, y: Array, partners: Array, uniform: Array) -> tuple[Array, Array]:
    """Return the grid after each sweep, and each cell's chance of a 1 when it was redrawn.

    `shares` is (cells, n). Between clean classes a swap of two labels may be likely when each
    single change is not, so every cell is also offered a change together with its partner.
    """
    gain = shares * (2 * y - 1)  # what each point's likelihood gains if the cell turns to 1
    leaning = gain.cumsum(axis=1)[:, -1]  # `sum` adds in another order, which could turn a tie
    grid = (leaning > 0).astype(np.int64)
    if grid.min() == grid.max():
        grid[np.abs(leaning).argmin()] ^= 1
    likelihood = UNEXPLAINED + (shares * (grid[:, None] == y)).sum(axis=0)
    grids, chances = np.empty(partners.shape, np.int8), np.empty(partners.shape)
    state = grid, int(grid.sum()), pad(likelihood, 1)
    _sweep(pad(gain), *state, packed(partners, np.int64), uniform, grids, chances)
    return grids, chances


@compiled(error_model="numpy")
def _sweep(
    gain: Array,
    grid: Array,
    ones: int,
    likelihood: Array,
    partners: Array,
    uniform: Array,
    grids: Array,
    chances: Array,
) -> None:
    cells, n = gain.shape
    proposed = np.empty(n)
    for sweep in range(len(partners)):
        for cell in range(cells):
            partner = partners[sweep, cell]
            for paired in range(2):
                own, other = 1 - 2 * grid[cell], paired * (1 - 2 * grid[partner])
                odds, log_odds = 1.0, 0.0
                for start in range(0, n, FACTORS):
                    if not 1e-50 < odds < 1e50:
                        odds, log_odds = 1.0, log_odds + np.log(odds)
                    before, after = every(1.0), every(1.0)
                    for i in range(start, min(start + FACTORS, n), DOUBLES):
                        change = own * load(gain, (cell, i)) + other * load(gain, (partner, i))
                        store(proposed, (i,), load(likelihood, (i,)) + change)
                        before *= load(likelihood, (i,))
                        after *= load(proposed, (i,))
                    odds *= product(after / before)
                if log_odds:
                    odds = np.exp(min(log_odds + np.log(odds), 500.0))
                chance = odds / (1 + odds) if 0 < ones + own + other < cells else 0.0
                if not paired:
                    chances[sweep, cell] = 1 - chance if grid[cell] else chance
                if uniform[paired, sweep, cell] < chance:
                    for i in range(0, n, DOUBLES):
                        store(likelihood, (i,), load(proposed, (i,)))
                    grid[cell] += own
                    grid[partner] += other
                    ones += own + other
        for cell in range(cells):
            grids[sweep, cell] = grid[cell]
