from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import ledoit_wolf
from sklearn.utils.estimator_checks import estimator_checks_generator

from dcx.rules import ShrunkenLDA
from dcx.rules._discriminant import fit_discriminants
from dcx.rules._moments import class_moments


def study(n, features, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    y = np.minimum(np.arange(n) % (classes + 1), classes - 1)  # the last class is the largest
    X = rng.normal(size=(n, features)) + rng.normal(size=(n, 3)) @ rng.normal(size=(3, features))
    return (X + rng.normal(size=(classes, features))[y]) * rng.uniform(0.1, 9, features), y


def plain_scores(X, y, size, queries, priors):
    means = np.array([X[y == c].mean(axis=0) for c in np.unique(y)])
    spread = (X - means[y]).std(axis=0)
    best = np.argsort(-means.std(axis=0) / spread)[:size]
    Z, means, queries = ((A / spread)[:, best] for A in (X - means[y], means, queries))
    inverse = np.linalg.inv(ledoit_wolf(Z, assume_centered=True)[0])
    scores = queries @ inverse @ means.T - np.diag(means @ inverse @ means.T) / 2 + np.log(priors)
    scores /= np.mean([(a - b) @ inverse @ (a - b) for a, b in combinations(means, 2)])
    return scores - scores[:, :1]


@pytest.mark.parametrize("sizes", [1, 10, 50, None, (10, 50, None)])
@pytest.mark.parametrize("priors", [[1, 1], [0.9, 0.1], [1, 1, 1, 1], [1, 2, 3]])
def test_it_agrees_with_the_plain_computation(sizes, priors):
    X, y = study(24, 120, len(priors))
    queries = study(30, 120, seed=1)[0]
    each = [plain_scores(X, y, size, queries, priors) for size in np.atleast_1d(sizes)]
    rule = ShrunkenLDA(sizes, priors=priors if len(set(priors)) > 1 else None).fit(X, y)
    scores = rule.decision_function(queries)
    scores = np.c_[0 * scores, scores] if scores.ndim == 1 else scores - scores[:, :1]
    assert scores == pytest.approx(np.mean(each, axis=0), abs=1e-9)
    assert (rule.predict(queries) == scores.argmax(axis=1)).all()


def test_a_stack_of_training_sets_gives_what_each_gives_alone():
    X, y = study(30, 70, classes=3)
    X[:20, 45:] = 1  # so the first set has fewer features that vary, and one member fewer
    rows = np.array([np.arange(20), np.arange(10, 30)])
    sizes = (10, 50, None)
    stack = fit_discriminants(class_moments(X[None], rows, y[rows]), sizes, np.zeros(3))
    assert stack.sizes.tolist() == [[10, 45, 45], [10, 50, 70]]
    for scores, train in zip(stack.scores(X[None]), rows, strict=True):
        alone = ShrunkenLDA(sizes).fit(X[train], y[train])
        assert scores == pytest.approx(alone.decision_function(X))


@pytest.mark.parametrize("gap", [0, 1])
def test_of_equal_features_the_earlier_ranks_first_in_any_units(gap):
    y = np.arange(6) // 3
    X = (np.array([1, 2, 6, 4, 5, 0]) + gap * y)[:, None]
    copies = X * np.random.default_rng(0).uniform(0.1, 10, 40)
    assert ShrunkenLDA().fit(copies, y).ranking_.tolist() == list(range(40))


def test_scikit_learns_estimator_checks():
    for estimator, check in estimator_checks_generator(ShrunkenLDA()):
        if check.func.__name__ != "check_array_api_input":
            check(estimator)


@pytest.mark.parametrize("seed", range(3))
def test_units_origin_order_and_constant_columns_do_not_matter(seed):
    rng, (X, y) = np.random.default_rng(seed), study(20, 80, 2 + seed, seed)
    units, rows, columns = 10 ** rng.uniform(-8, 8, 80), rng.permutation(20), rng.permutation(80)
    other = np.c_[np.full((20, 15), 0.1), ((X + 1e6) * units)[:, columns]]
    scores = ShrunkenLDA().fit(other[rows], y[rows]).decision_function(other)
    assert scores == pytest.approx(ShrunkenLDA().fit(X, y).decision_function(X), abs=1e-6)


@pytest.mark.parametrize("noise", [0, 500])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_perfect_marker_decides(noise, classes):
    y = np.arange(120) % classes
    X = np.c_[0.1 * y, np.random.default_rng(0).normal(size=(120, noise))]
    assert ShrunkenLDA().fit(X[:12], y[:12]).score(X, y) == 1


def test_a_marker_of_one_class_leaves_the_others_to_the_other_features():
    X, y = study(400, 60, classes=3)
    marked = np.c_[y == 0, X]
    errors = [1 - ShrunkenLDA().fit(A[:40], y[:40]).score(A[40:], y[40:]) for A in (X, marked)]
    assert errors[1] <= errors[0] + 0.01 < 0.05


def test_the_least_samples_still_give_a_classifier():
    assert ShrunkenLDA().fit([[0, 5], [1, 5]], list("ab")).predict([[0.6, 9]]).tolist() == ["b"]
    assert ShrunkenLDA().fit([[0], [1]], list("bb")).predict([[7]]).tolist() == ["b"]
    assert ShrunkenLDA(priors=[1, 2]).fit([[3], [3]], list("ab")).predict([[0]]).tolist() == ["b"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"n_features": bad}, "n_features") for bad in (0, 2.5, (10, -1), [], "all")]
    + [({"priors": bad}, "2 positive") for bad in ([1], [1, 0], [1, np.nan])],
)
def test_bad_parameters_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        ShrunkenLDA(**options).fit(*study(10, 3))


def test_labels_in_another_order_are_refused():
    X, y = study(10, 3)
    with pytest.raises(ValueError, match="different orders"):
        ShrunkenLDA().fit(pd.DataFrame(X), pd.Series(y)[::-1])
