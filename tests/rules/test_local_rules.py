import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier

from dcx._engine.batch import Batch
from dcx.rules import KNN, CubicHistogram, EpanechnikovKernel, GaussianKernel, MovingWindow
from dcx.rules._kernels import _decay
from dcx.rules._neighbours import BLOCK

rng = np.random.default_rng(0)
X = rng.random((40, 3))
Y = rng.integers(2, size=40)
QUERIES = rng.uniform(-0.3, 1.3, (500, 3))


@pytest.mark.parametrize("k", [1, 2, 3, 4, 15, 40])
def test_knn_matches_scikit_learn(k):
    expected = KNeighborsClassifier(k).fit(X, Y).predict(QUERIES)
    assert (KNN(k).fit(X, Y).predict(QUERIES) == expected).all()


def test_points_tied_in_distance_share_the_last_vote():
    cross = [[1, 0], [-1, 0], [0, 1], [0, -1]]
    assert KNN(1).fit(cross, [0, 1, 1, 1]).decision_function([[0, 0]]) == [0.5]
    assert KNN(1).fit(cross, ["b", "b", "a", "a"]).predict([[0, 0]]) == ["a"]


@pytest.mark.parametrize(
    ("rule", "kernel"),
    [
        (MovingWindow(0.3), lambda u: 1.0 * (u <= 1)),
        (GaussianKernel(0.3), lambda u: np.exp(-(u**2))),
        (EpanechnikovKernel(0.3), lambda u: np.maximum(1 - u**2, 0)),
    ],
)
def test_kernel_rules_follow_their_formulas(rule, kernel):
    expected = kernel(cdist(QUERIES, X) / 0.3) @ (2 * Y - 1) > 0
    assert (rule.fit(X, Y).predict(QUERIES) == expected).all()


@pytest.mark.parametrize("h", [1e-3, 1e-200])
def test_a_gaussian_kernel_that_underflows_is_the_nearest_neighbour(h):
    predicted = GaussianKernel(h).fit(X, Y).predict(100 * QUERIES)
    assert (predicted == KNN(1).fit(X, Y).predict(100 * QUERIES)).all()


def test_the_kernels_exponential_has_thirteen_digits():
    near = np.linspace(0, 40, 8000)
    far = [*np.geomspace(40.1, 1e308, 6), np.inf, np.nan]
    assert [_decay(t) for t in near] == pytest.approx(np.exp(-near), rel=1e-13, abs=0)
    assert _decay(0.0) == 1
    assert not any(_decay(t) for t in far)


@pytest.mark.parametrize("rule", [KNN(3), GaussianKernel(0.3), CubicHistogram(0.5)], ids=repr)
@pytest.mark.parametrize("m", [1, BLOCK - 1, BLOCK, 2 * BLOCK + 1])
def test_each_query_is_scored_by_its_own_fold_whatever_its_block(rule, m):
    counts = np.random.default_rng(0).integers(3, size=(2, 37))
    fold = (np.arange(m) >= BLOCK // 2).astype(int)  # the first block is mixed, and no other
    batch = Batch(
        rule=rule, X=X[None, :37], y=Y[None, :37], classes=np.arange(2), known_classes=True
    )
    scores = batch.train(counts)(QUERIES[None, :m], fold)[0]
    for f, count in enumerate(counts):
        rows = np.arange(37).repeat(count)
        expected = clone(rule).fit(X[rows], Y[rows]).decision_function(QUERIES[:m])
        assert scores[fold == f] == pytest.approx(expected[fold == f], abs=1e-12)


@pytest.mark.parametrize(("origin", "bounds"), [(0, None), (0.1, None), (0, (0, 1))])
def test_histogram_takes_the_majority_in_each_cube(origin, bounds):
    def cube(points):
        index = np.floor((points - origin) * 3)
        return index.clip(0, 2) if bounds else index

    expected = (cdist(cube(QUERIES), cube(X)) == 0) @ (2 * Y - 1) > 0
    assert (CubicHistogram(1 / 3, origin, bounds).fit(X, Y).predict(QUERIES) == expected).all()


def test_naming_both_classes_gives_an_empty_window_to_the_first():
    rule = MovingWindow(1).fit([[0]], ["b"], classes=["a", "b"])
    assert rule.predict([[0], [9]]).tolist() == ["b", "a"]
