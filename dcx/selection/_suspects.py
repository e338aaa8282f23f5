"""Samples that look failed, or out of place in their class."""

from typing import Literal

import numpy as np
from scipy import stats

from dcx._engine.checks import Array
from dcx.selection._design import Study
from dcx.selection._gaps import filled, known_means
from dcx.selection._table import some_columns

Fault = Literal["distant", "shallow", "gappy", "contrary"]

FEWEST_COLUMNS = 5
DISTANT = 2  # times as far from its class as the typical sample is...
DEVIATIONS = 4  # ...and this far beyond the scatter of those distances
SHALLOW = 0.1  # of the median depth
RARE = 0.05  # a share of the samples
GAPPY = 0.5  # of the typical sample's number of known values


def find_suspects(study: Study, values: Array, reads: Array | None) -> dict[Fault, Array]:
    """Mark the samples that have each fault. `values` are the prepared ones, with their gaps."""
    n_known = (~np.isnan(study.X)).sum(axis=1)
    faults: dict[Fault, Array] = {}
    if reads is not None:
        faults["shallow"] = reads < SHALLOW * _typical(reads, study.y)
    if study.X.shape[1] >= FEWEST_COLUMNS:
        faults["gappy"] = n_known < GAPPY * _typical(n_known, study.y)
    faults["distant"] = _distant(values, study)
    return {fault: marks for fault, marks in faults.items() if marks.any()}


def contrary(own_margins: Array) -> Array:
    """Mark a sample that is always put well into another class, when hardly any other is missed.

    `own_margins` (repeats, samples) is each held-out sample's lead for its own class. Where many
    are missed, they are merely the hard ones, and to single them out would flatter the rest.
    """
    means = own_margins.mean(axis=0)
    scatter = stats.median_abs_deviation(means, scale="normal")
    marks = (own_margins < 0).all(axis=0) & (means < np.median(means) - DEVIATIONS * scatter)
    marks &= means < -np.median(means) / 2
    others_error = (own_margins[:, ~marks] < 0).mean() if not marks.all() else 1
    return marks & (marks.sum() <= max(len(marks) * RARE, 1)) & (others_error <= RARE)


def _typical(values: Array, y: Array) -> Array:
    """For each sample, the median of its class."""
    return np.array([np.median(values[y == c]) for c in range(y.max() + 1)])[y]


def _distant(values: Array, study: Study) -> Array:
    some = some_columns(values)
    residuals = filled(some, known_means(some))
    for sets in (study.batches, study.y):
        for own in np.flatnonzero(np.bincount(sets) >= 3):  # of two, either could be the odd one
            residuals[sets == own] -= np.median(residuals[sets == own], axis=0)
    judged = np.bincount(study.y)[study.y] >= 3
    distant = np.zeros(len(values), dtype=bool)
    sizes = np.abs(residuals[judged])
    sizes = sizes[:, sizes.any(axis=0)]
    if sizes.shape[1] < FEWEST_COLUMNS:
        return distant

    distances = np.log(np.maximum((sizes / sizes.mean(axis=0)).mean(axis=1), 1e-9))
    y = np.unique(study.y[judged], return_inverse=True)[1]
    excess = distances - np.maximum(_typical(distances, y), np.median(distances))
    scatter = stats.median_abs_deviation(distances - _typical(distances, y), scale="normal")
    scatter = max(scatter, sizes.shape[1] ** -0.5)  # what independent features would give
    distant[judged] = excess > max(np.log(DISTANT), DEVIATIONS * scatter)
    return distant
