"""The numbers of an analysis. Each is a property, worked out from the held-out answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from dcx._engine.checks import Array, Seed
from dcx.selection import _features, _metrics
from dcx.selection._cautions import Caution
from dcx.selection._design import Study
from dcx.selection._learners import RuleLearner
from dcx.selection._permutation import PermutationTest
from dcx.selection._resampling import HeldOut, cross_validate
from dcx.selection._transforms import Transform


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Findings:
    """What `analyse` worked out, in no words. Its public face is `Analysis`.

    The fields hold the samples in the study's order, and `study.as_given` restores the user's.
    """

    study: Study
    transform: Transform
    cautions: tuple[Caution, ...]
    classifier: Pipeline
    learner: RuleLearner
    held_out: HeldOut
    halves: Array  # (halvings, samples), of 0 and 1
    test: PermutationTest
    random_state: Seed

    @property
    def p_value(self) -> float:
        """From the permutation test; NaN if there was none."""
        return self.test.p_value

    @property
    def statistic(self) -> float:
        """The test's AUC, taken within pairs and batches."""
        return self.test.statistic

    @property
    def null(self) -> Array:
        """The test's AUC on each shuffle that was run."""
        return self.test.null

    @property
    def error(self) -> float:
        """The balanced error: the mean of the classes' held-out errors."""
        return _metrics.balanced_error(self.study.y, self.held_out.predicted)

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the true balanced error of `classifier`, calibrated by simulation."""
        return _metrics.balanced_interval(self.error, self.study.groups_per_class)

    @property
    def auc(self) -> float:
        """The area under the ROC curve, of each class against the rest, averaged."""
        return _metrics.auc(self.study.y, _metrics.score_margins(self.held_out.scores))

    @property
    def confusion(self) -> pd.DataFrame:
        """How many of each class (rows) were given each label (columns), in the mean repeat."""
        return pd.DataFrame(
            _metrics.confusion(self.study.y, self.held_out.predicted),
            index=pd.Index(self.study.labels, name="class"),
            columns=pd.Index(self.study.labels, name="predicted"),
        )

    @property
    def class_errors(self) -> pd.Series:
        """Each class's held-out error."""
        counts = self.confusion
        return (1 - np.diag(counts) / counts.sum(axis=1)).rename("error")

    @property
    def predictions(self) -> pd.DataFrame:
        """Each sample's ``label``, commonest held-out answer, and share of ``wrong`` answers.

        Its mean score for each class follows, which is positive if that class comes first. With
        ``ShrunkenLDA`` that is its log odds against the best of the others.
        """
        study = self.study
        predicted = self.held_out.predicted
        margins = _metrics.score_margins(self.held_out.scores)
        columns = {
            "label": study.labels[study.y],
            "predicted": study.labels[_metrics.commonest_answers(predicted, margins)],
            "wrong": (predicted != study.y).mean(axis=0),
        }
        for name, mean_margins in zip(study.classes, margins.mean(axis=0).T, strict=True):
            columns[f"score for {name}"] = mean_margins
        return study.as_given(columns)

    @property
    def folds(self) -> pd.DataFrame:
        """The fold that held out each sample (rows) in each repeat (columns)."""
        return self.study.as_given(self.held_out.folds.T)

    @cached_property
    def features(self) -> pd.DataFrame:
        """The features that vary, in the default rule's order of merit, whatever the rule.

        ``effect`` is the gap from the class that it is ``highest in`` to the lowest, in pooled
        deviations. ``chosen`` is the share of folds that rank it in their top ten. ``fdr`` is
        Benjamini and Hochberg's false discovery rate, for an F test within pairs and batches.
        """
        return _features.feature_table(self.learner, self.study, self.held_out.folds)

    @cached_property
    def stability(self) -> float:
        """The share of their top ten features on which two disjoint halves of the samples agree.

        It is NaN if a class is too small to give each half two samples, and so a spread.
        """
        return _features.stability(self.learner, self.study, self.halves)

    @cached_property
    def learning_curve(self) -> pd.Series:
        """The balanced error after training on two, three and four of the five folds, by size.

        It is NaN at a size that the rule refuses.
        """
        n = len(self.study.y)
        n_folds = self.held_out.folds.max() + 1
        curve = {}
        for unused in (2, 1, 0):
            used = n_folds - 1 - unused
            if used >= 1:
                curve[n * used / n_folds] = self._error_without(unused) if unused else self.error
        return pd.Series(curve, name="balanced error").rename_axis("training samples")

    def _error_without(self, unused_folds: int) -> float:
        y = self.study.y
        learner = self.learner
        try:
            fewer = cross_validate(
                learner, y, self.held_out.folds, unused_folds=unused_folds, workers=learner.workers
            )
        except ValueError:  # such as nine neighbours among eight samples
            return np.nan
        return _metrics.balanced_error(y, fewer.predicted)
