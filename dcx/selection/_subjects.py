"""Finding the rows that belong to one subject, so that they are held out together."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from dcx._engine.checks import Array
from dcx.selection._copies import copies
from dcx.selection._design import Study
from dcx.selection._likeness import (
    FEWEST_COLUMNS,
    are_alike,
    correlations,
    look_alikes,
    partial_correlations,
)
from dcx.selection._table import varies

Evidence = Literal["copies", "ids", "stems", "values"]

TOKEN = re.compile(r"[^\W\d_]*\d+|[^\W\d_]+")  # P01_V1 has two, and so has P01a
MOST_TOKENS = 6
MANY_SETS = 5  # fewer, under names without a number, are kinds of subject: "male", "liver"


@dataclass(frozen=True)
class Subjects:
    """Samples that belong together, though the user did not say so."""

    evidence: tuple[Evidence, ...]
    sets: list[list[Any]]  # of ids, in the user's order
    lone_class: str | None  # one that would have a single subject; then no groups were made


def with_subjects(study: Study, values: Array) -> tuple[Study, Subjects | None]:
    """The study with its related rows in groups. `values` are its prepared ones, with their gaps.

    Groups that the user gave are joined only where they hold copies of one sample.
    """
    together = study.groups[:, None] == study.groups
    evidence: list[Evidence] = []
    for kind, linked in _links(study, values):
        if (linked & ~together).any():
            evidence.append(kind)
            groups = connected_components(together | linked, directed=False)[1]
            together = groups[:, None] == groups
    if not evidence:
        return study, None

    grouped = study.with_groups(groups)
    sizes = grouped.groups_per_class
    lone_class = grouped.classes[sizes.argmin()] if sizes.min() < 2 else None
    subjects = Subjects(tuple(evidence), _new_sets(study, groups), lone_class)
    return (grouped if lone_class is None else study), subjects


def _links(study: Study, values: Array) -> Iterator[tuple[Evidence, Array]]:
    """Each kind of evidence, the surest first, with the pairs (samples, samples) that it links."""
    n = len(study.y)
    if not study.has_groups:
        ids = pd.factorize(study.ids.to_numpy(), use_na_sentinel=False)[0]
        if _could_be_subjects(ids, study):
            yield "ids", ids[:, None] == ids

        informative = values[:, varies(values)]
        correlation = correlations(informative, study.y, study.batches)
        likeness = partial_correlations(correlation, study.y, study.batches)
        stems = _alike_stems(study, likeness)
        if stems is not None:
            yield "stems", stems[:, None] == stems

    copied = np.zeros((n, n), dtype=bool)
    copied[tuple(copies(study.X, study.ranks).T)] = True
    yield "copies", copied

    if not study.has_groups and informative.shape[1] >= FEWEST_COLUMNS:
        cells = study.batches * len(study.classes) + study.y
        # Partial correlations show pairs best, and plain ones larger sets.
        yield "values", look_alikes(likeness, cells) | look_alikes(correlation, cells)


def _could_be_subjects(sets: Array, study: Study) -> bool:
    """Whether some samples share a set, and the sets are more than the classes over again."""
    n_sets = sets.max() + 1
    return len(study.classes) < n_sets < len(sets)


def _alike_stems(study: Study, likeness: Array) -> Array | None:
    """The sets of ids that agree in part, such as P01_V1 and P01_V2, if their rows are alike.

    Of several readings the one with the likest rows wins, since the visit may be shared too.
    """
    if not isinstance(study.index.dtype, pd.StringDtype) and study.index.dtype != object:
        return None
    best, best_likeness = None, 0.0
    for sets in _readings(study.ids):
        if _could_be_subjects(sets, study) and np.bincount(sets).max() <= len(sets) / 4:
            pairs = np.triu(sets[:, None] == sets, 1)
            strength = likeness[pairs].sum() / np.sqrt(pairs.sum())
            if strength > best_likeness and are_alike(likeness, sets, study.y):
                best, best_likeness = sets, strength
    return best


def _readings(ids: pd.Index) -> Iterator[Array]:
    """The ids in sets, by each run of their tokens, counted from the start or from the end."""
    tokens = [TOKEN.findall(str(name).casefold()) for name in ids]
    longest = min(max(map(len, tokens)), MOST_TOKENS)
    runs = [slice(start, stop) for stop in range(1, longest + 1) for start in range(stop)]
    runs += [slice(None, -1), slice(-1, None), slice(1, None)]
    seen = set()
    for run in runs:
        stems = [" ".join(own[run] or own) for own in tokens]
        sets, names = pd.factorize(np.array(stems))
        shared = names[np.bincount(sets) > 1]
        are_subjects = len(shared) >= MANY_SETS or all(re.search(r"\d", name) for name in shared)
        if are_subjects and sets.tobytes() not in seen:
            seen.add(sets.tobytes())
            yield sets


def _new_sets(study: Study, groups: Array) -> list[list[Any]]:
    """The ids in each of these groups that the study did not have."""
    table = study.as_given({"id": study.ids.tolist(), "old": study.groups, "new": groups})
    parts = (part for _, part in table.reset_index(drop=True).groupby("new", sort=False))
    return [part["id"].tolist() for part in parts if part["old"].nunique() > 1]
