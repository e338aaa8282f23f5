"""What every rule shares: the batched interface, and the estimator as its batch of one."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dcx._engine.checks import Array
from dcx._engine.inputs import check_precision, check_rows

State = tuple[Array, ...]


def encode(y: Array, classes: ArrayLike | None = None) -> tuple[Array, Array]:
    """Return the sorted classes, and y as 0 for the first and 1 for the second."""
    if y.ndim != 1 or y.dtype.kind not in "biu":  # the check is a third of a small fit's time
        check_classification_targets(y)
    names = np.unique(y if classes is None else classes)
    if len(names) > 2:
        raise ValueError(
            f"Only binary classification is supported. There are {len(names)} classes: "
            "keep two of them, or set one against the rest."
        )
    if not np.isin(y, names).all():
        raise ValueError(f"y has labels other than {names.tolist()}: recode them.")
    return names, (y != names[0]).astype(np.int64)


def packed(array: ArrayLike, dtype: type = np.float64) -> Array:
    """Give a compiled kernel the one layout it is compiled for."""
    return np.require(array, dtype, ["C", "W"])


class Rule(ClassifierMixin, BaseEstimator):
    """A rule that trains on many folds of many samples in one call.

    A subclass writes `_check`, `_train` and `_score`, for arrays of these shapes:

    - ``X`` (samples, n, variables) and ``y`` (samples, n), of 0 and 1;
    - ``counts`` (samples, folds, n): how often each point is in each fold's training set;
    - ``queries`` (samples, m, variables), and ``fold`` (samples, m): which fold answers each.
    """

    _fixed_classes: Any = None  # both labels, if the rule knows them whatever its sample holds
    _unanimous = True  # whether a sample of one class always makes it answer that class

    def _check(self, n: int, variables: int) -> None:
        """Refuse parameters that are wrong, or wrong for a training set of this size."""

    def _train(self, X: Array, y: Array, counts: Array) -> State:
        """Return arrays that describe every fold's classifier, indexed first by sample."""
        raise NotImplementedError

    def _score(self, state: State, queries: Array, fold: Array) -> Array:
        """Return scores of shape (samples, m): positive for class 1, zero for a tie."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike, *, classes: ArrayLike | None = None) -> Self:
        """Train on X of shape (n, variables) and labels y of shape (n,).

        `classes` names both labels, so that the first wins ties even if y happens to lack it.
        """
        check_rows(X, y=y)
        points, labels = validate_data(self, X, y, dtype=np.float64)
        check_precision(points, getattr(X, "columns", None))
        if self._fixed_classes is not None:
            classes = self._fixed_classes
        names, coded = encode(labels, classes)
        self._check(*points.shape)
        counts = np.ones((1, 1, len(coded)), dtype=np.int32)
        self._learned = self._train(packed(points[None]), coded[None], counts)
        self.classes_ = names
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def _fitted(self) -> list[Any]:
        """The parts of the state that `fit` left, without their axis of samples."""
        check_is_fitted(self)
        return [part[0] for part in self._learned]

    def decision_function(self, X: ArrayLike) -> Array:
        """Return a score for each row: positive for the second class."""
        check_is_fitted(self)
        points = validate_data(self, X, dtype=np.float64, reset=False)
        fold = np.zeros((1, len(points)), dtype=np.int64)
        return self._score(self._learned, packed(points[None]), fold)[0]

    def predict(self, X: ArrayLike) -> Array:
        """Return a label for each row."""
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the share of rows that are classified correctly."""
        check_rows(X, y=y)
        return super().score(X, y, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def is_batched(rule: Any) -> bool:
    """True for the book's rules, unless a subclass has changed what they do."""
    methods = "fit", "predict", "decision_function"
    return all(getattr(type(rule), name, None) is getattr(Rule, name) for name in methods)


def last_step(rule: Any) -> Any:
    """The classifier at the end of a pipeline, or the rule itself if it is not a pipeline."""
    return last_step(rule[-1]) if isinstance(rule, Pipeline) else rule


def check_rule(rule: Any) -> None:
    """Refuse anything but an instance of a classifier."""
    if isinstance(rule, type) or not (hasattr(rule, "fit") and hasattr(rule, "predict")):
        raise TypeError(f"{rule!r} is not a classifier: pass an instance, such as KNN(3).")
    last = last_step(rule)
    kind = get_tags(last).estimator_type if isinstance(last, BaseEstimator) else None
    if kind not in (None, "classifier"):
        raise TypeError(f"{rule!r} is a {kind}, not a classifier: pass one such as KNN(3).")


def check_predicted(rule: Any, predicted: Array, labels: Array) -> None:
    """Refuse a rule whose answers are not labels, as `check_rule` cannot always foresee."""
    if not np.isin(predicted, labels).all():
        raise ValueError(
            f"{rule!r} predicts values other than the labels {labels.tolist()}: "
            "pass a classifier, such as KNN(3), and not a regressor."
        )


def lone_class(y: Array, counts: Array) -> Array:
    """For each fold: +1 if it holds only class 1, -1 if only class 0, otherwise 0."""
    ones = np.einsum("sfn,sn->sf", counts, y)
    has_ones = ones > 0
    has_zeros = ones < counts.sum(axis=2)
    return has_ones.astype(int) - has_zeros.astype(int)


def for_each_query(part: Array, fold: Array) -> Array:
    """Pick each query's fold from a (samples, folds, …) array; a lone fold is left to broadcast."""
    if part.shape[1] == 1:
        return part
    samples = np.arange(len(fold))[:, None]
    return part[samples, fold]


def in_sorted_order(X: Array, y: Array, counts: Array) -> tuple[Array, Array, Array]:
    """Sort each sample's rows, for a method whose path would otherwise depend on their order."""
    order = np.lexsort([y, *X.transpose(2, 0, 1)])
    samples = np.arange(len(X))[:, None]
    sorted_counts = np.take_along_axis(counts, order[:, None], axis=2)
    return X[samples, order], y[samples, order], packed(sorted_counts, np.int32)
