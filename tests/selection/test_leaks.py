import numpy as np
import pandas as pd
import pytest

from dcx.datasets import load
from dcx.selection import compare

pytestmark = pytest.mark.filterwarnings("error")
Y = np.arange(40) % 2


def noise(columns, seed=0):
    return np.random.default_rng(seed).normal(size=(40, columns))


@pytest.mark.parametrize("columns, blur", [(2, 0), (500, 0), (500, 0.4)])
def test_rows_entered_twice_are_named_and_held_out_together(columns, blur):
    X, y = noise(columns)[:20].repeat(2, axis=0) + blur * noise(columns, 1), Y[:20].repeat(2)
    with pytest.warns(UserWarning, match="row 0 ≈ row 1, row 2 ≈ row 3.* and 15 more"):
        found = compare(X, y, permutations=19)
    assert found.verdict.startswith("Some samples are identical")
    told = compare(X, y, permutations=19, groups=np.arange(40) // 2)
    assert told.warnings == () and found.table.equals(told.table) and found.null.equals(told.null)


def test_twins_that_may_lie_near_other_twins_do_not_give_each_other_away():
    X, y = noise(10)[:20].repeat(2, axis=0) + 0.01 * noise(10, 1), Y[:20].repeat(2)
    with pytest.warns(UserWarning, match="near copies.*row 0 ≈ row 1, row 2 ≈ row 3"):
        result = compare(X, y, permutations=19)
    assert result.shuffled == "among groups" and "no evidence of a signal" in result.verdict
    assert result.table.error["1NN"] > 0.3


def test_one_rescaled_copy_among_real_samples_is_named_by_its_id():
    golub = load("golub")
    assert compare(golub.X, golub.y, permutations=0).warnings == ()
    X, first = golub.X.copy(), golub.X.index[0]
    X.loc["again"] = 1.1 * X.loc[first].mask(np.arange(X.shape[1]) % 50 == 0)
    with pytest.warns(UserWarning, match=f"copies: {first} ≈ again\\. "):
        compare(X, [*golub.y, "AML"], permutations=0)


def test_a_sample_measured_five_times_is_found():
    X = noise(100)
    X[:5] = X[0] + 0.1 * X[:5]
    with pytest.warns(UserWarning, match=": row 0 ≈ row 1 ≈ row 2 ≈ row 3 ≈ row 4\\. "):
        compare(X, Y, permutations=0)


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: noise(1, seed),
        lambda seed: noise(2, seed),
        lambda seed: noise(5, seed) > 0,
        lambda seed: np.c_[noise(4, seed) > 0, noise(1, seed + 100)],
        lambda seed: noise(200, seed) + 8 * Y[:, None],
        lambda seed: np.exp(2 * noise(50, seed)),
    ],
)
def test_neighbours_by_chance_are_not_called_copies(make):
    assert not any(compare(make(seed), Y, permutations=0).warnings for seed in range(10))


@pytest.mark.parametrize("columns", [3, 200])
@pytest.mark.parametrize("codes", [[0, 1], [2.5, -0.1]])
def test_a_recoded_label_is_refused_and_if_it_is_kept_no_rule_misses_it(columns, codes):
    X = pd.DataFrame(noise(columns)).add_prefix("g").assign(status=np.take(codes, Y))
    with pytest.raises(ValueError, match=r"label can be read from status:.*keep=\['status'\]"):
        compare(X, Y, 2, permutations=0)
    result = compare(X, Y, 2, permutations=0, keep=["status"])
    assert result.table.errors.drop("majority").tolist() == [0, 0, 0, 0]


def test_a_code_for_three_classes_is_named_when_one_is_set_against_the_rest():
    y = np.arange(40) % 3
    X = np.c_[noise(3), np.where(np.arange(40) == 5, np.nan, y)]
    with pytest.raises(ValueError, match="read from 3:"):
        compare(X, y, permutations=0, positive=1)
