"""How the fold runner trains one rule of a comparison, on each fold's chosen columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dcx._engine.batch import Batch
from dcx._engine.checks import Array
from dcx._engine.rule import is_batched
from dcx.rules import CubicHistogram
from dcx.selection._compare.screening import Screening
from dcx.selection._resampling import Splits
from dcx.selection._table import can_pick_by_name

STACK_CELLS = 2**15  # numbers in the training sets of one stack
CLASSES = np.arange(2)


@dataclass(frozen=True, eq=False)
class ScreenedLearner:
    """A rule for two classes. Each run of the fold runner is a labelling, and each fold a group."""

    rule: Any
    X: Array
    features: pd.Index
    screening: Screening
    chosen: Array  # (labellings, folds, k), best first

    n_classes = len(CLASSES)

    @property
    def stack_size(self) -> int:
        if not is_batched(self.rule):
            return 1  # each of its training sets has its own names for the columns
        return max(STACK_CELLS // (len(self.X) * self.chosen.shape[2]), 1)

    def fit(self, splits: Splits) -> "ScreenedFolds":
        columns = self.chosen[splits.run, splits.fold]
        if not is_batched(self.rule) or isinstance(self.rule, CubicHistogram):
            columns = np.sort(columns)  # these may tell columns apart, so they keep X's order
        names = None
        if not is_batched(self.rule) and can_pick_by_name(self.features):
            names = self.features[columns[0]]
        batch = Batch(
            rule=self.rule,
            X=self.screening.standardised(self.X, splits.train, splits.fold, columns),
            y=splits.y,
            classes=CLASSES,
            known_classes=False,
            columns=names,
        )
        return ScreenedFolds(self.screening, splits.fold, columns, batch)

    def resubstituted(self, y: Array) -> Array:
        """The answers for the whole sample of the rule trained on it, with the first labelling."""
        every_row = np.arange(len(y))[None]
        whole_sample = Splits(
            run=np.array([0]),
            fold=np.array([self.screening.whole_sample]),
            train=every_row,
            test=every_row,
            classes=CLASSES,
            y=y[None],
        )
        predicted, _ = self.fit(whole_sample).answer(self.X, every_row)
        return predicted[0]


@dataclass(frozen=True, eq=False)
class ScreenedFolds:
    """The rule, with the columns and the scale of each training set."""

    screening: Screening
    folds: Array  # (sets,)
    columns: Array  # (sets, k)
    batch: Batch

    def answer(self, X: Array, rows: Array) -> tuple[Array, Array]:
        queries = self.screening.standardised(X, rows, self.folds, self.columns)
        scores = self.batch.scores(queries)  # of class 1, against class 0
        return (scores > 0).astype(int), np.stack([np.zeros_like(scores), scores], axis=2)
