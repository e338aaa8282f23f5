"""The prior and the bandwidth that the data choose."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, LeaveOneOut

from dcx.density import BayesClassifier, Mixture, Parzen, monitor

DEFAULTS = [
    Mixture(),
    Mixture(3),
    Mixture(3, shape="homoscedastic"),
    Mixture(3, shape="strophoscedastic"),
    Parzen(),
]
every_default = pytest.mark.parametrize("model", DEFAULTS, ids=repr)


def draw(kind, n, seed=0):
    """So many training rows, and 200 test rows."""
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(n + 200, 30))
    X = {
        "independent": noise,
        "three factors": 0.3 * noise + rng.normal(size=(n + 200, 3)) @ rng.normal(size=(3, 30)),
        "tight clusters": noise[:, :3] + 300 * (np.arange(n + 200) % 3)[:, None],
    }[kind]
    return X[:n], X[n:]


@pytest.mark.parametrize("kind", ["independent", "three factors", "tight clusters"])
@pytest.mark.parametrize("n", [20, 60])
@pytest.mark.parametrize("kernels", [1, 3])
def test_the_chosen_prior_is_nearly_as_good_as_the_best_in_hindsight(kind, n, kernels):
    train, test = draw(kind, n)
    train, test = (X / train.std(axis=0) for X in (train, test))
    fixed = [Mixture(kernels, prior=prior) for prior in np.logspace(-7, 1, 17)]
    best = max(model.fit(train).score(test) for model in fixed)
    assert Mixture(kernels).fit(train).score(test) > best - 0.1 * train.shape[1]


def test_fewer_points_than_columns_do_not_collapse():
    train, test = draw("independent", 20)
    truth = stats.norm.logpdf(test).sum(axis=1).mean()
    assert Mixture(prior=1e-6).fit(train).score(test) < -1e5
    model = Mixture().fit(train)
    assert model.score(test) > truth - 3
    assert monitor(model, test).mismatch < 0.25


def test_the_covariance_is_the_shrunken_one_plus_the_prior():
    train, _ = draw("three factors", 20)
    model = Mixture().fit(train)
    expected = (1 - model.shrinkage_) * np.cov(train.T, bias=True) + np.diag(model.prior_)
    assert 0 < model.shrinkage_ < 1
    assert model.marginal(range(30)).covariances_[0] == pytest.approx(expected)


def test_the_bandwidth_is_the_one_that_leave_one_out_finds():
    train = draw("independent", 20)[0][:, :3]
    spread = train.std(axis=0)
    search = GridSearchCV(Parzen(), {"bandwidth": np.arange(0.4, 1.2, 0.02)}, cv=LeaveOneOut())
    best = search.fit(train / spread).best_params_["bandwidth"]
    assert Parzen().fit(train).bandwidth_ / spread == pytest.approx(best, abs=0.02)


# Small strophoscedastic kernels are turned arbitrarily, so that even rounding changes them.
@pytest.mark.parametrize("model", [m for m in DEFAULTS if "stropho" not in repr(m)], ids=repr)
def test_each_columns_unit_and_origin_do_not_matter(model):
    train, test = draw("three factors", 30)
    units = np.logspace(-9, 6, 30)
    expected = clone(model).fit(train).score_samples(test) - np.log(units).sum()
    moved = clone(model).fit((train + 50) * units)
    assert moved.score_samples((test + 50) * units) == pytest.approx(expected, abs=0.01)


@every_default
@pytest.mark.parametrize("noise, index", [(0, False), (0.05, False), (0.5, True)])
def test_repeated_measurements_do_not_narrow_the_kernels(model, noise, index):
    train, test = draw("independent", 20)
    subject = np.arange(20).repeat(3)
    X = train[subject] + np.random.default_rng(1).normal(0, noise, (60, 30))
    if index:
        X = pd.DataFrame(X, index=subject)
    once = clone(model).fit(train).score(test)
    assert clone(model).fit(X).score(test) > once - 3


@every_default
def test_a_column_that_is_constant_in_one_class_takes_its_scale_from_all(model):
    train, test = (X[:, :4] for X in draw("independent", 30))
    y = np.arange(30) % 2
    train[y == 0, 0] = 0
    rule = BayesClassifier(model)
    expected = rule.fit(train, y).predict_proba(test)
    assert rule.fit(train * 1e-6, y).predict_proba(test * 1e-6) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("model", [Mixture(), Parzen()], ids=repr)
@pytest.mark.parametrize("X", [[[3, 4]], [[3, 4]] * 9, [[3, 4], [5, 4]], [[3, 4], [5, 4]] * 9])
def test_one_or_two_different_rows_give_a_density_of_some_width(model, X):
    assert clone(model).fit(X).score([[4, 5]]) > -10
