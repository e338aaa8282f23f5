"""The files that say what they are: GCT, GEO series matrix and CLS."""

import re
from collections import Counter

from dcx.datasets._names import key, named_apart
from dcx.datasets._notes import Caution, excerpt
from dcx.datasets._rows import GEO_BEGIN, Rows
from dcx.datasets._table import Table, plain_table, rectangle


def find_table(rows: Rows, listed: set[str]) -> Table:
    for start, cells in enumerate(rows.lines.values()):
        if cells[0] in ("#1.2", "#1.3") and (start == 0 or not any(cells[1:])):
            return _gct(rows, start)
        if cells[0] == GEO_BEGIN:
            return _geo(rows, start)
    return plain_table(rows, listed)


def _gct(rows: Rows, start: int) -> Table:
    lines = list(rows.lines)[start + 1 :]
    sizes = " ".join(rows.lines[lines.pop(0)]).split() if len(lines) > 1 else []
    if len(sizes) not in (2, 4) or not "".join(sizes).isdecimal():
        raise ValueError(
            f"{rows.name} is a GCT file, so its second line must give the numbers of genes and "
            "samples, and a table must follow: restore the file."
        )
    genes, samples, described_by, extra = [*map(int, sizes), 1, 0][:4]
    while len(lines) > 1 + extra + genes and not any(rows.lines[lines[-1]][1:]):
        lines.pop()  # a footnote
    width, first = (
        max(j for j, name in enumerate(rows.lines[lines[0]], 1) if name),
        described_by + 1,
    )
    if (len(lines) - 1 - extra, width - first) != (genes, samples):
        raise ValueError(
            f"{rows.name} declares {genes} genes and {samples} samples on its second line, but "
            f"holds {len(lines) - 1 - extra} and {width - first}: restore the file, or correct "
            "that line."
        )
    described = named_apart(
        (row[0], "", [re.sub(r"^-666(\.0*)?$", "", cell) for cell in row[first:]])
        for row in rectangle(rows, lines[: 1 + extra], width)[1:]
    )
    del lines[1 : 1 + extra]
    skipped = [line for i, line in enumerate(rows.lines) if i < start or line > lines[-1]]
    return Table(rows.name, rectangle(rows, lines, width), lines, skipped, first, described)


def _geo(rows: Rows, start: int) -> Table:
    firsts = [cells[0] for cells in rows.lines.values()]
    if "!series_matrix_table_end" not in firsts:
        raise ValueError(f"{rows.name} stops before its table ends: download it again.")
    lines = list(rows.lines)[start + 1 : firsts.index("!series_matrix_table_end")]
    if len(lines) < 2:
        raise ValueError(f"{rows.name} has no measurements: see the series' supplementary files.")
    n = max(j for j, name in enumerate(rows.lines[lines[0]]) if name)
    traits: dict[tuple[str, str, int], list[str]] = {}
    seen: Counter[tuple[str, str, int]] = Counter()
    others = []
    for tag, *cells in rows.lines.values():
        if tag.startswith("!Sample_") and len(cells) >= n:
            others.append((tag.removeprefix("!Sample_"), "", cells[:n]))
        if tag.startswith("!Sample_characteristics"):
            # One line can hold different characteristics for different samples.
            for sample, cell in enumerate(cells[:n]):
                name, colon, value = map(str.strip, cell.partition(":"))
                if colon:
                    seen[name, tag, sample] += 1
                    trait = name, tag.rpartition("_")[2], seen[name, tag, sample]
                    traits.setdefault(trait, [""] * n)[sample] = value
    described = named_apart((name, channel, v) for (name, channel, _), v in traits.items())
    described |= {name: v for name, v in named_apart(others).items() if name not in described}
    return Table(rows.name, rectangle(rows, lines, n + 1), lines, [], 1, described)


def read_cls(rows: Rows) -> tuple[list[str], list[str]]:
    """Return each sample's class, and a note if the labels are not the classes' own names."""
    lines = [" ".join(cells) for cells in rows.lines.values()]
    if len(lines) < 3 or not re.fullmatch(r"\d+\s+\d+(\s.*)?", lines[0]) or lines[1][0] != "#":
        raise ValueError(
            f"{rows.name} is not a CLS file of classes. It needs three lines: the counts, “#” and "
            "the class names, and a label for each sample."
        )
    n, k = map(int, lines[0].split()[:2])
    names, labels = lines[1][1:].split(), " ".join(lines[2:]).split()
    codes = list(dict.fromkeys(labels))
    if (n, k, k) != (len(labels), len(names), len(codes)):
        raise ValueError(
            f"{rows.name} declares {n} samples and {k} classes on its first line, but has "
            f"{len(names)} class names and {len(labels)} labels of {len(codes)} kinds "
            f"({excerpt(codes)}): correct whichever is wrong."
        )
    if set(codes) == set(names):
        return labels, []
    order, way = codes, "in order of first appearance, as GSEA does"
    rising = sorted(codes, key=int) if "".join(codes).isdecimal() else codes
    if rising == list(map(str, range(k))) != codes:
        order, way = rising, "by number, as GenePattern does; GSEA goes by first appearance"
    classes = dict(zip(order, names, strict=True))
    if set(map(key, codes)) == set(map(key, names)) and len(set(map(key, names))) == k:
        classes, way = {c: m for c in codes for m in names if key(c) == key(m)}, "by name"
    note = f"{rows.name} was read {way}: {excerpt(f'{c} is {m}' for c, m in classes.items())}."
    # Numbers out of order, or T for the class beside Tumour, suggest another reading.
    hinted = {code: [name for name in names if key(name).startswith(key(code))] for code in codes}
    if rising != codes or any(hint and classes[code] not in hint for code, hint in hinted.items()):
        note = Caution(f"{note} If that is wrong, write the class names in place of the labels.")
    return [classes[label] for label in labels], [note]
