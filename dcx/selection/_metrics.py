"""How well a rule did: pure functions of labels and held-out answers, and their intervals.

Classes are numbered from 0. `y` is (samples,), `predicted` is (repeats, samples), and `scores` and
`margins` are (repeats, samples, classes).
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import beta, rankdata
from sklearn.metrics import confusion_matrix

from dcx._engine.checks import Array
from dcx.selection._design import LEVEL
from dcx.selection._resampling import SCORE_DIGITS

# Measured, not derived. Folds train on fewer samples than the classifier, whose true error thus
# lies below the estimate more often than above it: the lower end counts only this share of trials.
LOWER_END_TRIALS = 0.4


def score_margins(scores: Array) -> Array:
    """How far each class leads the best of the others: positive for the one that comes first."""
    ordered = np.sort(scores)
    best = ordered[..., -1:]
    second = ordered[..., -2:-1]
    return scores - np.where(scores == best, second, best)


def balanced_error(y: Array, predicted: Array) -> float:
    """The mean of the classes' errors."""
    return float(np.mean([(predicted[..., y == c] != c).mean() for c in np.unique(y)]))


def confusion(y: Array, predicted: Array) -> Array:
    """How many of each class (rows) were given each label (columns), in the mean repeat."""
    repeats = len(predicted)
    return confusion_matrix(np.tile(y, repeats), predicted.ravel()) / repeats


def auc(y: Array, margins: Array) -> float:
    """The area under the ROC curve of each class against the rest, over classes and repeats."""
    return float(auc_of_each(y[None], margins[None])[0])


def auc_of_each(labellings: Array, margins: Array) -> Array:
    """The same for a stack of labellings of the same classes, each with its own margins."""
    classes = np.unique(labellings)
    members = labellings[:, None, :, None] == classes
    sizes = members.sum(axis=2)
    ranks = rankdata(margins[..., classes].round(SCORE_DIGITS), axis=2)
    mean_ranks = (ranks * members).sum(axis=2) / sizes
    # Mann and Whitney: the mean rank, less the least that it could be, counts the others beaten.
    shares = (mean_ranks - (sizes + 1) / 2) / (labellings.shape[1] - sizes)
    return shares.mean(axis=(1, 2))


def commonest_answers(predicted: Array, margins: Array) -> Array:
    """Each sample's commonest answer. Of two that are as common, that with the better margin."""
    votes = np.eye(margins.shape[2])[predicted].sum(axis=0)
    commonest = votes == votes.max(axis=1, keepdims=True)
    return np.where(commonest, margins.mean(axis=0), -np.inf).argmax(axis=1)


def clopper_pearson(error: ArrayLike, trials: float) -> tuple[Array, Array]:
    """The exact binomial interval for a rate, from a number of trials that need not be whole."""
    rate = np.asarray(error)
    wrong = rate * trials
    right = (1 - rate) * trials
    low = np.where(wrong > 0, beta.ppf(LEVEL / 2, wrong, right + 1), 0)
    high = np.where(right > 0, beta.ppf(1 - LEVEL / 2, wrong + 1, right), 1)
    return low, high


def balanced_interval(error: float, class_sizes: Array) -> tuple[float, float]:
    """The interval of a balanced error, for classes of so many independent samples."""
    trials = len(class_sizes) ** 2 / np.sum(1 / class_sizes)
    low, _ = clopper_pearson(error, LOWER_END_TRIALS * trials)
    _, high = clopper_pearson(error, trials)
    return float(low), float(high)


def leave_one_out_interval(error: Array, n_folds: int) -> tuple[Array, Array]:
    """The interval of an error, for as many independent trials as the folds are worth."""
    # Measured, not derived: with features selected from noise, the estimate's variance falls
    # about as 1/√folds, so any fixed share of the folds covers less as the sample grows.
    return clopper_pearson(error, trials=1.5 * np.sqrt(n_folds))


def fall_in_error(sizes: ArrayLike, errors: Array, growth: float) -> float:
    """How far the last error would fall with `growth` times the samples, on a logarithmic trend."""
    slope = np.polyfit(np.log(sizes), errors, 1)[0]
    return float(np.clip(-slope * np.log(growth), 0, errors[-1]))
