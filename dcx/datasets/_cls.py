"""CLS files, which give a class for each sample of a GCT file."""

import re

from dcx.datasets._names import key
from dcx.datasets._notes import Caution, excerpt
from dcx.datasets._rows import Rows

COUNTS_LINE = re.compile(r"\d+\s+\d+(\s.*)?")


def read_cls(rows: Rows) -> tuple[list[str], list[str]]:
    """Return each sample's class, and a note if the labels are not the classes' own names."""
    names, labels = _names_and_labels(rows)
    codes = list(dict.fromkeys(labels))  # in order of first appearance
    if set(codes) == set(names):
        return labels, []
    class_of, how = _decoded(codes, names)
    pairs = excerpt(f"{code} is {name}" for code, name in class_of.items())
    note = f"{rows.name} was read {how}: {pairs}."
    if _in_numeric_order(codes) != codes or _abbreviates_another_class(class_of, names):
        note = Caution(f"{note} If that is wrong, write the class names in place of the labels.")
    return [class_of[label] for label in labels], [note]


def _names_and_labels(rows: Rows) -> tuple[list[str], list[str]]:
    """The names of the classes and the label of each sample, checked against the first line."""
    lines = [" ".join(cells) for cells in rows.lines.values()]
    if len(lines) < 3 or not COUNTS_LINE.fullmatch(lines[0]) or not lines[1].startswith("#"):
        raise ValueError(
            f"{rows.name} is not a CLS file of classes. It needs three lines: the counts, “#” and "
            "the class names, and a label for each sample."
        )
    n_samples, n_classes = map(int, lines[0].split()[:2])
    names = lines[1].removeprefix("#").split()
    labels = " ".join(lines[2:]).split()
    codes = list(dict.fromkeys(labels))
    if len(labels) != n_samples or len(names) != n_classes or len(codes) != n_classes:
        raise ValueError(
            f"{rows.name} declares {n_samples} samples and {n_classes} classes on its first line, "
            f"but has {len(names)} class names and {len(labels)} labels of {len(codes)} kinds "
            f"({excerpt(codes)}): correct whichever is wrong."
        )
    return names, labels


def _decoded(codes: list[str], names: list[str]) -> tuple[dict[str, str], str]:
    """The class that each code stands for, and how that was decided."""
    name_by_key = {key(name): name for name in names}
    if len(name_by_key) == len(names) and set(map(key, codes)) == set(name_by_key):
        return {code: name_by_key[key(code)] for code in codes}, "by name"
    abbreviated = {code: _starting_with(code, names) for code in codes}
    if sorted(abbreviated.values()) == sorted([name] for name in names):
        return {code: name for code, (name,) in abbreviated.items()}, "by initials"
    from_zero = [str(i) for i in range(len(codes))]
    if _in_numeric_order(codes) == from_zero and codes != from_zero:
        how = "by number, as GenePattern does; GSEA goes by first appearance"
        return dict(zip(from_zero, names, strict=True)), how
    return dict(zip(codes, names, strict=True)), "in order of first appearance, as GSEA does"


def _starting_with(code: str, names: list[str]) -> list[str]:
    """The names of which the code could be an abbreviation. A number abbreviates nothing."""
    return [name for name in names if code.isalpha() and key(name).startswith(key(code))]


def _in_numeric_order(codes: list[str]) -> list[str]:
    """The codes sorted, if all are numbers."""
    return sorted(codes, key=int) if "".join(codes).isdecimal() else codes


def _abbreviates_another_class(class_of: dict[str, str], names: list[str]) -> bool:
    """Whether a code suggests another reading, as T does for the class beside Tumour."""
    for code, name in class_of.items():
        suggested = _starting_with(code, names)
        if suggested and name not in suggested:
            return True
    return False
