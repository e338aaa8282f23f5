"""The fold runner: what it keeps, and what it does where a fold lacks a class."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from dcx.rules import ShrunkenLDA
from dcx.selection._learners import RuleLearner
from dcx.selection._preparation import Recipe
from dcx.selection._resampling import cross_validate
from dcx.selection._transforms import AsGiven

Y = np.arange(23) % 3
FOLDS = np.array([np.arange(23) % 5, np.arange(23) // 5])
RULES = [ShrunkenLDA(), LogisticRegression()]


def table(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(23, 60)) + Y[:, None]
    return np.where(rng.random(X.shape) < 0.1, np.nan, X)


def learner(rule):
    return RuleLearner(
        rule=rule,
        recipe=Recipe(AsGiven(), sides=np.zeros(60, dtype=int)),
        X=table(0),
        groups=np.arange(23),
        batches=np.zeros(23, dtype=int),
        features=pd.RangeIndex(60),
        labels=np.arange(3),
        n_jobs=1,
    )


@pytest.mark.parametrize("rule", RULES, ids=repr)
def test_it_keeps_raw_scores_and_each_folds_steps_which_can_answer_for_new_samples(rule):
    X = table(0)
    new = table(1)
    held_out = cross_validate(learner(rule), Y, FOLDS, keep_fitted=True)
    seen = []
    for splits, fitted in held_out.fitted:
        _, new_scores = fitted.answer(new, np.tile(np.arange(23), (len(splits.run), 1)))
        for place, (run, fold) in enumerate(zip(splits.run, splits.fold, strict=True)):
            train = FOLDS[run] != fold
            plain = make_pipeline(SimpleImputer(), clone(rule)).fit(X[train], Y[train])
            assert np.allclose(fitted.prepared.fills, plain[0].statistics_)
            assert np.allclose(held_out.scores[run, ~train], plain.decision_function(X[~train]))
            assert np.allclose(new_scores[place], plain.decision_function(new))
            seen.append((run, fold))
    assert sorted(seen) == list(np.ndindex(2, 5))


@pytest.mark.parametrize("rule", RULES, ids=repr)
def test_a_class_that_a_fold_lacks_comes_last(rule):
    folds = np.where(Y == 1, 0, 1 + np.arange(23) % 2)
    held_out = cross_validate(learner(rule), Y, folds[None])
    assert (held_out.scores[0, Y == 1].argmin(axis=1) == 1).all()
    assert set(held_out.predicted[0, Y == 1]) <= {0, 2}


def test_a_fold_that_trains_on_one_class_names_it():
    folds = (Y == 2).astype(int)
    held_out = cross_validate(learner(LogisticRegression()), Y, folds[None])
    assert (held_out.predicted[0, Y != 2] == 2).all()
