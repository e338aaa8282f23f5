import numpy as np
import pytest
from numba import njit
from numba.core.errors import TypingError

from dcx._engine.lanes import WIDTH, load, numbers, store, where, zeros


@njit
def mixed(table, out):
    a = load(table[0])
    b = load(table[1])
    a += 0.1 * b
    store(out[0], (a - 3) * b / (2 + a * a))
    store(out[1], min(max(a, b), 0.5))
    store(out[2], where(a < b, a, where(b < 0, -1, where(1 > b, b, 3))))


@njit(boundscheck=True)
def copy(source, i, target, j):
    store(target[j], load(source[i]))


def test_lanes_are_rounded_as_single_numbers_are():
    table = zeros(2)
    out = zeros(3)
    for values in np.random.default_rng(0).integers(-6, 7, (20, 2, WIDTH)).astype(np.float32) / 3:
        numbers(table)[:] = values
        mixed(table, out)
        b = values[1]
        a = values[0] + 0.1 * b
        chosen = np.select([a < b, b < 0, b < 1], [a, -1, b], 3)
        expected = [(a - 3) * b / (2 + a * a), np.minimum(np.maximum(a, b), 0.5), chosen]
        assert np.array_equal(numbers(out), expected)


@pytest.mark.parametrize("n", [1, 3, WIDTH - 1, WIDTH, WIDTH + 1])
def test_an_array_of_any_length_holds_whole_elements_on_cache_lines(n):
    array = zeros(2, n)
    assert array.shape == (2, n)
    assert array.ctypes.data % 64 == 0
    assert numbers(array).shape == (2, n, WIDTH)
    assert not numbers(array).any()


@pytest.mark.parametrize("n", [1, 3, WIDTH + 1])
def test_a_store_changes_its_own_element_and_nothing_beside_it(n):
    source = zeros(n)
    numbers(source)[-1] = np.arange(1, WIDTH + 1)
    target = zeros(n + 2)
    copy(source, n - 1, target[1:-1], n - 1)
    expected = np.zeros((n + 2, WIDTH))
    expected[n] = np.arange(1, WIDTH + 1)
    assert np.array_equal(numbers(target), expected)


def test_a_shared_element_is_one_number_that_fills_every_lane():
    shared = zeros(3, shared=True)
    numbers(shared)[:, 0] = [1, 2, 3]
    assert shared.nbytes == 3 * 4
    out = zeros(1)
    copy(shared, 2, out, 0)
    assert numbers(out).tolist() == [[3] * WIDTH]


def test_numbas_own_check_of_indices_covers_loads_and_stores():
    with pytest.raises(IndexError):
        copy(zeros(3), 3, zeros(3), 0)
    with pytest.raises(IndexError):
        copy(zeros(3), 0, zeros(3), 3)


@pytest.mark.parametrize(
    "other",
    [np.ones(20), np.ones((2, WIDTH - 1), np.float32), np.ones(2, [("lanes", np.float32, 3)])],
    ids=["doubles", "short rows", "short elements"],
)
def test_another_array_is_refused(other):
    with pytest.raises(TypingError):
        copy(other, 0, zeros(1), 0)
    with pytest.raises(TypingError):
        copy(zeros(1), 0, other, 0)


def test_a_shared_element_cannot_be_stored_to():
    with pytest.raises(TypingError):
        copy(zeros(1), 0, zeros(1, shared=True), 0)
