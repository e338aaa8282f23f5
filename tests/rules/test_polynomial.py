from decimal import Decimal, localcontext

import numpy as np
import pytest
from sklearn.utils.estimator_checks import estimator_checks_generator

from dcx import estimates, study
from dcx.grid import GridModel
from dcx.rules import Polynomial

MODEL = GridModel([[1, 0, 0], [1, 1, 0], [0, 1, 0]], 1 / 8)


def exact_scores(x, y, degree, queries):
    """Solve the normal equations in plain powers, with digits to spare."""
    digits = np.vectorize(Decimal, otypes=[object])
    with localcontext(prec=200):
        powers = np.vander(digits(x), degree + 1)
        system = powers.T @ np.c_[powers, (2 * y - 1).astype(object)]
        for i in range(degree + 1):
            pivot = system[i] / system[i, i]
            system -= np.outer(system[:, i], pivot)
            system[i] = pivot
        return (np.vander(digits(queries), degree + 1) @ system[:, -1]).astype(float)


@pytest.mark.parametrize("degree", [1, 2])
def test_scikit_learns_estimator_checks(degree):
    for estimator, check in estimator_checks_generator(Polynomial(degree)):
        # That check is for arrays of other libraries, which the rules do not claim to take.
        if check.func.__name__ != "check_array_api_input":
            check(estimator)


@pytest.mark.parametrize("degree", [0, 4, 30, 50, 59, 100])
def test_one_variable_matches_exact_arithmetic_at_any_degree(degree):
    rng = np.random.default_rng(degree)
    x = rng.uniform(-1, 1, 60)
    y = rng.permutation(60) // 35
    queries = rng.uniform(-1, 1, 100)
    scores = Polynomial(degree).fit(x[:, None], y).decision_function(queries[:, None])
    assert scores == pytest.approx(exact_scores(x, y, min(degree, 59), queries), rel=1e-5)


def test_three_variables_match_least_squares_on_products_of_powers():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 3))
    y = rng.integers(2, size=60)
    basis = np.polynomial.polynomial.polyvander3d(*X.T, [2, 2, 2])
    expected = basis[60:] @ np.linalg.lstsq(basis[:60], 2 * y - 1)[0]
    assert Polynomial(2).fit(X[:60], y).decision_function(X[60:]) == pytest.approx(expected)


@pytest.mark.parametrize(("variables", "degree"), [(1, 59), (1, 100), (2, 7), (2, 20), (3, 3)])
def test_past_interpolation_every_label_is_fitted(variables, degree):
    rng = np.random.default_rng(0)
    X = rng.random((60, variables))
    y = rng.integers(2, size=60)
    scores = Polynomial(degree).fit(X, y).decision_function(X)
    assert scores == pytest.approx(2 * y - 1, abs=1e-4)


@pytest.mark.parametrize("degree", [2, 6])
def test_units_origins_and_row_order_do_not_matter(degree):
    X, y = MODEL.sample(30, random_state=0)
    queries = MODEL.sample(50, random_state=1)[0]
    scale = np.array([1e6, 1e-6])
    shift = np.array([-3e7, 1e-5])
    plain = Polynomial(degree).fit(X, y).decision_function(queries)
    moved = Polynomial(degree).fit((X * scale + shift)[::-1], y[::-1])
    assert moved.decision_function(queries * scale + shift) == pytest.approx(plain, rel=1e-6)


def test_repeated_points_are_averaged_and_a_constant_variable_is_ignored():
    X = [[0, 5]] * 4 + [[1, 5]] * 2
    y = ["b", "b", "b", "a", "a", "b"]
    rule = Polynomial(3).fit(X, y)
    assert rule.decision_function([[0, 5], [0, -9], [1, 5]]) == pytest.approx([0.5, 0.5, 0])
    assert rule.predict([[0, 5], [1, 5]]).tolist() == ["b", "a"]


@pytest.mark.parametrize("label", ["a", "b"])
@pytest.mark.parametrize("classes", [None, ["a", "b"]])
@pytest.mark.parametrize("n", [1, 10])
def test_one_class_is_predicted_everywhere(label, classes, n):
    X = MODEL.sample(40, random_state=0)[0]
    rule = Polynomial(5).fit(X[:n], [label] * n, classes=classes)
    assert set(rule.predict(100 * X - 50)) == {label}


class Refitted(Polynomial):
    """Overriding a method makes the estimates refit fold by fold."""

    def fit(self, X, y):
        return super().fit(X, y)


@pytest.mark.parametrize("estimate", [estimates.leave_one_out, estimates.bootstrap632plus])
@pytest.mark.parametrize(("variables", "degree"), [(1, 3), (1, 25), (2, 0), (2, 2), (2, 4)])
@pytest.mark.parametrize("decimals", [1, 9])
def test_batched_folds_equal_refitting(estimate, variables, degree, decimals):
    X, y = MODEL.sample(20, random_state=degree)
    X = X[:, :variables].round(decimals)
    assert estimate(Polynomial(degree), X, y) == estimate(Refitted(degree), X, y)


def test_a_study_that_spans_several_blocks_equals_refitting():
    rules = {"batched": Polynomial(4), "refitted": Refitted(4)}
    batched, refitted = (
        study.run({"rule": rule}, [MODEL], [40], 8, n_jobs=1) for rule in rules.values()
    )
    assert batched.equals(refitted)


@pytest.mark.parametrize(
    ("degree", "variables", "cause"),
    [
        (-1, 1, "degree must"),
        (1.5, 1, "degree must"),
        (10**12, 1, "lower the degree"),
        (3, 20, r"4\^20 basis functions.*fewer variables"),
        (1, 7000, r"2\^7000 basis functions"),
    ],
)
def test_bad_degrees_and_huge_bases_are_refused(degree, variables, cause):
    with pytest.raises(ValueError, match=cause):
        Polynomial(degree).fit(np.ones((4, variables)), [0, 1, 0, 1])


def test_too_many_fits_of_a_large_basis_are_refused():
    X = np.random.default_rng(0).random((4, 21))
    with pytest.raises(ValueError, match="100 fits of 2097152 basis functions"):
        estimates.bootstrap632plus(Polynomial(1), X, [0, 1, 0, 1])


def test_overflow_is_an_error_and_not_a_label():
    rule = Polynomial(9).fit(np.arange(10)[:, None], np.arange(10) % 2)
    with pytest.raises(ValueError, match="overflows"):
        rule.predict([[1e200]])
