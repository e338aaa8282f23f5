import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from dcx import estimates
from dcx._engine.batch import Batch
from dcx.estimates import bolstered, bootstrap632plus, cross_validation, leave_one_out
from dcx.grid import Floor, GridModel, all_grids
from dcx.rules import KNN, CubicHistogram, LinearSVM, MovingWindow, NeuralNet
from tests.rules.catalogue import RULES

every_estimate = pytest.mark.parametrize(
    "estimate", [getattr(estimates, n) for n in estimates.__all__]
)
X, Y = GridModel(all_grids()[90]).sample(24, random_state=0)


def samples():
    for seed, H in enumerate(all_grids()[::64]):
        X, y = GridModel(H).sample(12 + seed, random_state=seed)
        yield X, y
        yield np.round(4 * X) / 4, y
    yield X, (np.arange(len(X)) > 0).astype(int)


@pytest.mark.parametrize("rule", [*RULES, Floor()], ids=repr)
def test_batched_folds_equal_refitting_one_by_one(rule):
    for X, y in samples():
        others = ~np.eye(len(y), dtype=bool)
        predicted = [clone(rule).fit(X[kept], y[kept]).predict(X[~kept])[0] for kept in others]
        assert leave_one_out(rule, X, y) == np.mean(predicted != y)
        assert estimates.resubstitution(rule, X, y) == np.mean(
            clone(rule).fit(X, y).predict(X) != y
        )


@every_estimate
@pytest.mark.parametrize("rule", [KNN(3), MovingWindow(0.2), LinearSVM(100)], ids=repr)
def test_a_rule_hidden_in_a_pipeline_gets_the_same_estimate(estimate, rule):
    assert estimate(rule, X, Y) == estimate(make_pipeline(rule), X, Y)


def test_other_classifiers_keep_their_labels_columns_and_imputers():
    table = pd.DataFrame(X, columns=["a", "b"])
    names = np.array(["no", "yes"])[Y]
    table.loc[3, "b"] = np.nan
    rule = make_pipeline(
        make_column_transformer((SimpleImputer(), ["b"])), LinearDiscriminantAnalysis()
    )
    expected = 1 - cross_val_score(rule, table, names, cv=LeaveOneOut()).mean()
    assert leave_one_out(rule, table, names) == pytest.approx(expected)


def test_a_subclass_that_changes_predict_is_refitted():
    class Contrary(KNN):
        def predict(self, X):
            return 1 - super().predict(X)

    assert leave_one_out(Contrary(), X, Y) == pytest.approx(1 - leave_one_out(KNN(), X, Y))


def test_a_balanced_majority_vote_fails_leave_one_out_but_not_stratified_folds():
    points = np.zeros((14, 1))
    labels = [0, 1] * 7
    assert leave_one_out(DummyClassifier(), points, labels) == 1
    assert cross_validation(DummyClassifier(), points, labels, folds=7) == 0.5


def test_n_folds_are_leave_one_out_and_the_seed_picks_the_folds():
    assert cross_validation(NeuralNet(), X, Y, folds=24) == leave_one_out(NeuralNet(), X, Y)
    values = [cross_validation(KNN(1), X, Y, 2, seed) for seed in [0, 0, 1, 2, 3, 4]]
    assert values[0] == values[1] and len(set(values)) > 1


def test_classes_decide_a_fold_with_one_label():
    points = [[0], [1], [2]]
    labels = [1, 1, 1]
    assert leave_one_out(CubicHistogram(0.5), points, labels) == 0
    assert leave_one_out(CubicHistogram(0.5), points, labels, classes=[0, 1]) == 1


@every_estimate
@pytest.mark.parametrize("classes", [None, [0, 1]])
@pytest.mark.parametrize("ones", [1, 9, 10])
@pytest.mark.parametrize(
    "rule", [KNN(1), MovingWindow(0.2), CubicHistogram(0.3), Floor()], ids=repr
)
def test_a_fold_of_one_class_answers_alike_batched_or_refitted(estimate, classes, ones, rule):
    class Refitted(type(rule)):
        def fit(self, X, y):
            return super().fit(X, y)

    options = {"resamples": 8} if estimate is bootstrap632plus else {}
    forms = rule, make_pipeline(rule), Refitted(**rule.get_params())
    y = (np.arange(10) < ones).astype(int)
    assert len({estimate(form, X[:10], y, classes=classes, **options) for form in forms}) == 1


