"""Recognising the lines of numbers that are not measurements.

A line is a row or a column of the table. Here `values` has a column for each.
"""

import re

import numpy as np

ID_WORD = r"(id|no\.?|nr\.?|number|name|#)"
# These say whose id they are. Such an id may repeat: a patient can give two samples.
OWNED_ID = re.compile(
    r"unnamed: \d+|id|id_ref|(sample|patient|subject|donor|gene|probe|entrez)"
    rf"([ _.-]*(gene[ _.-]?)?{ID_WORD})?",
    re.I,
)
PERSON = re.compile(rf"(patient|subject|donor)([ _.-]*{ID_WORD})?", re.I)
# "Record no." may name ids, but so it seems do NO and "Copy number". ID1, BID and P5_NR do not.
ID_NAME = re.compile(
    rf"(?i:{OWNED_ID.pattern}|index|row|name|symbol|case(id|no|nr|number|name)?"
    r"|(.{0,24}[ _.-])?id|(\D{0,24}[ _.-])?(no\.?|nr\.?|number|#))|.{0,24}[a-z]I[Dd]"
)
# What featureCounts and its kin say of each gene.
ANNOTATION = re.compile(
    r"((gene|tx|transcript|exon|eff(ective)?)[ _.]?)?"
    r"(chr(om(osome)?)?|start|end|stop|strand|length|width)",
    re.I,
)
# The reads that HTSeq, STAR and featureCounts gave to no gene.
UNCOUNTED = re.compile(
    r"(X?__|N_)?(no_?[fF]eature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping)|Unassigned_[A-Z]\w+"
)
TOTAL = re.compile(r"(\w+[ _.])?(totals?|sum)([ _.](counts?|reads))?:?", re.I)
HEADING = re.compile(rf"{ID_NAME.pattern}|(?i:\D*(gene|symbol|feature|otu|protein|name)s?)")
SUSPECT = re.compile(rf"{ID_NAME.pattern}|(?i:{TOTAL.pattern})")


def called(pattern: re.Pattern[str], names: np.ndarray) -> np.ndarray:
    return np.fromiter(map(bool, map(pattern.fullmatch, names)), bool)


def shape(name: str) -> str:
    """The pattern of a name, which S1 and P12 share."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d_]", "a", name))


def could_be_ids(line: np.ndarray) -> bool:
    known = line[~np.isnan(line)]
    return bool(((known % 1 == 0) & (known >= 0)).all()) and len(set(known)) == len(known)


def named_ids(names: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The lines that have both the name and the values of an id."""
    found, first = called(ID_NAME, names), np.isfinite(values).any(axis=0).argmax()
    # Among counts, distinct whole numbers mean nothing unless they stand first.
    counts = found[first + 1 :].any() and (values > np.floor(values)).any(axis=0).mean() < 0.25
    for j in np.flatnonzero(found):
        if OWNED_ID.fullmatch(names[j]):
            found[j] = could_be_ids(np.unique(values[:, j]))
        else:
            found[j] = could_be_ids(values[:, j]) and (j <= first or not counts)
    return found


def counters(values: np.ndarray) -> np.ndarray:
    """The lines that count 1, 2, 3 and so on; in any order, if that cannot be chance."""
    n = len(values)
    found = (np.ptp(values, axis=0) == n - 1) & (n >= 3)
    for j in np.flatnonzero(found):
        found[j] = could_be_ids(values[:, j]) and (n >= 10 or (np.diff(values[:, j]) > 0).all())
    return found


def summaries(names: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The lines of uncounted reads, and a total of the other lines with or without those."""
    uncounted = called(UNCOUNTED, names)
    found, values = uncounted.copy(), np.where(np.isnan(values), 0, values)
    for parts in (values, values * ~uncounted) if uncounted.any() else (values,):
        sums = parts.sum(axis=1, keepdims=True) / 2  # a total is half of all, itself included
        gap = np.abs(parts - sums)
        exact = (gap <= 1e-9 * np.abs(sums)).all(axis=0) & parts.any(axis=0)
        if exact.sum() == 1 and min(values.shape) > 3:  # no chance, so whatever its name
            found |= exact
        rounded = (gap <= np.abs(parts).sum(axis=1, keepdims=True) / 2000).all(axis=0)
        found[rounded] |= called(TOTAL, names[rounded])
    return found
