"""Among three classes or more, which pairs differ."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from dcx.rules import ShrunkenLDA
from dcx.selection._cautions import can_be_tested
from dcx.selection._design import LEVEL, Study
from dcx.selection._learners import RuleLearner
from dcx.selection._permutation import permutation_test
from dcx.selection._preparation import Recipe, transformed

SHUFFLES = 199  # of each pair: enough to decide, and there can be many pairs


def pairs_table(
    study: Study, recipe: Recipe, *, tested: bool, seed: int, n_jobs: int | None
) -> pd.DataFrame:
    """A row for each pair, tested on its own samples. Unless `tested`, p-values are NaN."""
    pairs = list(combinations(range(len(study.classes)), 2))
    rng = np.random.default_rng(seed)
    p_values = np.full(len(pairs), np.nan)
    for place, pair in enumerate(pairs if tested else []):
        two = study.only(np.isin(study.y, pair))
        if can_be_tested(two):
            values = transformed(two, recipe.transform)
            learner = RuleLearner.for_study(ShrunkenLDA(), two, recipe, values.by_row, n_jobs)
            test = permutation_test(learner, two, values.scaled, SHUFFLES, rng)
            p_values[place] = test.p_value

    # Once three classes are known to differ, at most one pair can be alike: no correction is due.
    known = ~np.isnan(p_values)
    if len(pairs) > 3 and known.any():
        p_values[known] = false_discovery_control(p_values[known])
    names = [(study.classes[first], study.classes[second]) for first, second in pairs]
    return pd.DataFrame(
        {"p_value": p_values, "differ": p_values <= LEVEL},
        index=pd.MultiIndex.from_tuples(names, names=["class", "other class"]),
    )
