from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway, norm
from sklearn.covariance import ledoit_wolf
from sklearn.utils.estimator_checks import estimator_checks_generator

from dcx.rules import ShrunkenLDA
from dcx.rules._shrunken.labellings import HELD_OUT, Labellings
from dcx.rules._shrunken.members import fit_members
from dcx.rules._shrunken.table import standardised


def study(n, features, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    y = np.minimum(np.arange(n) % (classes + 1), classes - 1)  # the last class is the largest
    X = rng.normal(size=(n, features)) + rng.normal(size=(n, 3)) @ rng.normal(size=(3, features))
    return (X + rng.normal(size=(classes, features))[y]) * rng.uniform(0.1, 9, features), y


def plain_member(X, y, size, train):
    """A member's directions (classes, features), by a full inverse, with the table's scale."""
    classes = np.unique(y)
    means = np.array([X[train & (y == c)].mean(axis=0) for c in classes])
    residuals = (X - means[y])[train]
    means -= X[train].mean(axis=0)
    order = np.argsort(-(np.bincount(y[train]) @ means**2) / X.var(axis=0))
    spread = 1 / standardised(X).scale
    spread[order[:50]] *= (residuals.std(axis=0) / X[train].std(axis=0))[order[:50]]

    best = order[:size]
    inverse = np.linalg.inv(ledoit_wolf((residuals / spread)[:, best], assume_centered=True)[0])
    means = (means / spread)[:, best]
    apart = np.mean([(a - b) @ inverse @ (a - b) for a, b in combinations(means, 2)])
    directions = np.zeros((len(classes), X.shape[1]))
    directions[:, best] = means @ inverse / spread[best] / apart
    return directions


@pytest.mark.parametrize(("n", "features"), [(24, 120), (24, 40), (90, 70), (60, 120)])
@pytest.mark.parametrize("classes", [2, 4])
def test_each_member_of_a_stack_agrees_with_the_plain_computation(n, features, classes):
    X, y = study(n, features, classes)
    trains = np.array([np.arange(n) >= start for start in (0, 3, 7)])
    labellings = Labellings(np.where(trains, y, HELD_OUT), classes)
    members = fit_members(standardised(X), labellings, (1, 10, 30, 65, None))
    assert members.sizes == sorted({1, 10, 30, min(65, features), features})
    for scores, train in zip(members.scores, trains, strict=True):
        for own, size in zip(scores, members.sizes, strict=True):
            expected = plain_member(X, y, size, train) @ (X - X[train].mean(axis=0)).T
            assert own == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("sizes", [1, 50, None, (10, 50, None)])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_line_is_the_weighted_average_and_is_cut_midway_between_held_out_means(sizes, classes):
    X, y = study(30, 120, classes)
    X += 12 * np.random.default_rng(1).normal(size=X.shape)  # so that holding out costs something
    rule = ShrunkenLDA(sizes).fit(X, y)

    def directions(train):
        return sum(a * plain_member(X, y, k, train) for k, a in rule.size_weights_.items())

    held_out = np.empty((30, classes))
    for out in rule.folds_ == np.arange(5)[:, None]:
        held_out[out] = (X[out] - X[~out].mean(axis=0)) @ directions(~out).T
    trained = (X - X.mean(axis=0)) @ directions(y >= 0).T
    leads = [
        np.diag(pd.DataFrame(s - s.mean(axis=0)).groupby(y).mean()) for s in (held_out, trained)
    ]
    expected = trained - np.clip(leads[0], 0, leads[1]) / 2

    log_odds = np.log(rule.predict_proba(X))
    slopes = (log_odds - log_odds[:, :1])[:, 1:] / (expected - expected[:, :1])[:, 1:]
    assert slopes == pytest.approx(slopes[0, 0], rel=1e-6) and slopes[0, 0] > 0


def simulated(counts, markers, shift, rng, genes=1000):
    """Each class but the first has markers of its own. Return X, y and the true means."""
    owner = 1 + np.arange(genes) // markers
    means = shift * (owner == np.arange(len(counts))[:, None])
    y = np.repeat(np.arange(len(counts)), counts)
    return means[y] + rng.normal(size=(len(y), genes)), y, means


def class_errors(counts, markers, shift):
    rng, errors = np.random.default_rng(0), []
    truth = np.repeat(np.arange(len(counts)), 50)
    for _ in range(20):
        X, y, means = simulated(counts, markers, shift, rng)
        new = means[truth] + rng.normal(size=(len(truth), X.shape[1]))
        errors.append((ShrunkenLDA().fit(X, y).predict(new) != truth).reshape(-1, 50).mean(axis=1))
    return np.mean(errors, axis=0)


@pytest.mark.parametrize(
    "problem",
    [
        ((30, 10), 20, 1),
        ((10, 30), 200, 0.4),
        ((30, 10, 5), 200, 0.5),
        ((30, 2), 100, 1),
        ((30, 1), 100, 1.2),  # a class of one cannot be held out
        ((20, 20, 1), 100, 1.2),
    ],
    ids=str,
)
def test_no_class_is_neglected_for_being_rare(problem):
    errors = class_errors(*problem)
    assert errors.max() < 0.25 and errors.mean() < 0.15


def test_the_threshold_is_nearly_the_best_for_its_line():
    rng, excess = np.random.default_rng(0), []
    for _ in range(30):
        X, y, means = simulated((30, 10), 20, 1, rng)
        rule = ShrunkenLDA().fit(X, y)
        low, high = rule.decision_function(means) / np.linalg.norm(rule.coef_)
        excess.append((norm.cdf(low) + norm.sf(high)) / 2 - norm.sf((high - low) / 2))
    assert np.mean(excess) < 0.01


@pytest.mark.parametrize("counts", [(20, 20), (30, 10), (20, 10, 10)], ids=str)
def test_it_is_not_confident_on_noise(counts):
    rng = np.random.default_rng(0)
    rules = [ShrunkenLDA().fit(*simulated(counts, 1, 0, rng)[:2]) for _ in range(60)]
    p = np.array([rule.predict_proba(rng.normal(size=(30, 1000))) for rule in rules])
    assert np.mean((p - 1 / len(counts)) ** 2) < 0.02 and np.mean(p.max(axis=2) > 0.9) < 0.02


@pytest.mark.parametrize("priors", [None, (0.9, 0.1)])
def test_with_many_samples_the_probabilities_are_the_true_ones_for_the_priors(priors):
    rng = np.random.default_rng(0)
    X, y, means = simulated((3000, 1000), 2, 1, rng, genes=3)
    odds = np.exp((X - means[1] / 2) @ means[1]) * (1 / 9 if priors else 1)
    p = ShrunkenLDA(priors=priors).fit(X, y).predict_proba(X)[:, 1]
    assert np.abs(p - odds / (1 + odds)).mean() < 0.02


@pytest.mark.parametrize("seed", range(6))
def test_predict_is_the_most_probable_class_even_on_noise(seed):
    rng = np.random.default_rng(seed)
    X, y, _ = simulated((9, 4, 2)[: 2 + seed % 2], 1, 0, rng, genes=60)
    rule = ShrunkenLDA(priors=rng.uniform(0.9, 1, y.max() + 1)).fit(X, y)
    new = rng.normal(size=(200, 60))
    p = rule.predict_proba(new)
    assert p.sum(axis=1) == pytest.approx(1) and len(np.unique(p[:, 0])) == 200
    assert rule.predict(new).tolist() == p.argmax(axis=1).tolist()


def test_groups_are_held_out_whole_and_replicates_then_give_no_confidence():
    rng, confident = np.random.default_rng(0), []
    patient = np.arange(60) // 3
    for _ in range(15):
        X = rng.normal(size=(20, 300))[patient] + 0.2 * rng.normal(size=(60, 300))
        rules = [ShrunkenLDA().fit(X, patient < 6, groups) for groups in (patient, None)]
        assert (rules[0].folds_.reshape(20, 3).std(axis=1) == 0).all()
        new = rng.normal(size=(50, 300))
        confident.append([np.mean(rule.predict_proba(new).max(axis=1) > 0.8) for rule in rules])
    by_group, by_row = np.mean(confident, axis=0)
    assert by_group < 0.1 and by_row > 0.3


def test_a_class_of_one_group_is_never_held_out_and_gives_modest_probabilities():
    X, y, means = simulated((20, 3), 50, 2, np.random.default_rng(0))
    rule = ShrunkenLDA().fit(X, y, groups=[*range(20), 20, 20, 20])
    assert (rule.folds_ == -1).tolist() == (y == 1).tolist()
    assert set(rule.size_weights_.values()) == {1 / 4}
    assert rule.predict(means).tolist() == [0, 1] and rule.predict_proba(means).max() < 0.8


def test_moderation_evens_out_deviations_that_differ_by_chance_and_no_others():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, 2000))
    assert np.log(standardised(X).scale).std() < np.log(X.std(axis=0)).std() / 2
    for changed, most in [(3, 0.17), (2000, 0.01)]:  # one standard error; next to nothing
        other = X * np.where(np.arange(2000) < changed, 10 ** rng.uniform(-4, 4, 2000), 1)
        assert np.abs(np.log(standardised(other).scale * other.std(axis=0))).max() < most


