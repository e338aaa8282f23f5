"""Which features differ between the classes, and how far a list of them can be trusted."""

from functools import partial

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
    X = filled(learner.X, known_means(learner.X))
    y = study.y
    n, n_features = X.shape
    order = ranking(learner, y, np.ones(n, dtype=bool), n_features)

    means = np.array([X[y == c].mean(axis=0) for c in range(len(study.classes))])
    spread = np.sqrt(((X - means[y]) ** 2).sum(axis=0) / (n - len(means)))
    with np.errstate(divide="ignore", invalid="ignore"):  # a perfect marker has no spread
        effect = np.ptp(means, axis=0) / spread
        p_values = _p_values(X[:, order], study)

    training_sets = [repeat != fold for repeat in folds for fold in np.unique(repeat)]
    tops = _top_of_each(learner, y, training_sets)
    times_chosen = np.bincount(np.concatenate(tops), minlength=n_features)

    columns = {
        "highest in": np.array(study.classes)[means.argmax(axis=0)],
        "effect": effect,
        "chosen": times_chosen / len(tops),
    }
    table = pd.DataFrame(columns, index=study.features).iloc[order].rename_axis("feature")
    return table.assign(fdr=np.nan if p_values is None else stats.false_discovery_control(p_values))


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


def _p_values(X: Array, study: Study) -> Array | None:
    """The F test of class within blocks, once replicates are averaged. For pairs, the paired t.

    Return None if the design leaves nothing to test with.
    """
    cells = pd.DataFrame(X).groupby([study.blocks, study.groups, study.y]).mean()
    blocks = cells.index.get_level_values(0).to_numpy()
    y = cells.index.get_level_values(2).to_numpy()
    values = centred(cells.to_numpy(), blocks)
    design = centred(np.eye(y.max() + 1)[y], blocks)

    coefficients, _, class_freedom, _ = np.linalg.lstsq(design, values, rcond=1e-9)
    residual_freedom = len(values) - (blocks.max() + 1) - class_freedom
    if class_freedom == 0 or residual_freedom < 1:
        return None
    explained = design @ coefficients
    between = (explained**2).sum(axis=0) / class_freedom
    within = ((values - explained) ** 2).sum(axis=0) / residual_freedom
    p_values = stats.f.sf(between / within, class_freedom, residual_freedom)

    varies = np.abs(values).max(axis=0) > 1e-12 * np.abs(X).max(axis=0)  # not by rounding alone
    return np.where(varies, p_values, 1)
