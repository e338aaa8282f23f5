"""Which features differ between the classes, and how far a list of them can be trusted."""

from functools import partial
from math import ceil

import numpy as np
import pandas as pd
from scipy import stats

from dcx._engine.checks import Array
from dcx.rules._shrunken.labellings import ranked_columns
from dcx.rules._shrunken.table import standardised
from dcx.selection._design import Study
from dcx.selection._gaps import filled, known_means
from dcx.selection._learners import RuleLearner
from dcx.selection._preparation import FoldPreparation, centred

TOP = 10
BLOCK_CELLS = 2**20  # the features are described in blocks, each of which is copied several times


def ranking(learner: RuleLearner, y: Array, in_train: Array, most: int) -> Array:
    """The best columns that vary in the marked rows, as ShrunkenLDA orders them."""
    rows = np.flatnonzero(in_train)
    present_classes = np.unique(y[rows], return_inverse=True)[1]
    (X,) = FoldPreparation(learner.X, rows[None]).apply(learner.X, rows[None])
    return ranked_columns(standardised(X), present_classes, most)


def _top_of_each(learner: RuleLearner, y: Array, training_sets: list[Array]) -> list[Array]:
    work = partial(ranking, learner, y, most=TOP)
    return list(learner.threads.map(work, training_sets, "rankings"))


def feature_table(learner: RuleLearner, study: Study, folds: Array) -> pd.DataFrame:
    """A row for each feature that varies, best first. `folds` is (repeats, samples)."""
    n, n_features = learner.X.shape
    order = ranking(learner, study.y, np.ones(n, dtype=bool), n_features)
    blocks = np.array_split(order, ceil(n * len(order) / BLOCK_CELLS))
    work = partial(_described, learner.X, study)
    table = pd.concat(learner.threads.map(work, blocks, "features", sizes=list(map(len, blocks))))

    training_sets = [repeat != fold for repeat in folds for fold in np.unique(repeat)]
    tops = _top_of_each(learner, study.y, training_sets)
    times_chosen = np.bincount(np.concatenate(tops), minlength=n_features)

    p_values = table.pop("p")
    return table.assign(
        chosen=times_chosen[order] / len(tops),
        fdr=np.nan if p_values.isna().all() else stats.false_discovery_control(p_values),
    )


def _described(X: Array, study: Study, columns: Array) -> pd.DataFrame:
    """For some of X's columns, where each is highest, by how much, and its p-value."""
    X = X[:, columns]
    X = filled(X, known_means(X))
    y = study.y
    means = np.array([X[y == c].mean(axis=0) for c in range(len(study.classes))])
    spread = np.sqrt(((X - means[y]) ** 2).sum(axis=0) / (len(y) - len(means)))
    with np.errstate(divide="ignore", invalid="ignore"):  # a perfect marker has no spread
        facts = {
            "highest in": np.array(study.classes)[means.argmax(axis=0)],
            "effect": np.ptp(means, axis=0) / spread,
            "p": _p_values(X, study),
        }
    return pd.DataFrame(facts, index=study.features[columns]).rename_axis("feature")


def stability(learner: RuleLearner, study: Study, halves: Array) -> float:
    """The mean share of their top features on which two halves agree, over the rows of `halves`."""
    if study.groups_per_class.min() < 4:  # each half needs two of a class to have a spread
        return np.nan
    firsts = _top_of_each(learner, study.y, list(halves == 0))
    seconds = _top_of_each(learner, study.y, list(halves == 1))
    shares = [
        len(np.intersect1d(first, second)) / max(len(first), 1)
        for first, second in zip(firsts, seconds, strict=True)
    ]
    return float(np.mean(shares))


def _p_values(X: Array, study: Study) -> Array:
    """The F test of class within blocks, once replicates are averaged. For pairs, the paired t.

    They are NaN if the design leaves nothing to test with.
    """
    cells = pd.DataFrame(X).groupby([study.blocks, study.groups, study.y]).mean()
    blocks = cells.index.get_level_values(0).to_numpy()
    y = cells.index.get_level_values(2).to_numpy()
    values = centred(cells.to_numpy(), blocks)
    design = centred(np.eye(y.max() + 1)[y], blocks)

    coefficients, _, class_freedom, _ = np.linalg.lstsq(design, values, rcond=1e-9)
    residual_freedom = len(values) - (blocks.max() + 1) - class_freedom
    if class_freedom == 0 or residual_freedom < 1:
        return np.full(X.shape[1], np.nan)
    explained = design @ coefficients
    between = (explained**2).sum(axis=0) / class_freedom
    within = ((values - explained) ** 2).sum(axis=0) / residual_freedom
    p_values = stats.f.sf(between / within, class_freedom, residual_freedom)

    varies = np.abs(values).max(axis=0) > 1e-12 * np.abs(X).max(axis=0)  # not by rounding alone
    return np.where(varies, p_values, 1)
