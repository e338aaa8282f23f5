import numpy as np
import pytest
from numba import njit
from numba.core.errors import TypingError

from dcx._engine.lanes import (
    DOUBLES,
    SINGLES,
    every,
    least,
    load,
    pad,
    product,
    singles,
    store,
    total,
    where,
)


@njit
def mixed(table, out):
    a, b = load(table, (0,)), load(table, (1,))
    a += 0.1 * b
    store(out, (0,), (a - 3) * b / (2 + a * a))
    store(out, (1,), min(max(a, b), 0.5))
    store(out, (2,), where(a < b, a, where(b <= 0, -1, where(b == 1, b, where(b > 1, 2, 3)))))


@pytest.mark.parametrize("kind, count", [(np.float64, DOUBLES), (np.float32, SINGLES)])
def test_lanes_are_rounded_as_single_numbers_are(kind, count):
    for table in np.random.default_rng(0).integers(-6, 7, (20, 2, count)).astype(kind) / 3:
        mixed(table, out := np.empty((3, count), kind))
        a, b = table[0] + 0.1 * table[1], table[1]
        chosen = np.select([a < b, b <= 0, b == 1, b > 1], [a, -1, b, 2], 3)
        expected = [(a - 3) * b / (2 + a * a), np.minimum(np.maximum(a, b), 0.5), chosen]
        assert np.array_equal(out, expected)


def test_every_lane_counts_once_from_any_place_and_integers_become_doubles():
    @njit
    def combined(table):
        lanes = load(table, (1, 3)) * every(0.5)
        return total(lanes), product(lanes), least(lanes)

    for shift in range(DOUBLES):
        table = np.roll(np.arange(1, 25, dtype=np.int32).reshape(2, 12), shift, axis=1)
        halves = table[1, 3 : 3 + DOUBLES] / 2
        assert combined(table) == (halves.sum(), halves.prod(), halves.min())


def test_an_array_with_gaps_between_its_numbers_is_refused():
    with pytest.raises(TypingError):
        njit(lambda row: total(load(row, (0,))))(np.ones(20)[::2])


def test_the_last_load_stays_inside_the_memory_that_was_given():
    for n in range(1, 20):
        padded = pad(np.ones((2, n)), 7)
        assert padded.shape == (2, DOUBLES * np.ceil(n / DOUBLES))
        assert (padded[:, :n] == 1).all() and (padded[:, n:] == 7).all()
        zeros = singles(3, n)
        room = zeros.base.ctypes.data + zeros.base.nbytes - zeros[-1, -1:].ctypes.data
        assert zeros.shape == (3, n) and zeros.ctypes.data % 64 == 0 and room >= 4 * SINGLES
