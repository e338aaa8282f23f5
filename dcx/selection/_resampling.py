"""Folds, and the one runner that trains on each and answers for the samples that it held out.

A *run* is one labelling of the samples with one division of them into folds: a repeat of a
cross-validation, or a shuffle. The runner hands over its folds in stacks, because some rules train
on many small sets in one call much faster than in a call for each.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.workers import Workers
from dcx.selection._design import Study

FOLDS = 5
SCORE_DIGITS = 10  # scores that agree to so many decimals are tied


@dataclass(frozen=True, eq=False)
class Splits:
    """A stack of training sets of one size that hold the same classes, each with its test set."""

    run: Array  # (sets,)
    fold: Array  # (sets,)
    train: Array  # (sets, training rows)
    test: Array  # (sets, test rows)
    classes: Array  # those that are present in the training sets
    y: Array  # (sets, training rows): each row's index in `classes`


class FittedFolds(Protocol):
    """All that a stack of training sets has learned: their preparation, and their rules."""

    def answer(self, X: Array, rows: Array) -> tuple[Array, Array]:
        """Classify each set's `rows` (sets, k) of X, which need not be the table that it knows.

        Return indices in `Splits.classes` (sets, k), and a score for each class (sets, k, classes).
        """


class Learner(Protocol):
    """A table, and a way to prepare its rows and train a rule on them."""

    @property
    def X(self) -> Array: ...

    @property
    def n_classes(self) -> int: ...

    @property
    def stack_size(self) -> int:
        """The most training sets to fit at once."""

    def fit(self, splits: Splits) -> FittedFolds:
        """Learn from the training rows alone. They hold two classes or more."""


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What each run's folds said of the samples that they held out."""

    folds: Array  # (runs, samples)
    predicted: Array  # (runs, samples)
    scores: Array  # (runs, samples, classes), on the rule's own scale
    fitted: list[tuple[Splits, FittedFolds]]  # empty without `keep_fitted`


def stratified_folds(study: Study, n_folds: int, repeats: int, rng: np.random.Generator) -> Array:
    """For each repeat and sample, its fold. Groups are dealt like cards, a class at a time.

    StratifiedGroupKFold looks at the groups' sizes, so its folds could not go with the labels
    through a shuffle, as these do.
    """
    holds_class = np.zeros((study.n_groups, len(study.classes)), dtype=bool)
    holds_class[study.groups, study.y] = True
    strata = np.unique(holds_class, axis=0, return_inverse=True)[1].ravel()

    folds = np.empty((repeats, len(study.y)), dtype=np.int64)
    for repeat in range(repeats):
        stratum_order = rng.permutation(strata.max() + 1)
        keys = stratum_order[strata] + rng.random(study.n_groups)
        turns = keys.argsort().argsort()
        folds[repeat] = turns[study.groups] % n_folds
    return folds


def cross_validate(
    learner: Learner,
    y: Array,
    folds: Array,
    *,
    unused_folds: int = 0,
    keep_fitted: bool = False,
    workers: Workers | None = None,
) -> HeldOut:
    """Train without each fold, and answer for its samples.

    `y` and `folds` are (runs, samples), though one may be (samples,) if all runs share it. With
    `unused_folds`, so many of the folds that follow the held-out one are not trained on either.
    With `workers`, slow work is shared among them and shows its progress.
    """
    y, folds = np.broadcast_arrays(y, folds)
    predicted = np.zeros(y.shape, dtype=np.int64)
    scores = np.zeros((*y.shape, learner.n_classes))
    kept: list[tuple[Splits, FittedFolds]] = []
    stacks = list(_stacks(learner, y, folds, unused_folds))
    work = partial(_train_and_test, learner, keep_fitted)
    sizes = [len(stack.run) for stack in stacks]
    results = workers.map(work, stacks, "folds", sizes=sizes) if workers else map(work, stacks)
    for splits, (indices, known_scores, fitted) in zip(stacks, results, strict=True):
        tested = splits.run[:, None], splits.test
        predicted[tested] = splits.classes[indices]
        scores[tested] = _for_every_class(known_scores, splits.classes, learner.n_classes)
        if fitted:
            kept.append((splits, fitted))
    return HeldOut(folds=folds, predicted=predicted, scores=scores, fitted=kept)


def _train_and_test(
    learner: Learner, keep_fitted: bool, splits: Splits
) -> tuple[Array, Array, FittedFolds | None]:
    fitted: FittedFolds = learner.fit(splits) if len(splits.classes) > 1 else _OneClass()
    indices, scores = fitted.answer(learner.X, splits.test)
    return indices, scores, fitted if keep_fitted else None


def _stacks(learner: Learner, y: Array, folds: Array, unused_folds: int) -> Iterator[Splits]:
    """Every run's every fold that has something to learn from and something to test."""
    n_folds = folds.max() + 1
    fold_numbers = np.arange(n_folds)
    steps_ahead = (fold_numbers - fold_numbers[:, None]) % n_folds
    trains_on = steps_ahead > unused_folds  # (held-out fold, other fold)
    in_train = trains_on[:, folds].swapaxes(0, 1)  # (runs, folds, samples)
    in_test = folds[:, None] == fold_numbers[:, None]

    in_class = y[..., None] == np.arange(learner.n_classes)
    has_class = in_train @ in_class  # (runs, folds, classes)
    train_sizes = in_train.sum(axis=2)
    test_sizes = in_test.sum(axis=2)
    kinds = np.dstack([train_sizes, test_sizes, has_class])

    waiting = (train_sizes > 0) & (test_sizes > 0)
    while waiting.any():
        first = np.unravel_index(waiting.argmax(), waiting.shape)
        alike = (kinds == kinds[first]).all(axis=2)
        waiting &= ~alike
        classes = np.flatnonzero(has_class[first])
        runs, held_out_folds = np.nonzero(alike)
        for start in range(0, len(runs), learner.stack_size):
            run = runs[start : start + learner.stack_size]
            fold = held_out_folds[start : start + learner.stack_size]
            train = _marked_rows(in_train[run, fold])
            yield Splits(
                run=run,
                fold=fold,
                train=train,
                test=_marked_rows(in_test[run, fold]),
                classes=classes,
                y=classes.searchsorted(y[run[:, None], train]),
            )


def _marked_rows(marks: Array) -> Array:
    """The samples that each row of `marks` (sets, samples) marks. All must mark equally many."""
    return np.flatnonzero(marks).reshape(len(marks), -1) % marks.shape[1]


class _OneClass:
    """Training sets of one class, which can give no other answer."""

    def answer(self, X: Array, rows: Array) -> tuple[Array, Array]:
        return np.zeros_like(rows), np.ones((*rows.shape, 1))


def _for_every_class(scores: Array, classes: Array, n_classes: int) -> Array:
    """Add a score for each class that had no training sample. It comes last."""
    if len(classes) == n_classes:
        return scores
    lowest = scores.min(axis=2, keepdims=True)
    every = np.repeat(lowest - 1, n_classes, axis=2)
    every[..., classes] = scores
    return every
