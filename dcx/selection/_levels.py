"""Classes that differ in a way that depth or loading would explain as well as biology."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

from dcx._engine.checks import Array
from dcx.selection._batches import contrasts_within
from dcx.selection._design import Study
from dcx.selection._gaps import centred
from dcx.selection._kinds import FEW_READS, WHOLE_GENOME, are_surely_relative
from dcx.selection._shares import smallest_positive
from dcx.selection._table import is_whole, some_columns
from dcx.selection._transforms import AsGiven, Logarithm, Proportions, Transform

FEWEST_FEATURES = 8
CLEAR = 0.01  # a p-value
ALIKE = 0.4  # the most that the features' changes may scatter, against the change that they share
MUCH = 0.3  # the share of the variance in the limit of detection that the class must explain


@dataclass(frozen=True)
class UnexplainedLevel:
    """Only the user knows whether it is real, and so which transform is right."""

    sign: Literal["level", "limit"]  # all values differ by one factor; or the smallest ones do
    highest: str  # a class
    factor: float
    kept: bool = False  # among a few intensities it is likely to be real, and the verdict stands


def unexplained_level(study: Study, chosen: Transform) -> UnexplainedLevel | None:
    """Find whether the verdict would hang on a transform that could only be guessed."""
    X = some_columns(study.X)
    if X.shape[1] < FEWEST_FEATURES or (X < 0).any():
        return None
    if isinstance(chosen, AsGiven):
        could_be_reads = is_whole(X).all() and np.nanmax(X) > FEW_READS
        return _common_change(X, study) if could_be_reads else None
    if isinstance(chosen, Logarithm) or not are_surely_relative(study.X):
        found = _common_change(X, study)
        if found:
            is_panel = study.X.shape[1] < WHOLE_GENOME and not is_whole(X).all()
            return replace(found, kept=is_panel and isinstance(chosen, Logarithm))
    if isinstance(chosen, Proportions | Logarithm) and not chosen.gives_reads:
        return _unequal_limits(study)
    return None


def _common_change(X: Array, study: Study) -> UnexplainedLevel | None:
    """Whether the features all differ between two of the classes by much the same factor."""
    table = pd.DataFrame(X[:, (X > 0).mean(axis=0) > 0.9])
    if table.shape[1] < FEWEST_FEATURES:
        return None
    logarithms = np.log(table[table > 0])
    ratios = logarithms - logarithms.mean()
    levels = ratios.median(axis=1).fillna(0)
    if not _by_class(levels.to_numpy(), study)[0] <= CLEAR:
        return None

    by_class = levels.groupby(study.y).mean()
    ends = [by_class.idxmax(), by_class.idxmin()]
    own = ratios.sub(levels, axis=0).groupby(study.y)
    departures = (own.mean().loc[ends[0]] - own.mean().loc[ends[1]]).dropna()
    noise = (own.sem().loc[ends] ** 2).sum().median()
    change = by_class.max() - by_class.min()
    if stats.median_abs_deviation(departures, scale="normal") ** 2 - noise > (ALIKE * change) ** 2:
        return None
    if abs(np.mean(np.sign(change + departures))) < 0.6:  # a part of the features moved the median
        return None
    return UnexplainedLevel("level", study.classes[ends[0]], float(np.exp(change)))


def _unequal_limits(study: Study) -> UnexplainedLevel | None:
    """Whether a zero hides more in one class, as it does if that was read less deeply."""
    limits = np.log(smallest_positive(study.X))
    if (study.X == 0).mean() < 0.01 or not np.isfinite(limits).all():
        return None
    p_value, explained = _by_class(limits, study)
    if not (p_value <= CLEAR and explained >= MUCH):
        return None
    by_class = pd.Series(limits).groupby(study.y).mean()
    factor = np.exp(by_class.max() - by_class.min())
    return UnexplainedLevel("limit", study.classes[by_class.idxmax()], float(factor))


def _by_class(values: Array, study: Study) -> tuple[float, float]:
    """The F test of the class within batches, and the share of the variance that it explains."""
    contrasts = contrasts_within(study.y, study.batches)
    values = centred(values[:, None], study.batches).ravel()
    between_freedom = contrasts.shape[1]
    within_freedom = len(values) - study.batches.max() - 1 - between_freedom
    if not between_freedom or within_freedom < 1 or values @ values < 1e-18:
        return 1.0, 0.0
    explained = min(((values @ contrasts) ** 2).sum() / (values @ values), 1.0)
    return stats.beta.sf(explained, between_freedom / 2, within_freedom / 2), explained