@pytest.mark.parametrize("changed", [5, 500, 1000])
def test_moderation_does_no_harm_to_features_in_different_units(changed):
    rng, errors = np.random.default_rng(0), []
    for _ in range(25):
        X, y, means = simulated((20, 20), 20, 1, rng)
        other = np.where(rng.permutation(1000) < changed, 10 ** rng.uniform(-4, 4, 1000), 1)
        for units in (1 / X.std(axis=0), other):  # the first leaves nothing to moderate
            rule = ShrunkenLDA().fit(X * units, y)
            low, high = rule.decision_function(means * units) / np.linalg.norm(rule.coef_ * units)
            errors.append((norm.cdf(low) + norm.sf(high)) / 2)
    unmoderated, mixed = np.reshape(errors, (-1, 2)).mean(axis=0)
    assert mixed < unmoderated + 0.005


def test_the_ranking_is_that_of_the_f_statistic():
    X, y = study(25, 200, classes=3)
    expected = np.argsort(-f_oneway(*(X[y == c] for c in range(3))).statistic)
    assert ShrunkenLDA().fit(X, y).ranking_.tolist() == expected.tolist()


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
def test_a_common_unit_origin_order_names_and_constant_columns_do_not_matter(seed):
    rng, (X, y) = np.random.default_rng(seed), study(20, 80, 2 + seed, seed)
    units, rows, columns = 10 ** rng.uniform(-8, 8), rng.permutation(20), rng.permutation(80)
    other = np.c_[np.full((20, 15), 0.1), ((X + 1e6) * units)[:, columns]]
    p = ShrunkenLDA().fit(other[rows], -y[rows]).predict_proba(other)[:, ::-1]
    assert p == pytest.approx(ShrunkenLDA().fit(X, y).predict_proba(X), abs=1e-6)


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


def test_groups_of_another_length_are_refused():
    with pytest.raises(ValueError, match="one for each of the 10 samples"):
        ShrunkenLDA().fit(*study(10, 3), groups=[1, 2])


def test_labels_in_another_order_are_refused():
    X, y = study(10, 3)
    with pytest.raises(ValueError, match="different orders"):
        ShrunkenLDA().fit(pd.DataFrame(X), pd.Series(y)[::-1])
