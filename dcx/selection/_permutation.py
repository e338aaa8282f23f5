"""The permutation test: cross-validation, repeated on shuffled labels."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.progress import progress_bar
from dcx.selection._design import LEVEL, Study
from dcx.selection._learners import SCORE_DIGITS, RuleLearner
from dcx.selection._metrics import auc, score_margins
from dcx.selection._preparation import centred
from dcx.selection._resampling import FOLDS, cross_validate, stratified_folds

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

    @property
    def could_succeed(self) -> bool:
        """Whether so many shuffles could ever bring p down to the level."""
        return LEVEL * (self.most_shuffles + 1) >= 1


def permutation_test(
    learner: RuleLearner, study: Study, most_shuffles: int, rng: np.random.Generator
) -> PermutationTest:
    """Shuffle the labels until the rule has beaten chance, or no longer can."""
    same_block = study.blocks[:, None] == study.blocks
    # A block of one label says nothing, so its rows are left out.
    rows = (same_block & (study.y[:, None] != study.y)).any(axis=1)
    block_averages = (same_block / same_block.sum(axis=1))[np.ix_(rows, rows)]
    # No shuffle changes a block's means. A rule of the user's own may need the values as they are.
    X = centred(learner.X, study.blocks) if learner.has_default_rule else learner.X
    learner = replace(learner, X=X[rows])
    folds = stratified_folds(study, FOLDS, ceil(TEST_SCORES / rows.sum()), rng)

    def statistic(permutation: Array) -> float:
        sources = permutation[rows]
        y = study.y[sources]
        held_out = cross_validate(learner, y, folds[:, sources])  # a fold goes with its label
        margins = score_margins(held_out.scores)
        return round(auc(y, margins - block_averages @ margins), SCORE_DIGITS)

    observed = statistic(np.arange(len(study.y)))
    null = []
    as_good = 0
    with progress_bar(most_shuffles, "shuffles") as progress:
        for permutation in study.permutations(most_shuffles, rng):
            null.append(statistic(permutation))
            as_good += null[-1] >= observed
            progress.update()
            # Besag and Clifford's stop: whatever the other shuffles give, p must exceed the level.
            if as_good >= LEVEL * (most_shuffles + 1):
                p_value = as_good / len(null)
                break
        else:
            p_value = (1 + as_good) / (1 + most_shuffles)
    return PermutationTest(
        statistic=observed, null=np.array(null), p_value=p_value, most_shuffles=most_shuffles
    )
