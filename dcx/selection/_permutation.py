"""The permutation test: cross-validation, repeated on shuffled labels."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.progress import progress_bar
from dcx.selection._design import LEVEL, Study
from dcx.selection._learners import RuleLearner
from dcx.selection._metrics import auc, score_margins
from dcx.selection._preparation import centred
from dcx.selection._resampling import FOLDS, SCORE_DIGITS, cross_validate, stratified_folds

LEAST_SHUFFLES = ceil(1 / LEVEL) - 1  # with fewer, p cannot come down to the level
TEST_SCORES = 120  # the test repeats the folds until each shuffle has this many held-out scores


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """The statistic is the cross-validated AUC, within blocks. Without a test, `null` is empty."""

    statistic: float
    null: Array  # the statistic on each shuffle that was run
    p_value: float
    most_shuffles: int

    @classmethod
    def not_run(cls, most_shuffles: int) -> "PermutationTest":
        return cls(statistic=np.nan, null=np.empty(0), p_value=np.nan, most_shuffles=most_shuffles)

    @property
    def stopped_early(self) -> bool:
        return len(self.null) < self.most_shuffles


def permutation_test(
    learner: RuleLearner, study: Study, most_shuffles: int, rng: np.random.Generator
) -> PermutationTest:
    """Shuffle the labels until the rule has beaten chance, or no longer can."""
    statistic = _AucWithinBlocks(learner, study, rng)
    unshuffled = np.arange(len(study.y))
    (observed,) = statistic(unshuffled[None])
    permutations = study.permutations(most_shuffles, rng)

    # Besag and Clifford's stop: once so many shuffles do as well, p must exceed the level.
    decisive = ceil(LEVEL * (most_shuffles + 1))
    null: list[float] = []
    as_good = 0
    with progress_bar(most_shuffles, "shuffles") as progress:
        while len(null) < most_shuffles and as_good < decisive:
            count = min(decisive - as_good, statistic.most_at_once)  # never past the stop
            done = len(null)
            values = statistic(permutations[done : done + count])
            null.extend(values)
            as_good += sum(value >= observed for value in values)
            progress.update(len(values))

    p_value = as_good / len(null) if as_good == decisive else (1 + as_good) / (1 + most_shuffles)
    return PermutationTest(
        statistic=observed, null=np.array(null), p_value=p_value, most_shuffles=most_shuffles
    )


class _AucWithinBlocks:
    """The cross-validated AUC, once each block's mean score is taken from its samples' scores."""

    def __init__(self, learner: RuleLearner, study: Study, rng: np.random.Generator) -> None:
        same_block = study.blocks[:, None] == study.blocks
        other_label = study.y[:, None] != study.y
        rows = (same_block & other_label).any(axis=1)  # a block of one label says nothing
        # No shuffle changes a block's means. The user's own rule may need the values as they are.
        X = centred(learner.X, study.blocks) if learner.has_default_rule else learner.X

        self._y = study.y
        self._rows = rows
        self._learner = replace(learner, X=X[rows])
        self._block_averages = (same_block / same_block.sum(axis=1))[np.ix_(rows, rows)]
        self._folds = stratified_folds(study, FOLDS, ceil(TEST_SCORES / rows.sum()), rng)

    @property
    def most_at_once(self) -> int:
        """The shuffles that fill one stack of training sets."""
        return max(self._learner.stack_size // (FOLDS * len(self._folds)), 1)

    def __call__(self, permutations: Array) -> list[float]:
        sources = permutations[:, self._rows]
        labellings = self._y[sources]
        folds = np.concatenate([self._folds[:, own] for own in sources])  # they go with the labels
        y = labellings.repeat(len(self._folds), axis=0)
        margins = score_margins(cross_validate(self._learner, y, folds).scores)
        margins -= self._block_averages @ margins
        by_shuffle = zip(labellings, np.split(margins, len(labellings)), strict=True)
        return [round(auc(labels, own), SCORE_DIGITS) for labels, own in by_shuffle]
