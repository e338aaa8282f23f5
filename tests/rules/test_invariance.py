"""What should not matter to a rule: units, a far origin, a constant column, row order."""

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from dcx import estimates, rules
from dcx.grid import Floor, GridModel, all_grids
from tests.rules.catalogue import RULES

FREE_OF_EACH_UNIT = [
    rules.LDA(),
    rules.NeuralNet(),
    rules.Polynomial(),
    rules.LinearSVM(),
    rules.Perceptron(),
]
# Rosenblatt's own algorithm depends on all of these things.
INVARIANT = [rule for rule in RULES if not getattr(rule, "raw", False)]


def every_rule(*, but=()):
    chosen = [rule for rule in INVARIANT if not isinstance(rule, but)]
    return pytest.mark.parametrize("rule", chosen, ids=repr)


def problems():
    """Samples and queries, in binary fractions that survive a shift or a doubling exactly."""
    for seed, H in enumerate(all_grids()[7::50]):
        X, y = GridModel(H, [1 / 6, 1 / 20][seed % 2]).sample(240, random_state=seed)
        X = np.round(X * 2**14) / 2**14
        yield X[:40], y[:40], X[40:]


def assert_same_answers(rule, other, change):
    for X, y, queries in problems():
        before = clone(rule).fit(X, y).predict(queries)
        assert (clone(other).fit(change(X), y).predict(change(queries)) == before).all()


def adjusted(rule, **changes):
    """The rule with those of its settings changed that it has."""
    given = {k: v for k, v in rule.get_params().items() if v not in (None, "auto")}
    settings = {k: v for k, v in given.items() if k in changes}
    return clone(rule).set_params(**{k: changes[k](np.asarray(v)) for k, v in settings.items()})


@every_rule()
@pytest.mark.parametrize("unit", [2.0**-40, 2.0**23, 2.0**100])
def test_a_common_unit_does_not_matter_if_the_settings_follow_it(rule, unit):
    lengths = dict.fromkeys(["h", "bounds"], lambda length: length * unit)
    assert_same_answers(
        rule, adjusted(rule, C=lambda C: C / unit**2, **lengths), lambda X: X * unit
    )


@pytest.mark.parametrize("rule", FREE_OF_EACH_UNIT, ids=repr)
def test_each_columns_own_unit_does_not_matter(rule):
    assert_same_answers(rule, rule, lambda X: X * [2.0**30, 2.0**-30])


@every_rule()
def test_a_far_origin_does_not_matter(rule):
    moved = adjusted(rule, **dict.fromkeys(["origin", "bounds"], lambda place: place + 2.0**27))
    assert_same_answers(rule, moved, lambda X: X + 2.0**27)


def padded(value):
    return lambda X: np.c_[X, np.full(len(X), value)]


@every_rule(but=rules.NeuralNet)
@pytest.mark.parametrize("value", [0, 0.1, 1e9 + 0.1])
def test_a_constant_column_does_not_matter(rule, value):
    assert_same_answers(rule, rule, padded(value))


def test_the_raw_perceptron_ignores_a_column_of_zeros_and_the_network_its_constants_value():
    raw = rules.Perceptron(epochs=50, raw=True)
    assert_same_answers(raw, raw, padded(0))
    for X, y, queries in problems():
        small, large = (
            rules.NeuralNet().fit(pad(X), y).predict(pad(queries))
            for pad in (padded(0), padded(1e9))
        )
        assert (small == large).all()


@pytest.mark.parametrize("rule", [*INVARIANT, Floor()], ids=repr)
def test_row_order_does_not_matter_even_with_tied_distances(rule):
    rng = np.random.default_rng(0)
    lattice = np.argwhere(np.ones((9, 9))) / 8
    for _ in range(20):
        X = rng.integers(5, size=(14, 2)) / 4
        y = rng.integers(2, size=14)
        order = rng.permutation(14)
        first = clone(rule).fit(X, y)
        second = clone(rule).fit(X[order], y[order])
        assert (first.predict(lattice) == second.predict(lattice)).all()


@every_rule()
def test_a_rule_says_where_precision_runs_out(rule):
    X, y, _ = next(problems())
    for unit in (1e200, 1e-200):
        with pytest.raises(ValueError, match="change its units"):
            clone(rule).fit(X * unit, y)
    with pytest.warns(UserWarning, match="Column 1 of X varies only in its last digits"):
        clone(rule).fit(X + [0, 1e13], y)


def least_hinge_loss(X, sign):
    Z = np.c_[X, np.ones(len(X))] * sign[:, None]
    cost = np.r_[np.zeros(Z.shape[1]), np.ones(len(X))]
    free = [(None, None)] * Z.shape[1]
    limits = -np.c_[Z, np.eye(len(X))], -np.ones(len(X))
    return linprog(cost, *limits, bounds=free + [(0, None)] * len(X)).fun


@pytest.mark.parametrize("units", [1e4, 1e5, 1e7, 1e30, [1e12, 1e4]], ids=str)
def test_in_large_units_the_svm_reaches_the_least_hinge_loss(units):
    for X, y, _ in problems():
        scores = rules.LinearSVM(C=1).fit(X * units, y).decision_function(X * units)
        sign = 2 * y - 1
        loss = np.maximum(1 - sign * scores, 0).sum()
        assert loss == pytest.approx(least_hinge_loss(X, sign), abs=0.01)


def test_one_huge_column_leaves_the_others_their_penalty():
    for X, y, queries in problems():
        large, huge = (
            rules.LinearSVM(C=1).fit(X * [unit, 1], y).decision_function(queries * [unit, 1])
            for unit in (1e3, 1e9)
        )
        assert huge == pytest.approx(large, abs=0.01)


def test_in_large_units_each_fold_is_solved_as_it_would_be_alone():
    rng = np.random.default_rng(0)
    for _ in range(5):
        X = rng.normal(size=(20, 2)) * [1e7, 1e8]
        y = np.arange(20) % 2
        X[1:, 0] += 6e7 * y[1:]
        X[0, 0] += 9e7  # the classes can be separated without this point
        svm = rules.LinearSVM(C=1)
        assert estimates.leave_one_out(svm, X, y) == estimates.leave_one_out(
            make_pipeline(svm), X, y
        )


def test_in_tiny_units_the_svm_says_that_it_cannot_see():
    X, y, _ = next(problems())
    with pytest.warns(UserWarning, match="standardise them, or raise C"):
        rules.LinearSVM(C=1).fit(X * 1e-7, y)
