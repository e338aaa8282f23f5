"""Repeated five-fold cross-validation, and the permutation test that repeats it."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.base import clone

from dcx._engine.checks import Array
from dcx._engine.progress import progress_bar
from dcx.selection._discriminant import Discriminant
from dcx.selection._preparation import filled, known_means
from dcx.selection._report import LEVEL
from dcx.selection._sample import Sample

FOLDS = 5
TEST_SCORES = 120  # the test repeats the folds until each shuffle has this many held-out scores


def deal(sample: Sample, parts: int, repeats: int, rng: np.random.Generator) -> Array:
    """For each repeat and sample, its part. Groups are dealt like cards, a class at a time.

    StratifiedGroupKFold looks at the groups' sizes, so its folds could not go with the labels
    through a shuffle, as these do.
    """
    labels = np.zeros((sample.fold.max() + 1, len(sample.classes)), dtype=bool)
    labels[sample.fold, sample.y] = True
    kind = np.unique(labels, axis=0, return_inverse=True)[1].ravel()
    keys = [rng.permutation(kind.max() + 1)[kind] + rng.random(len(kind)) for _ in range(repeats)]
    return np.argsort(keys).argsort()[:, sample.fold] % parts


def balanced_error(y: Array, said: Array) -> float:
    return float(np.mean([(said[..., y == c] != c).mean() for c in np.unique(y)]))


def auc(y: Array, scores: Array) -> float:
    """Each class against the rest, averaged over the classes and the repeats."""
    member = y[:, None] == np.unique(y)
    size, ranks = member.sum(axis=0), rankdata(scores[..., np.unique(y)].round(10), axis=1)
    return float(np.mean(((ranks * member).sum(axis=1) / size - (size + 1) / 2) / (len(y) - size)))


@dataclass
class Learner:
    """A rule, or None for the default, and the table on whose rows it is trained and tested."""

    rule: Any
    X: Array
    features: pd.Index
    labels: Array  # the user's label for each class

    @cached_property
    def discriminant(self) -> Discriminant:
        return Discriminant(self.X)

    def held_out(self, y: Array, folds: Array, idle: int = 0) -> tuple[Array, Array]:
        """Classes (repeats, samples) and scores (repeats, samples, classes), each from its fold.

        A score is how far a class leads the best of the others. `idle` more folds are left unused.
        """
        parts, members = folds.max() + 1, y == np.arange(len(self.labels))[:, None]
        ahead = (folds[:, None] - np.arange(parts)[:, None]) % parts
        trains, tests = ahead > idle, ahead == 0
        said, scores = np.zeros_like(ahead), np.zeros((*ahead.shape, len(members)))
        known = trains @ members.T & tests.any(axis=2, keepdims=True)
        for present in map(np.array, set(map(tuple, known[known.any(axis=2)].tolist()))):
            alike, classes = (known == present).all(axis=2), np.flatnonzero(present)
            found = np.ones((alike.sum(), len(y), len(classes)))
            if len(classes) > 1 and self.rule is None:
                found = self.discriminant.scores(members[present], trains[alike])
            answers = classes[found.round(10).argmax(axis=2)]  # a tie goes to the largest class
            if len(classes) > 1 and self.rule is not None:
                for t, (train, test) in enumerate(zip(trains[alike], tests[alike], strict=True)):
                    answers[t, test], found[t, test] = self._refitted(y, train, test, classes)
            every = np.repeat(found.min(axis=2, keepdims=True) - 1, len(members), axis=2)
            every[..., present] = found  # a class with no training sample comes last
            said[alike], scores[alike] = answers, every
        own = np.arange(len(folds))[:, None], folds, np.arange(len(y))
        second, best = np.moveaxis(np.sort(scores[own])[..., -2:, None], 2, 0)
        return said[own], scores[own] - np.where(scores[own] == best, second, best)

    def _refitted(self, y: Array, train: Array, test: Array, present: Array) -> tuple[Array, Array]:
        means = known_means(self.X[train])
        old, new = (filled(self.X[rows], means, self.features) for rows in (train, test))
        fitted = clone(self.rule).fit(old, self.labels[y[train]])
        said = pd.Index(self.labels).get_indexer(fitted.predict(new))
        methods = [m for m in ("decision_function", "predict_proba") if hasattr(fitted, m)]
        if not methods:
            return said, 1.0 * (said[:, None] == present)
        scores = getattr(fitted, methods[0])(new)
        scores = np.c_[0 * scores, scores] if scores.ndim == 1 else scores
        return said, scores[:, pd.Index(fitted.classes_).get_indexer(self.labels[present])]


def permutation_test(
    learner: Learner, sample: Sample, count: int, rng: np.random.Generator
) -> tuple[float, Array, float]:
    """Return the AUC within blocks, the same on shuffled labels, and the p-value."""
    # Blocks of one label say nothing. The others lose their means, which no shuffle changes.
    together = sample.blocks[:, None] == sample.blocks
    rows = (together & (sample.y[:, None] != sample.y)).any(axis=1)
    block_means = (together / together.sum(axis=1))[np.ix_(rows, rows)]
    X = centred(learner.X, sample.blocks) if learner.rule is None else learner.X
    learner = replace(learner, X=X[rows])
    folds = deal(sample, FOLDS, ceil(TEST_SCORES / rows.sum()), rng)

    def statistic(donors: Array) -> float:
        y = sample.y[donors[rows]]
        scores = learner.held_out(y, folds[:, donors[rows]])[1]
        return round(auc(y, scores - block_means @ scores), 10)

    observed, null, as_good = statistic(np.arange(len(rows))), [], 0
    with progress_bar(count, "shuffles") as progress:
        for donors in sample.donors(count, rng):
            null.append(statistic(donors))
            as_good += null[-1] >= observed
            progress.update()
            if as_good >= LEVEL * (count + 1):  # Besag and Clifford's stop: p must exceed LEVEL
                return observed, np.array(null), as_good / len(null)
    return observed, np.array(null), (1 + as_good) / (1 + count)


def centred(X: Array, blocks: Array) -> Array:
    """X less the means of each block."""
    return X - np.array([known_means(X[blocks == b]) for b in range(blocks.max() + 1)])[blocks]