@pytest.mark.parametrize(
    ("rule", "method"),
    [
        (LinearSVM(100), "decision_function"),
        (make_pipeline(LinearSVM(100)), "predict"),
        (KNeighborsClassifier(5), "predict"),
    ],
    ids=repr,
)
def test_a_batch_returns_held_out_scores_or_the_signs_of_a_refitted_rule(rule, method):
    batch = Batch(rule=rule, X=X[None], y=Y[None], classes=np.arange(2), known_classes=False)
    fold = np.arange(24) % 4
    expected = cross_val_predict(rule, X, 2 * Y - 1, cv=PredefinedSplit(fold), method=method)
    assert batch.held_out(fold)[0] == pytest.approx(expected)


@pytest.mark.parametrize("shuffle", [False, True])
def test_632plus_follows_efron_and_tibshirani(shuffle):
    y = np.random.default_rng(3).permutation(Y) if shuffle else Y
    counts = np.random.default_rng(0).multinomial(24, np.full(24, 1 / 24), 100)
    wrong = [KNN(3).fit(X.repeat(c, axis=0), y.repeat(c)).predict(X) != y for c in counts]
    unseen = np.nanmean(np.where(counts == 0, wrong, np.nan), axis=0).mean()
    predicted = KNN(3).fit(X, y).predict(X)
    seen = np.mean(predicted != y)
    chance = np.mean(predicted[:, None] != y)
    rate = (min(unseen, chance) - seen) / (chance - seen)
    extra = (min(unseen, chance) - seen) * 0.368 * 0.632 * rate / (1 - 0.368 * rate)
    assert bootstrap632plus(KNN(3), X, y) == pytest.approx(0.368 * seen + 0.632 * unseen + extra)


def test_bolstering_a_hyperplane_has_a_closed_form():
    svm = LinearSVM(100).fit(X, Y)
    height = (2 * Y - 1) * svm.decision_function(X) / np.hypot(*svm.coef_[0])
    distance = np.linalg.norm(X[:, None] - X, axis=2) + np.diag([np.inf] * 24)
    width = np.array([distance[Y == c][:, Y == c].min(axis=1).mean() / 1.1774 for c in (0, 1)])
    exact = norm.sf(height / width[Y]).mean()
    assert bolstered(LinearSVM(100), X, Y, draws=40_000) == pytest.approx(exact, abs=0.002)


@every_estimate
@pytest.mark.parametrize("rule", [KNN(1), KNN(3), LinearSVM(), CubicHistogram(0.3)], ids=repr)
def test_estimates_are_probabilities_on_noise_and_with_tiny_classes(estimate, rule):
    rng = np.random.default_rng(0)
    for members in [0, 1, 2, 2, 6, 6, 6, 6, 6]:
        value = estimate(rule, rng.random((12, 2)), rng.permutation(np.arange(12) < members))
        assert type(value) is float and 0 <= value <= 1


@every_estimate
def test_bad_samples_are_refused(estimate):
    with pytest.raises(ValueError, match="NaN"):
        estimate(KNN(), np.where(X > 0.9, np.nan, X), Y)
    with pytest.raises(ValueError, match="3 classes"):
        estimate(KNN(), X, np.arange(24) % 3)
    with pytest.raises(ValueError, match="inconsistent"):
        estimate(KNN(), X, Y[1:])
    with pytest.raises(TypeError, match="pass an instance"):
        estimate(KNN, X, Y)


def test_too_few_samples_are_refused():
    with pytest.raises(ValueError, match="k=24 exceeds the 23"):
        leave_one_out(KNN(24), X, Y)
    with pytest.raises(ValueError, match="folds=25 exceeds"):
        cross_validation(KNN(), X, Y, folds=25)
    with pytest.raises(ValueError, match="at least 2 samples"):
        leave_one_out(KNN(1), [[0]], [0])
