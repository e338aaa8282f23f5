"""How the fold runner trains the rule of an analysis: in stacks if it can, or else one by one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from dcx._engine.checks import Array
from dcx._engine.rule import check_predicted
from dcx.rules import ShrunkenLDA
from dcx.rules._discriminant import Discriminants, fit_discriminants
from dcx.rules._moments import Moments, class_moments
from dcx.rules._shrunken import DEFAULT_SIZES, checked_log_priors, checked_sizes
from dcx.selection._gaps import filled_for_each
from dcx.selection._preparation import FoldPreparation, with_names
from dcx.selection._resampling import SCORE_DIGITS, FittedFolds, Splits

STACK_CELLS = 2**20  # numbers in one stack's training sets, or in their tables of inner products


@dataclass(frozen=True, eq=False)
class RuleLearner:
    """An unfitted rule, and the transformed table on whose rows it is trained and tested."""

    rule: Any
    X: Array  # (samples, features), with NaN for a gap
    features: pd.Index
    labels: Array  # the user's label for each class

    @property
    def n_classes(self) -> int:
        return len(self.labels)

    @property
    def stack_size(self) -> int:
        if not self.fits_in_stacks:
            return 1  # refitting gains nothing from more
        return max(STACK_CELLS // max(self.X.size, len(self.X) ** 2), 1)

    @property
    def has_default_rule(self) -> bool:
        return (
            self.fits_in_stacks
            and self.rule.priors is None
            and tuple(checked_sizes(self.rule.n_features)) == DEFAULT_SIZES
        )

    @property
    def fits_in_stacks(self) -> bool:
        return type(self.rule) is ShrunkenLDA  # a subclass may fit in some other way

    @cached_property
    def _has_gaps(self) -> bool:
        return bool(np.isnan(self.X).any())

    def fit(self, splits: Splits) -> FittedFolds:
        preparation = FoldPreparation(self.X, splits.train)
        if self.fits_in_stacks:
            return self._fit_stack(preparation, splits)
        return self._fit_each(preparation, splits)

    def moments(self, preparation: FoldPreparation, y: Array) -> Moments:
        """Measure the classes y (sets, rows) in the prepared training sets."""
        tables = self.X[None]
        if self._has_gaps:
            tables = filled_for_each(tables, preparation.means)
        return class_moments(tables, preparation.train, y)

    def _fit_stack(self, preparation: FoldPreparation, splits: Splits) -> "StackedFolds":
        log_priors = checked_log_priors(self.rule.priors, self.n_classes)
        sorted_order = self.labels.argsort().argsort()  # the order of the rule's priors
        discriminants = fit_discriminants(
            self.moments(preparation, splits.y),
            sizes=checked_sizes(self.rule.n_features),
            log_priors=log_priors[sorted_order[splits.classes]],
        )
        return StackedFolds(preparation, discriminants)

    def _fit_each(self, preparation: FoldPreparation, splits: Splits) -> "RefittedFolds":
        labels = self.labels[splits.classes]
        tables = preparation.apply(self.X, splits.train)
        classifiers = [
            clone(self.rule).fit(with_names(table, self.features), labels[y])
            for table, y in zip(tables, splits.y, strict=True)
        ]
        return RefittedFolds(preparation, classifiers, self.features, pd.Index(labels))


@dataclass(frozen=True, eq=False)
class StackedFolds:
    """A shrunken discriminant for each training set."""

    preparation: FoldPreparation
    discriminants: Discriminants

    def answer(self, X: Array, rows: Array) -> tuple[Array, Array]:
        scores = self.discriminants.scores(self.preparation.apply(X, rows))
        return scores.round(SCORE_DIGITS).argmax(axis=2), scores  # a tie goes to the largest class


@dataclass(frozen=True, eq=False)
class RefittedFolds:
    """A scikit-learn classifier for each training set."""

    preparation: FoldPreparation
    classifiers: list[Any]
    features: pd.Index
    labels: pd.Index  # of the classes in these training sets

    def answer(self, X: Array, rows: Array) -> tuple[Array, Array]:
        predicted = np.empty_like(rows)
        scores = np.empty((*rows.shape, len(self.labels)))
        tables = self.preparation.apply(X, rows)
        for s, classifier in enumerate(self.classifiers):
            table = with_names(tables[s], self.features)
            predicted[s] = self._predicted(classifier, table)
            scores[s] = self._scores(classifier, table, predicted[s])
        return predicted, scores

    def _predicted(self, classifier: Any, table: Any) -> Array:
        predicted = classifier.predict(table)
        check_predicted(classifier, predicted, self.labels.to_numpy())
        return self.labels.get_indexer(predicted)

    def _scores(self, classifier: Any, table: Any, predicted: Array) -> Array:
        if hasattr(classifier, "decision_function"):
            scores = classifier.decision_function(table)
        elif hasattr(classifier, "predict_proba"):
            scores = classifier.predict_proba(table)
        else:
            return np.eye(len(self.labels))[predicted]
        if scores.ndim == 1:  # of the second class, against the first
            scores = np.column_stack([np.zeros_like(scores), scores])
        return scores[:, pd.Index(classifier.classes_).get_indexer(self.labels)]
