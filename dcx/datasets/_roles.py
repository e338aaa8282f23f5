"""Recognising the lines of numbers that are not measurements.

A line is a row or a column of the table. Here `values` has a column for each.
"""

import re

import numpy as np
import pandas as pd

ID_WORD = r"(id|no\.?|nr\.?|number|name|#)"
PERSON_WORD = (
    r"(patient|u?subj(ect)?|donor|indiv(idual)?|participant|person|volunteer|proband"
    r"|animal|mouse|rat)"
)
# Such as "Mouse", "host_subject_id" or "Case no.". Alone, "case" is a label and PT a blood test.
PERSON = re.compile(
    rf"{PERSON_WORD}s?|pid|([a-z]++[ _.-]){{0,2}}({PERSON_WORD}|case|pt|pat)"
    rf"[ _.-]*({ID_WORD}|num|(bar)?code|identifier)",
    re.I,
)
# These may name what several samples share, but say too little without the values.
UNIT = re.compile(
    rf"(?i:(case|family|litter|cage|pair|household)([ _.-]*{ID_WORD})?|mrn|(.{{0,24}}[ _.-])?id)"
    r"|.{0,24}[a-z]I[Dd]"
)
# A second field of one name has a tag, as in "batch (ch2)".
BATCH_ENDING = rf"([ _.-]*({ID_WORD}|num|(bar)?code))?( \(\w+\))?"
PROCESS = (
    r"(seq(uencing)?|extraction|library|prep|q?pcr|ms|assay|array|scan|hyb(ridi[sz]ation)?"
    r"|processing|acquisition)"
)
# Where the samples came from. This may also be a label's name, and "tumour site" is no batch.
ORIGIN = re.compile(
    r"((study|clinical|trial|recruit(ment|ing)|collection)[ _.-]?)?(site|cent(re|er)|cohort)"
    + BATCH_ENDING,
    re.I,
)
# Such as "Plate no.", "RNA extraction batch" or "scan_date", but not "growth plate".
BATCH = re.compile(
    r"(([a-z]++[ _.-]){0,2}batch"
    rf"|({PROCESS}[ _.-]?)?(batch|plate|run|chip|slide|flow[ _.-]?cell|lane)"
    rf"|({PROCESS}|run|batch)[ _.-]?(date|day)){BATCH_ENDING}|{ORIGIN.pattern}",
    re.I,
)
# The fly has genes called run and Chip, and CHIP is a human protein.
BATCH_OR_GENE = re.compile(r"run|chip", re.I)
# What unrelated samples have in common.
CIRCUMSTANCE = re.compile(
    r"(?<![a-z])(age|time(point)?|visit|hour|day|week|month|year|dose|stage|grade|score|weight"
    r"|height|bmi|rep(licate)?)s?(?![a-z])",
    re.I,
)
# These say whose id they are. Such an id may repeat: a patient can give two samples.
OWNED_ID = re.compile(
    rf"unnamed: \d+|id|id_ref|{PERSON.pattern}|(sample|gene|probe|entrez)"
    rf"([ _.-]*(gene[ _.-]?)?{ID_WORD})?",
    re.I,
)
# "Record no." may name ids, but so it seems do NO and "Copy number". ID1, BID and P5_NR do not.
ID_NAME = re.compile(
    rf"(?i:{OWNED_ID.pattern}|index|row|name|symbol|case(id|no|nr|number|name)?"
    r"|(.{0,24}[ _.-])?id|(\D{0,24}[ _.-])?(no\.?|nr\.?|number|#))|.{0,24}[a-z]I[Dd]"
)
# What places a feature along a spectrum or a chromatogram.
POSITION = r"(row[ _.])?(m[/.]?z|mass|rt|retention[ _.]?time|wave(length|number)|ppm)"
# What heads the features' names.
FEATURE = re.compile(
    r"(assay|analyte|target|detector|gene|symbol|protein|peptide|metabolite|compound|(bio)?marker"
    r"|cytokine|feature|variable|probe|transcript|otu|asv|taxon|olink)"
    rf"([ _.-]*({ID_WORD}|symbol))?|m[/.]?z|wave(length|number)",
    re.I,
)
# What featureCounts and its kin say of each gene, or a spectrometer of each peak.
ANNOTATION = re.compile(
    r"((gene|tx|transcript|exon|eff(ective)?)[ _.]?)?"
    r"(chr(om(osome)?)?|start|end|stop|strand|length|width)|" + POSITION,
    re.I,
)
# In mothur's tables, this and the "label" before it say how the reads were clustered.
NUMBER_OF_OTUS = re.compile(r"num(otus|asvs|phylos)", re.I)
# The reads that HTSeq, STAR and featureCounts gave to no gene.
UNCOUNTED = re.compile(
    r"(X?__|N_)?(no_?[fF]eature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping)|Unassigned_[A-Z]\w+"
)
TOTAL = re.compile(r"(\w+[ _.])?(totals?|sum)([ _.](counts?|reads))?:?", re.I)
# What heads a column of names.
HEADING = re.compile(rf"{ID_NAME.pattern}|(?i:\D*(gene|symbol|feature|otu|protein|name)s?)")
ID_OR_TOTAL = re.compile(rf"{ID_NAME.pattern}|(?i:{TOTAL.pattern})")

