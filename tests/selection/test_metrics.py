import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from dcx.selection import _metrics as metrics

Y = np.arange(20) % 4 % 3
SCORES = np.random.default_rng(0).normal(size=(2, 20, 3)).round(1) + np.eye(3)[Y]


def test_the_balanced_error_is_scikit_learns():
    predicted = SCORES.argmax(axis=2)
    accuracy = np.mean([balanced_accuracy_score(Y, repeat) for repeat in predicted])
    weights = 1 / np.bincount(Y)[Y]
    assert metrics.class_errors(Y, predicted, weights).mean() == pytest.approx(1 - accuracy)


def test_the_auc_is_scikit_learns_for_each_class_against_the_rest():
    each = [roc_auc_score(Y == c, repeat[:, c].round(1)) for repeat in SCORES for c in range(3)]
    one_stratum = np.zeros((1, 2, 20))
    assert metrics.auc(Y[None], SCORES[None], one_stratum) == pytest.approx([np.mean(each)])


def test_the_auc_compares_only_samples_of_one_stratum():
    halves = np.arange(20) // 4 % 2  # of 12 and 8 samples, with the classes in one proportion
    strata = np.tile(halves, (1, 2, 1))
    within = [
        [
            roc_auc_score(Y[rows] == c, repeat[rows, c])
            for repeat in SCORES.round(1)
            for c in range(3)
        ]
        for rows in (halves == 0, halves == 1)
    ]
    expected = np.average(np.mean(within, axis=1), weights=[12**2, 8**2])
    on_two_scales = SCORES + 100 * halves[:, None]  # which would put many pairs out of order
    assert metrics.auc(Y[None], on_two_scales[None], strata) == pytest.approx([expected])


def test_a_margin_is_the_lead_over_the_best_other_class():
    margins = metrics.score_margins(np.array([[[5, 2, 4], [1, 1, 0]]]))
    assert margins.tolist() == [[[1, -3, -1], [0, 0, -1]]]


def test_of_two_answers_that_are_as_common_the_better_margin_wins():
    predicted = np.array([[0], [1]])
    margins = np.array([[[1, -1, 5]], [[-2, 2, 5]]])
    assert metrics.commonest_answers(predicted, margins).tolist() == [1]


@pytest.mark.parametrize("wrong", [0, 4, 20])
def test_the_balanced_interval_is_exact_above_and_counts_fewer_trials_below(wrong):
    low, high = metrics.balanced_interval(wrong / 20, np.array([10, 10]))
    assert high == pytest.approx(binomtest(wrong, 20).proportion_ci().high)
    assert metrics.balanced_interval(wrong / 20, np.array([25, 25]))[0] == pytest.approx(
        binomtest(wrong, 20).proportion_ci().low
    )
    assert low <= wrong / 20 <= high
