import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneOut, cross_val_score

from dcx import selection
from dcx.estimates import leave_one_out
from dcx.rules import LDA


def sample(n, d):
    rng = np.random.default_rng(d)
    y = (np.arange(n) % 3 == 0).astype(int)
    return (rng.normal(size=(n, d)) + 0.7 * y[:, None]) * rng.lognormal(size=d), y


def test_it_is_still_found_where_it_was_released():
    assert selection.LDA is LDA


@pytest.mark.parametrize("d", [1, 3, 10])
def test_hyperplane_is_scikit_learns(d):
    X, y = sample(25, d)
    ours = LDA().fit(X, y)
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    assert np.allclose(ours.coef_, theirs.coef_)
    assert np.allclose(ours.intercept_, theirs.intercept_)


@pytest.mark.parametrize("d", [11, 12, 40])
def test_singular_covariance_gives_scikit_learns_direction(d):
    X, y = sample(12, d)
    ours = LDA().fit(X, y).coef_
    theirs = LinearDiscriminantAnalysis().fit(X, y).coef_
    assert np.allclose(ours / np.linalg.norm(ours), theirs / np.linalg.norm(theirs))


def test_constant_and_duplicate_columns_change_no_score():
    X, y = sample(20, 3)
    padded = np.column_stack([X, X[:, 0], np.full(20, 0.1)])
    scores = LDA().fit(padded, y).decision_function(padded)
    assert np.allclose(scores, LDA().fit(X, y).decision_function(X))


@pytest.mark.parametrize("d", [0, 3, 100])
def test_a_column_that_equals_the_label_decides(d):
    X, y = sample(21, d)
    assert leave_one_out(LDA(), np.c_[X, 0.1 + 3 * y], y) == 0


def test_so_do_two_columns_that_differ_by_the_label():
    X, y = sample(21, 3)
    assert leave_one_out(LDA(), np.c_[X, X[:, 0] + 0.1 * y], y) == 0


def test_repeating_every_row_does_not_turn_a_lack_of_samples_into_a_marker():
    X, y = sample(12, 15)
    twice = LDA().fit(X.repeat(2, axis=0), y.repeat(2))
    assert np.allclose(twice.coef_, LDA().fit(X, y).coef_)


def test_batched_folds_equal_refitting():
    X, y = sample(21, 4)
    refitted = cross_val_score(LinearDiscriminantAnalysis(solver="lsqr"), X, y, cv=LeaveOneOut())
    assert leave_one_out(LDA(), X, y) == pytest.approx(1 - refitted.mean())
