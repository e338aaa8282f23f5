import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import estimator_checks_generator

from dcx import rules
from dcx.grid import GridModel
from tests.rules.catalogue import RULES

every_rule = pytest.mark.parametrize("rule", RULES, ids=repr)
MODEL = GridModel([[1, 0, 0], [1, 1, 0], [0, 1, 0]], 1 / 8)
QUERIES = MODEL.sample(300, random_state=9)[0]


def test_the_catalogue_is_complete():
    assert {type(rule).__name__ for rule in RULES} == set(rules.__all__) - {"ShrunkenLDA"}


@every_rule
def test_scikit_learns_estimator_checks(rule):
    for estimator, check in estimator_checks_generator(rule):
        # That check is for arrays of other libraries, which the rules do not claim to take.
        if check.func.__name__ != "check_array_api_input":
            check(estimator)


@every_rule
@pytest.mark.parametrize("labels", [("no", "yes"), (False, True), (-1, 7)])
def test_any_two_labels_give_the_same_classifier(rule, labels):
    X, y = MODEL.sample(30, random_state=0)
    names = np.array(labels)
    predicted = clone(rule).fit(X, names[y]).predict(QUERIES)
    assert (predicted == names[clone(rule).fit(X, y).predict(QUERIES)]).all()


@every_rule
def test_one_class_is_predicted_everywhere(rule):
    assert set(clone(rule).fit(QUERIES[:5], ["b"] * 5).predict(10 * QUERIES)) == {"b"}


@every_rule
def test_nan_and_three_classes_are_refused(rule):
    with pytest.raises(ValueError, match="NaN"):
        clone(rule).fit([[0], [1], [np.nan]], [0, 1, 1])
    with pytest.raises(ValueError, match="3 classes"):
        clone(rule).fit([[0], [1], [2]], [0, 1, 2])


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (rules.KNN(4), "k=4 exceeds"),
        (rules.KNN(0), "k must"),
        (rules.KNN(1.5), "k must"),
        (rules.GaussianKernel(0), "h must"),
        (rules.CubicHistogram(1, bounds=(1, 0)), "bounds must"),
        (rules.CubicHistogram(1, origin=[0, 0]), "origin must"),
        (rules.LinearSVM(-1), "C must"),
        (rules.NeuralNet(0), "hidden must"),
    ],
)
def test_bad_parameters_are_refused(rule, cause):
    with pytest.raises(ValueError, match=cause):
        rule.fit([[0], [1], [2]], [0, 1, 1])