# A table holds counts if fewer than this share of its lines have a fraction.
MOST_FRACTIONAL_AMONG_COUNTS = 0.25
# With fewer values than these, consecutive numbers could be chance.
SHORTEST_COUNTER = 3
SHORTEST_SHUFFLED_COUNTER = 10
# An exact total is within this share of the sum, and a rounded one within one part in so many.
EXACT_TOLERANCE = 1e-9
ROUNDED_PARTS = 1000
# In a table with fewer rows or columns, an exact sum could be chance.
SMALLEST_WITH_UNNAMED_TOTAL = 4
# Ids stand at a table's edge. Among thousands of counts, some would look like them by chance.
LINES_AT_AN_EDGE = 5
FEWEST_SETS = 4
FEWEST_SETS_OF_NUMBERS = 6


def named_like(pattern: re.Pattern[str], names: np.ndarray) -> np.ndarray:
    """Whether each name fits the pattern."""
    return np.array([pattern.fullmatch(name) is not None for name in names], dtype=bool)


def name_shape(name: str) -> str:
    """The pattern of a name's letters and numbers, which S1 and P12 share."""
    without_letters = re.sub(r"[^\W\d_]", "a", name)
    return re.sub(r"\d+", "0", without_letters)


def could_be_ids(line: np.ndarray) -> bool:
    """Whether the values that are not missing are distinct whole numbers, none negative."""
    known = line[~np.isnan(line)]
    whole = (known % 1 == 0) & (known >= 0)
    return bool(whole.all()) and len(set(known)) == len(known)


