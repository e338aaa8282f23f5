"""Telling when two spellings are one name."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

# A run of letters, or a number without its leading zeros.
TOKEN = re.compile(r"[1-9]\d*|0(?!\d)|[^\W\d_]+")


def key(text: Any) -> str:
    """What remains of a name without letter case, stray spaces and Unicode's variant forms."""
    words = normalize("NFKC", str(text)).split()
    return " ".join(words).casefold()


def among(names: np.ndarray, keys: set[str]) -> np.ndarray:
    """Whether each name has one of these keys."""
    if not keys:  # the usual case, and there can be tens of thousands of names
        return np.zeros(len(names), dtype=bool)
    return np.array([key(name) in keys for name in names], dtype=bool)


def match(ids: set[str], cells: set[str]) -> dict[str, str]:
    """The id that each cell means. An id that R or a spreadsheet rewrote must fit one to one."""
    surely_features = len(ids) > 2 * len(cells) + 100
    if surely_features:  # respelling them all is slow
        return {name: name for name in ids & cells if name}
    id_by_key = _unambiguous(ids, key)
    id_of = {}
    for cell in cells - {""}:
        name = id_by_key.get(key(cell), cell)
        if name in ids:
            id_of[cell] = name
    for respell in (_as_number, _as_r_name):
        id_by_spelling = _unambiguous(ids, respell)
        for spelling, cell in _unambiguous(cells, respell).items():
            if spelling in id_by_spelling:
                id_of[cell] = id_by_spelling[spelling]
    return id_of


def _unambiguous(names: set[str], respell: Callable[[str], str]) -> dict[str, str]:
    """Each name by its new spelling, unless another name shares that."""
    spelling_of = {name: respell(name) for name in names if name}
    counts = Counter(spelling_of.values())
    return {spelling: name for name, spelling in spelling_of.items() if counts[spelling] == 1}


def _as_number(name: str) -> str:
    """A number without the zeros that a spreadsheet adds or drops."""
    return re.sub(r"^0*(\d+)(?:[.,](\d*?)0*)?$", r"\1.\2", key(name))


def _as_r_name(name: str) -> str:
    """What R's make.names leaves alone."""
    # featureCounts calls a sample by its file's path.
    stem = re.sub(r"^(?:.*[/\\])?(.*)\.[bs]am$", r"\1", key(name))
    dotted = re.sub(r"[\W_]", ".", stem)
    # R puts an X before a name that starts with a digit or a mark.
    return re.sub(r"^x?0*(?=\d)|^x(?=\.)", "", dotted)


def out_of_order(ids: Sequence[str], others: Sequence[str]) -> tuple[str, str] | None:
    """If two lists of one length hold much the same ids in two orders, a pair that shows it."""
    pairs = _mutual_best_matches(_similarities(ids, others))
    if 2 * len(pairs) < len(ids):
        return None
    for i, j in pairs:
        if i != j:
            return ids[i], others[j]
    return None


def _similarities(ids: Sequence[str], others: Sequence[str]) -> np.ndarray:
    """The tokens that two names share, and one more if either holds the other: (ids, others)."""
    other_keys = [key(other) for other in others]
    other_tokens = [set(TOKEN.findall(other)) for other in other_keys]
    similarities = []
    for name in map(key, ids):
        tokens = set(TOKEN.findall(name))
        shared = [len(tokens & theirs) for theirs in other_tokens]
        contained = [name in other or other in name for other in other_keys]
        similarities.append(np.add(shared, contained))
    return np.array(similarities)


def _mutual_best_matches(similarities: np.ndarray) -> np.ndarray:
    """The (row, column) of each entry that is the only greatest in both its row and its column."""
    best_in_row = similarities == similarities.max(axis=1, keepdims=True)
    best_in_column = similarities == similarities.max(axis=0, keepdims=True)
    untied_row = best_in_row.sum(axis=1, keepdims=True) == 1
    untied_column = best_in_column.sum(axis=0, keepdims=True) == 1
    return np.argwhere(best_in_row & best_in_column & untied_row & untied_column)


class Field(NamedTuple):
    """A value for each sample. The `tag` tells it from another field of the same name."""

    name: str
    values: Sequence[str]
    tag: str = ""


def named_apart(fields: Iterable[Field]) -> dict[str, list[str]]:
    """Index the values by name. Where a name has two meanings, add its tag or a number."""
    meanings: dict[str, dict[tuple[str, ...], str]] = {}  # by name, the tag of each set of values
    for field in fields:
        tag_of = meanings.setdefault(field.name, {})
        tag_of.setdefault(tuple(field.values), field.tag)
    named = {}
    for name, tag_of in meanings.items():
        tags_differ = len(set(tag_of.values())) == len(tag_of)
        for number, (values, tag) in enumerate(tag_of.items(), start=1):
            if len(tag_of) == 1:
                full_name = name
            elif tags_differ:
                full_name = f"{name} ({tag})"
            else:
                full_name = f"{name} ({number})"
            named[full_name] = list(values)
    return named
