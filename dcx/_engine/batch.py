"""One classification rule and a stack of samples: training on folds, and the error estimates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.stats import chi
from sklearn.base import clone

from dcx._engine.checks import Array, check_count
from dcx._engine.rule import Rule, check_predicted, is_batched, last_step, lone_class, packed

Scorer = Callable[[Array, Array], Array]
Streams = Sequence[np.random.Generator]

MOST_DRAWN = 2**16  # numbers that bolstering draws for a sample at a time, which bounds its memory


@dataclass
class Batch:
    """X is (samples, n, variables) and y (samples, n), coded 0 and 1 for the two `classes`.

    With `known_classes`, the book's rules are given both labels even when a fold lacks one.
    Otherwise such a fold predicts its only class. A score is positive for class 1; a refitted
    rule scores just ±1, and is given X as a table if `columns` names the variables.
    Each estimate has shape (samples,); the random ones take a generator for each sample.
    """

    rule: Any
    X: Array
    y: Array
    classes: Array
    known_classes: bool
    columns: pd.Index | None = None

    def train(self, counts: Array) -> Scorer:
        """Train each fold of `counts` (samples, folds, n); return ``score(queries, fold)``."""
        counts = np.broadcast_to(counts, (len(self.y), *counts.shape[-2:]))
        counts = packed(counts, np.int32)
        constant = self._constant_scores(counts)
        if is_batched(self.rule):
            smallest_fold = int(counts.sum(axis=2).min())
            self.rule._check(smallest_fold, self.X.shape[2])
            state = self.rule._train(packed(self.X), self.y, counts)
            score_by_rule = partial(self.rule._score, state)
        else:
            score_by_rule = partial(self._refit, counts=counts, constant=constant, whole_fits={})

        def score(queries: Array, fold: Array) -> Array:
            fold = packed(np.broadcast_to(fold, queries.shape[:2]), np.int64)
            scores = score_by_rule(packed(queries), fold)
            if not constant.any():
                return scores
            overrides = np.take_along_axis(constant, fold, axis=1)
            return np.where(overrides == 0, scores, overrides)

        return score

    def _constant_scores(self, counts: Array) -> Array:
        """For each fold: ±1 if it predicts its only class everywhere, or 0 if the rule decides."""
        last = last_step(self.rule)
        if isinstance(last, Rule) and not last._unanimous:
            if self.known_classes or last._fixed_classes:
                return np.zeros(counts.shape[:2], dtype=int)
        return lone_class(self.y, counts)

    def _refit(
        self, queries: Array, fold: Array, *, counts: Array, constant: Array, whole_fits: dict
    ) -> Array:
        """Score by a separate fit to each fold that is asked, and that is not constant."""
        scores = np.zeros(fold.shape)
        for sample in range(len(fold)):
            for f in np.unique(fold[sample]):
                if constant[sample, f]:
                    continue
                if sample in whole_fits:
                    fitted = whole_fits[sample]
                else:
                    fitted = self._fit(sample, counts[sample, f])
                if counts.shape[1] == 1:  # a fit to a whole sample answers several estimates
                    whole_fits[sample] = fitted
                asked = fold[sample] == f
                scores[sample, asked] = self._predict_signs(fitted, queries[sample, asked])
        return scores

    def _fit(self, sample: int, count: Array) -> Any:
        rule = clone(self.rule)
        rows = np.repeat(np.arange(len(count)), count)
        labels = self.y[sample, rows]
        if labels.min() == labels.max():  # only the book's rules, given both classes, get here
            last_step(rule)._fixed_classes = tuple(self.classes)
        return rule.fit(self._table(self.X[sample, rows]), self.classes[labels])

    def _predict_signs(self, fitted: Any, queries: Array) -> Array:
        predicted = np.asarray(fitted.predict(self._table(queries)))
        check_predicted(self.rule, predicted, self.classes)
        return np.where(predicted == self.classes[0], -1, 1)

    def _table(self, points: Array) -> Any:
        return points if self.columns is None else pd.DataFrame(points, columns=self.columns)

    @cached_property
    def _whole(self) -> Scorer:
        return self.train(np.ones((1, self.y.shape[1])))

    def scores(self, queries: Array) -> Array:
        """Score (samples, m, variables) points by the rule trained on each whole sample."""
        return self._whole(queries, np.array(0))

    def predict(self, queries: Array) -> Array:
        return self.scores(queries) > 0

    def held_out(self, fold: Array) -> Array:
        """Score each point by the rule trained without that point's fold."""
        if not fold.any():
            raise ValueError("Holding points out needs at least 2 samples: add more.")
        folds = np.arange(fold.max() + 1)
        in_training = fold[..., None, :] != folds[:, None]
        score = self.train(in_training)
        return score(self.X, fold)

    def _error(self, scores: Array) -> Array:
        return ((scores > 0) != self.y).mean(axis=1)

    def resubstitution(self) -> Array:
        return self._error(self.scores(self.X))

    def leave_one_out(self) -> Array:
        fold = np.arange(self.y.shape[1])
        return self._error(self.held_out(fold))

    def cross_validation(self, streams: Streams, folds: int = 10) -> Array:
        n = self.y.shape[1]
        check_count("folds", folds, least=2)
        if folds > n:
            raise ValueError(f"folds={folds} exceeds the {n} samples. Use at most {n} folds.")
        # Shuffle within each class, then give the points to the folds in turn.
        shuffle = np.array([rng.random(n) for rng in streams])
        order = np.lexsort([shuffle, self.y])
        fold = order.argsort(axis=1) % folds
        return self._error(self.held_out(fold))

    def bootstrap632plus(self, streams: Streams, resamples: int = 100) -> Array:
        check_count("resamples", resamples)
        out_of_bag = self._out_of_bag_error(streams, resamples)
        apparent = self.resubstitution()

        ones = self.y.mean(axis=1)
        predicted_ones = self.predict(self.X).mean(axis=1)
        no_information = ones * (1 - predicted_ones) + (1 - ones) * predicted_ones

        excess = np.maximum(np.minimum(out_of_bag, no_information) - apparent, 0)
        overfitting_rate = excess / np.where(excess > 0, no_information - apparent, 1)
        extra_weight = 0.632 / (1 - 0.368 * overfitting_rate) - 0.632
        return np.clip(0.368 * apparent + 0.632 * out_of_bag + extra_weight * excess, 0, 1)

    def _out_of_bag_error(self, streams: Streams, resamples: int) -> Array:
        """Each point's error in the bootstrap resamples that leave it out, averaged over points."""
        n = self.y.shape[1]
        counts = np.array([rng.multinomial(n, np.full(n, 1 / n), resamples) for rng in streams])
        absent = counts == 0  # (samples, resamples, n)
        if not absent.any(axis=(1, 2)).all():
            raise ValueError("No resample left a point out: add samples or raise resamples.")

        score = self.train(counts)
        queries = np.tile(self.X, (resamples, 1))
        fold = np.arange(resamples).repeat(n)
        predicted = score(queries, fold).reshape(counts.shape) > 0

        wrong = (predicted != self.y[:, None]) & absent
        times_absent = absent.sum(axis=1)
        point_errors = wrong.sum(axis=1) / np.maximum(times_absent, 1)
        return point_errors.sum(axis=1) / (times_absent > 0).sum(axis=1)

    def bolstered(self, streams: Streams, draws: int = 100) -> Array:
        check_count("draws", draws)
        samples, n, variables = self.X.shape
        widths = np.array([_kernel_widths(X, y) for X, y in zip(self.X, self.y, strict=True)])
        widths /= chi.median(variables)
        mistakes = np.zeros(samples)
        per_round = max(1, MOST_DRAWN // (n * variables))
        for done in range(0, draws, per_round):
            size = min(per_round, draws - done)
            noise = np.array([rng.standard_normal((size, n, variables)) for rng in streams])
            cloud = self.X[:, None] + widths[:, None, :, None] * noise
            predicted = self.predict(cloud.reshape(samples, size * n, variables))
            wrong = predicted.reshape(samples, size, n) != self.y[:, None]
            mistakes += wrong.sum(axis=(1, 2))
        return mistakes / (draws * n)


def _kernel_widths(X: Array, y: Array) -> Array:
    """For each point, its class's mean distance to the nearest classmate."""
    if len(y) < 2 or np.isnan(X).any():
        raise ValueError("Bolstering needs 2 or more samples and no NaN: add or impute values.")
    distance = cdist(X, X)
    np.fill_diagonal(distance, np.inf)
    classmate = y[:, None] == y
    alone = classmate.sum(axis=1, keepdims=True) == 1
    nearest = np.where(classmate | alone, distance, np.inf).min(axis=1)
    return classmate @ nearest / classmate.sum(axis=1)
