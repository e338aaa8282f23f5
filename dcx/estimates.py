"""Estimates of a classifier's error from the sample that trained it.

Each takes an unfitted rule, X of shape (n, variables) and y with any two labels, and returns a
number from 0 to 1. The book's rules train all their folds in one call; any other scikit-learn
classifier is refitted fold by fold. A fold left with one class predicts that class everywhere.
Passing ``classes=`` tells the book's rules both labels instead, alone or at the end of a pipeline.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_X_y

from dcx._engine.batch import Batch
from dcx._engine.checks import Seed
from dcx._engine.inputs import check_precision, check_rows
from dcx._engine.rule import check_rule, encode, is_batched, last_step

__all__ = ["bolstered", "bootstrap632plus", "cross_validation", "leave_one_out", "resubstitution"]


def _batch_of_one(rule: Any, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None) -> Batch:
    check_rule(rule)
    check_rows(X, y=y)
    # Another library's pipeline may impute, so NaN is left for it to judge.
    finite = True if is_batched(rule) else "allow-nan"
    points, labels = check_X_y(X, y, dtype=np.float64, ensure_all_finite=finite)
    fixed_classes = getattr(last_step(rule), "_fixed_classes", None)
    names, coded = encode(labels, classes if fixed_classes is None else fixed_classes)
    columns = getattr(X, "columns", None)
    check_precision(points, columns)
    return Batch(
        rule=rule,
        X=points[None],
        y=coded[None],
        classes=names,
        known_classes=classes is not None,
        columns=columns,
    )


def resubstitution(
    rule: Any, X: ArrayLike, y: ArrayLike, *, classes: ArrayLike | None = None
) -> float:
    """Return the share of the sample that the rule, trained on all of it, gets wrong.

    Examples
    --------
    >>> from dcx.rules import KNN
    >>> resubstitution(KNN(1), [[0], [1], [3], [9]], [0, 0, 1, 1])
    0.0
    """
    return _batch_of_one(rule, X, y, classes).resubstitution().item()


def leave_one_out(
    rule: Any, X: ArrayLike, y: ArrayLike, *, classes: ArrayLike | None = None
) -> float:
    """Return the share of points that the rule gets wrong when trained on all the others.

    Examples
    --------
    >>> from dcx.rules import KNN
    >>> leave_one_out(KNN(1), [[0], [1], [3], [9]], [0, 0, 1, 1])
    0.25
    """
    return _batch_of_one(rule, X, y, classes).leave_one_out().item()


def cross_validation(
    rule: Any,
    X: ArrayLike,
    y: ArrayLike,
    folds: int = 10,
    random_state: Seed = 0,
    *,
    classes: ArrayLike | None = None,
) -> float:
    """Return the share of points misclassified when their fold is held out.

    Folds are random and stratified: each class is dealt among them as evenly as it can be.

    Examples
    --------
    >>> from dcx.rules import KNN
    >>> cross_validation(KNN(1), [[0], [1], [3], [9]], [0, 0, 1, 1], folds=4)
    0.25
    """
    batch = _batch_of_one(rule, X, y, classes)
    rng = np.random.default_rng(random_state)
    return batch.cross_validation([rng], folds).item()


def bootstrap632plus(
    rule: Any,
    X: ArrayLike,
    y: ArrayLike,
    random_state: Seed = 0,
    *,
    resamples: int = 100,
    classes: ArrayLike | None = None,
) -> float:
    """Return the .632+ estimate of Efron and Tibshirani (1997).

    It mixes resubstitution with the error on points that a bootstrap resample left out, and
    gives the second a weight from 0.632 to 1, more as the rule overfits more.

    Examples
    --------
    >>> from dcx.rules import KNN
    >>> X = [[i] for i in range(10)] + [[100 + i] for i in range(10)]
    >>> bootstrap632plus(KNN(1), X, [0] * 10 + [1] * 10)
    0.0
    """
    batch = _batch_of_one(rule, X, y, classes)
    rng = np.random.default_rng(random_state)
    return batch.bootstrap632plus([rng], resamples).item()


def bolstered(
    rule: Any,
    X: ArrayLike,
    y: ArrayLike,
    random_state: Seed = 0,
    *,
    draws: int = 100,
    classes: ArrayLike | None = None,
) -> float:
    """Return the bolstered resubstitution estimate of Braga-Neto and Dougherty (2004).

    Each point is spread into a round Gaussian, and `draws` points from it are classified. A
    class's width puts half of that Gaussian within the class's mean nearest-neighbour distance.
    A class of one member uses its distance to the other class.

    Examples
    --------
    >>> from dcx.rules import KNN
    >>> round(bolstered(KNN(1), [[0], [1], [3], [4]], [0, 0, 1, 1], draws=10_000), 2)
    0.17
    """
    batch = _batch_of_one(rule, X, y, classes)
    rng = np.random.default_rng(random_state)
    return batch.bolstered([rng], draws).item()
