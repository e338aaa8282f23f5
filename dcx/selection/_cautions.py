"""What is wrong or doubtful in a study, as data. Their words are in `_report/warnings.py`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, kruskal

from dcx._engine.checks import Array
from dcx._engine.inputs import recodings
from dcx._engine.words import Option
from dcx.selection._copies import copies
from dcx.selection._design import LEVEL, Study
from dcx.selection._transforms import USUAL_BACKGROUND, ThinnedCounts, Transform

SUSPICIOUS = 0.01  # a p-value
SHALLOW = 0.1  # of the median depth
MANY_FEATURES = 20  # fewer than this say little about what kind of values they are
MANY_READS = 50  # whole numbers that never pass this may be scores or codes
BRIGHT = 1000  # whole numbers that pass this and fall below 0 are intensities less a background
SKEW_COLUMNS = 500  # evenly spaced ones tell the typical skew as well as all would
CLEAR_SKEW = 0.5  # that logarithms must take away
LEAST_LABELLINGS = 2 / LEVEL  # for a test; a labelling and its mirror image score much alike


@dataclass(frozen=True)
class Copies:
    """Samples that repeat each other, and are not in one group."""

    pairs: list[tuple[Any, Any]]


@dataclass(frozen=True)
class RecodedLabel:
    """Features that have a single value in each class."""

    features: list[Any]


@dataclass(frozen=True)
class RawCounts:
    """Untransformed whole numbers, which may be reads or intensities."""


@dataclass(frozen=True)
class RawIntensities:
    """Untransformed values that need logarithms, and a `background` if some have none."""

    background: Option | None


@dataclass(frozen=True)
class RoundedCounts:
    """Values that were to be thinned as reads, and were not whole numbers."""


@dataclass(frozen=True)
class DepthPredictsClass:
    medians: dict[str, float]  # of a sample's total count, by class
    thinned: bool


@dataclass(frozen=True)
class ShallowSamples:
    """A few samples that set the depth to which all were thinned."""

    ids: list[Any]
    depth: float
    median_depth: float
    depth_without_them: float


@dataclass(frozen=True)
class GapsPredictClass:
    medians: dict[str, float]  # of a sample's number of gaps, by class


@dataclass(frozen=True)
class BatchPredictsClass:
    error: float  # the balanced error of guessing from the batch alone


@dataclass(frozen=True)
class BatchIsClass:
    """Too few batches hold more than one class for there to be a test."""


@dataclass(frozen=True)
class TooFewToTest:
    labellings: int
    has_groups: bool


Caution = (
    Copies
    | RecodedLabel
    | RawCounts
    | RawIntensities
    | RoundedCounts
    | DepthPredictsClass
    | ShallowSamples
    | GapsPredictClass
    | BatchPredictsClass
    | BatchIsClass
    | TooFewToTest
)


def find_cautions(study: Study, transform: Transform) -> tuple[Caution, ...]:
    """Every reason to doubt an analysis of the study, in the order in which they are told."""
    return (
        *find_leaks(study),
        *_on_values(study, transform),
        *_on_gaps(study),
        *_on_batches(study),
        *_on_testing(study),
    )


def find_leaks(study: Study) -> Iterator[Caution]:
    """Faults that let a rule look good without having learned anything."""
    pairs = copies(study.X, study.ranks)
    pairs = pairs[study.groups[pairs[:, 0]] != study.groups[pairs[:, 1]]]
    if len(pairs):
        users_ids = study.ids[study.user_rows.argsort()]
        users_pairs = sorted(np.sort(study.user_rows[pairs]).tolist())
        yield Copies([(users_ids[a], users_ids[b]) for a, b in users_pairs])

    recoded = recodings(study.X, study.label_texts)
    if recoded.any():
        yield RecodedLabel(study.features[recoded].tolist())


def can_be_tested(study: Study) -> bool:
    """Whether the labels can be arranged in enough ways for a test to succeed."""
    return study.n_labellings >= LEAST_LABELLINGS


def _on_values(study: Study, transform: Transform) -> Iterator[Caution]:
    X = study.X
    lowest = np.nanmin(X)
    highest = np.nanmax(X)
    whole = bool((np.nan_to_num(X) % 1 == 0).all())
    like_counts = whole and lowest >= 0 and highest > MANY_READS and X.shape[1] >= MANY_FEATURES
    like_intensities_less_background = whole and lowest < 0 and highest > BRIGHT
    thinned = isinstance(transform, ThinnedCounts)

    if transform.name is None:
        if like_counts:
            yield RawCounts()
        elif like_intensities_less_background or _skewed(X):
            yield RawIntensities(background=USUAL_BACKGROUND if lowest <= 0 else None)
    if thinned and not whole:
        yield RoundedCounts()
    if like_counts or thinned:
        yield from _on_depth(study, thinned=thinned)


def _on_depth(study: Study, *, thinned: bool) -> Iterator[Caution]:
    totals = np.nansum(study.X, axis=1)
    if _predicts_class(totals, study):
        yield DepthPredictsClass(_medians_by_class(totals, study), thinned=thinned)

    shallow = totals < SHALLOW * np.median(totals)
    if thinned and shallow.any():
        yield ShallowSamples(
            ids=study.ids[shallow].tolist(),
            depth=totals.min(),
            median_depth=np.median(totals),
            depth_without_them=totals[~shallow].min(),
        )


def _on_gaps(study: Study) -> Iterator[Caution]:
    gaps = np.isnan(study.X).sum(axis=1)
    if _predicts_class(gaps, study):
        yield GapsPredictClass(_medians_by_class(gaps, study))


def _on_batches(study: Study) -> Iterator[Caution]:
    if not study.has_batches:
        return
    counts = pd.crosstab(study.batches, study.y)
    if chi2_contingency(counts, correction=False).pvalue < LEVEL:
        shares = counts / counts.sum()  # of each class (columns) that is in each batch (rows)
        balanced_accuracy = shares.max(axis=1).sum() / len(study.classes)
        yield BatchPredictsClass(error=1 - balanced_accuracy)


def _on_testing(study: Study) -> Iterator[Caution]:
    if can_be_tested(study):
        return
    in_one_batch = replace(study, batches=np.zeros_like(study.batches))
    if can_be_tested(in_one_batch):
        yield BatchIsClass()
    else:
        yield TooFewToTest(labellings=study.n_labellings, has_groups=study.has_groups)


def _skewed(X: Array) -> bool:
    """Whether logarithms would make the typical feature much more nearly symmetric."""
    if np.nanmin(X) < 0 or X.shape[1] < MANY_FEATURES:
        return False
    some = pd.DataFrame(X[:, :: 1 + X.shape[1] // SKEW_COLUMNS])
    skew = some.skew().median()
    skew_of_logarithms = np.log(some[some > 0]).skew().median()
    return skew - abs(skew_of_logarithms) > CLEAR_SKEW


def _predicts_class(values: Array, study: Study) -> bool:
    """Whether a number for each sample clearly differs between the classes."""
    if not np.ptp(values):
        return False
    by_class = [values[study.y == c] for c in range(len(study.classes))]
    return kruskal(*by_class).pvalue <= SUSPICIOUS


def _medians_by_class(values: Array, study: Study) -> dict[str, float]:
    return {name: np.median(values[study.y == c]) for c, name in enumerate(study.classes)}