def named_ids(names: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The lines that have both the name and the values of an id."""
    found = named_like(ID_NAME, names)
    first_numeric = np.isfinite(values).any(axis=0).argmax()
    for j in np.flatnonzero(found):
        if OWNED_ID.fullmatch(names[j]):
            found[j] = could_be_ids(np.unique(values[:, j]))
        else:
            found[j] = could_be_ids(values[:, j])
    # Among counts, distinct whole numbers mean nothing unless they stand first.
    later = [j for j in np.flatnonzero(found) if j > first_numeric]
    if later and _are_counts(values):
        found[later] = named_like(OWNED_ID, names[later])
    return found


def _are_counts(values: np.ndarray) -> bool:
    has_fractions = (values > np.floor(values)).any(axis=0)
    return has_fractions.mean() < MOST_FRACTIONAL_AMONG_COUNTS


def counters(values: np.ndarray) -> np.ndarray:
    """The lines that count 1, 2, 3 and so on; in any order, if that cannot be chance."""
    length = len(values)
    found = (np.ptp(values, axis=0) == length - 1) & (length >= SHORTEST_COUNTER)
    for j in np.flatnonzero(found):
        line = values[:, j]
        beyond_chance = length >= SHORTEST_SHUFFLED_COUNTER or is_rising(line)
        found[j] = could_be_ids(line) and beyond_chance
    return found


def clustering_settings(names: np.ndarray) -> np.ndarray:
    """The lines in which mothur gives its cutoff and its number of OTUs."""
    found = named_like(NUMBER_OF_OTUS, names)
    return found | ((names == "label") & found.any())


def recurring_ids(names: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The first and last lines of numbers that say which samples belong together."""
    found = np.zeros(len(names), dtype=bool)
    for j in _at_an_edge(values):
        found[j] = are_recurring_ids(names[j], values[:, j])
    return found


def _at_an_edge(values: np.ndarray) -> set[int]:
    numeric = np.flatnonzero(np.isfinite(values).any(axis=0))
    return {*numeric[:LINES_AT_AN_EDGE], *numeric[-LINES_AT_AN_EDGE:]}


def batch_numbers(names: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The lines that have both the name and the values of a batch."""
    found = named_like(BATCH, names)
    for j in np.flatnonzero(found):
        known = values[~np.isnan(values[:, j]), j]
        are_whole = could_be_ids(np.unique(known))
        are_shared = are_mostly_shared(known)
        if BATCH_OR_GENE.fullmatch(names[j]):
            stands_among_counts = j not in _at_an_edge(values) and _are_counts(values)
            found[j] = are_whole and are_shared and not stands_among_counts
        else:
            found[j] = are_whole or are_shared
    return found


def are_mostly_shared(cells: np.ndarray) -> bool:
    """Whether most of the samples have a value that another has too."""
    n_shared = pd.Series(cells).duplicated(keep=False).sum()
    return bool(2 * n_shared > len(cells))


def are_recurring_ids(name: str, line: np.ndarray) -> bool:
    """Whether whole numbers recur as ids do, as in 7, 7, 12, 12, and not as measurements do."""
    known = line[~np.isnan(line)]
    ids, sizes = np.unique(known, return_counts=True)
    if CIRCUMSTANCE.search(name) or len(ids) == len(known):
        return False
    if not could_be_ids(ids) or not are_many_small_sets(sizes):
        return False
    if UNIT.fullmatch(name):
        return True
    n_runs = 1 + np.count_nonzero(np.diff(known))
    stand_together = n_runs == len(ids) and np.median(sizes) > 1
    recur_equally = sizes.min() == sizes.max()
    return len(ids) >= FEWEST_SETS_OF_NUMBERS and bool(stand_together or recur_equally)


def are_many_small_sets(sizes: np.ndarray) -> bool:
    """Whether sets of these sizes are more like people than like categories."""
    largest = sizes.max()
    return len(sizes) >= FEWEST_SETS and bool(largest <= min(2 * len(sizes), sizes.sum() / 3))


def is_rising(line: np.ndarray) -> bool:
    return bool((np.diff(line) > 0).all())


def summaries(names: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The lines of uncounted reads, and a total of the other lines with or without those."""
    values = np.where(np.isnan(values), 0, values)
    uncounted = named_like(UNCOUNTED, names)
    found = uncounted | _totals(names, values)
    if uncounted.any():
        found |= _totals(names, values * ~uncounted)
    return found


def _totals(names: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The lines that are the sum of the others: exactly, or nearly and under a total's name."""
    total = values.sum(axis=1, keepdims=True) / 2  # a total is half of all, itself included
    magnitude = np.abs(values).sum(axis=1, keepdims=True) / 2
    gap = np.abs(values - total)

    found = (gap <= magnitude / ROUNDED_PARTS).all(axis=0)
    found[found] = named_like(TOTAL, names[found])
    exact = (gap <= EXACT_TOLERANCE * np.abs(total)).all(axis=0) & values.any(axis=0)
    if exact.sum() == 1 and min(values.shape) >= SMALLEST_WITH_UNNAMED_TOTAL:
        found |= exact
    return found
