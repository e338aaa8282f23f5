import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.dummy import DummyClassifier

from dcx import estimates
from dcx.grid import Floor, GridModel, all_grids, complexity
from dcx.rules import KNN, MovingWindow


def problem(shape, sigma, n, seed):
    rng = np.random.default_rng(seed)
    model = GridModel(rng.permutation(np.arange(np.prod(shape)) % 2).reshape(shape), sigma)
    return model, *model.sample(n, rng)


@pytest.mark.parametrize("shape", [(3, 3), (2, 2, 2), (2,)])
@pytest.mark.parametrize("sigma", [1 / 6, 1 / 12, 1 / 24, None])
@pytest.mark.parametrize("n", [1, 12, 60])
def test_the_chain_agrees_with_the_exact_posterior(shape, sigma, n):
    for seed in range(4):
        _, X, y = problem(shape, sigma, n, seed)
        exact = Floor(sigma, shape=shape).fit(X, y)
        drawn = Floor(sigma, shape=shape, sweeps=8000, random_state=seed).fit(X, y)
        assert drawn.cell_posterior_ == pytest.approx(exact.cell_posterior_, abs=0.03)
        assert drawn.grids_.mean(axis=0) == pytest.approx(exact.cell_posterior_, abs=0.04)


def test_the_chain_crosses_between_two_grids_with_no_likely_grid_between():
    X = [[1 / 3], [1 / 3], [5 / 6]]  # unlike points on the border of two clean cells
    y = [0, 1, 1]
    drawn = Floor(1 / 20, shape=(3,), sweeps=4000).fit(X, y)
    assert drawn.cell_posterior_ == pytest.approx([0.5, 0.5, 1], abs=0.03)


def test_a_cube_is_learned_and_the_seed_fixes_the_draws():
    model, X, y = problem((3, 3, 3), 1 / 12, 300, 0)
    floor = Floor(1 / 12, shape=(3, 3, 3)).fit(X, y)
    assert (floor.cell_posterior_.round() == model.H).all()
    assert floor.complexity_posterior().idxmax() == complexity(model.H)
    draws = [Floor(shape=(3, 3, 3), random_state=s).fit(X[:9], y[:9]).grids_ for s in (1, 1, 2)]
    assert (draws[0] == draws[1]).all() and (draws[0] != draws[2]).any()


def test_batched_folds_equal_refitting():
    _, X, y = problem((3, 3, 3), 1 / 6, 15, 0)
    floor = Floor(shape=(3, 3, 3), sweeps=50)
    rows = np.arange(15)
    wrong = [floor.fit(X[rows != i], y[rows != i]).predict(X[[i]])[0] != y[i] for i in rows]
    assert estimates.leave_one_out(floor, X, y) == np.mean(wrong)


class Cut:
    def predict(self, X):
        return X[:, 0] > 0.4


@pytest.mark.parametrize("n", [5, 30, 500])
def test_the_error_estimate_is_the_posterior_of_the_closed_form(n):
    floor = Floor().fit(*problem((3, 3), 1 / 6, n, 0)[1:])
    above = ndtr((np.array([1, 3, 5]) / 6 - 0.4) * 6)[:, None]
    errors = np.abs(all_grids() - above).mean(axis=(1, 2))
    mean, low, high = floor.error_of(Cut())
    assert mean == pytest.approx(floor.posterior_ @ errors, abs=5e-4) and low < mean < high
    assert floor.posterior_[errors < low].sum() <= 0.025 >= floor.posterior_[errors > high].sum()
    assert floor.posterior_[errors < low + 0.003].sum() > 0.025 or low > mean - 0.003
    assert floor.posterior_[errors > high - 0.003].sum() > 0.025 or high < mean + 0.003


@pytest.mark.parametrize("rule", [KNN(1), MovingWindow(0.2)], ids=repr)
@pytest.mark.parametrize("shape, sigma", [((3, 3), None), ((3, 3), 0.1), ((3, 3, 3), 1 / 6)])
def test_once_the_grid_is_known_the_interval_holds_the_true_error(rule, shape, sigma):
    model, X, y = problem(shape, sigma, 3000, 1)
    estimate = Floor(sigma, shape=shape).fit(X, y).error_of(rule.fit(X[:40], y[:40]))
    assert estimate.low <= model.true_error(rule) <= estimate.high < estimate.low + 0.005


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"shape": (3, 3, 3)}, "3 variables; X has 2"),
        ({"shape": (40, 40)}, "1,000 cells"),
        ({"shape": (1, 1)}, "from 2"),
        ({"shape": 3}, "must list"),
        ({"sweeps": 0}, "sweeps must"),
        ({"shape": (4, 4), "prior": [1]}, "prior= needs"),
    ],
)
def test_bad_parameters_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        Floor(**options).fit([[0, 0]], [0])


def test_a_classifier_of_other_labels_is_refused():
    with pytest.raises(ValueError, match="predict 0 and 1"):
        Floor().fit([[0, 0]], [0]).error_of(DummyClassifier().fit([[0, 0]], ["ill"]))
