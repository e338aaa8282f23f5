"""The tables that say what they are: GCT files and GEO series matrices."""

import re
from collections import Counter

from dcx.datasets._names import Field, key, named_apart
from dcx.datasets._notes import excerpt
from dcx.datasets._roles import NUMBER_OF_OTUS
from dcx.datasets._rows import GEO_BEGIN, Rows
from dcx.datasets._table import Table, plain_table, rectangle

GCT_VERSIONS = "#1.2", "#1.3"
GCT_MISSING_ANNOTATION = re.compile(r"^-666(\.0*)?$")
GEO_END = "!series_matrix_table_end"


def find_table(rows: Rows, known_ids: set[str]) -> Table:
    """The table in a file of any format. The `known_ids` are those in the sample sheets."""
    for start, cells in enumerate(rows.lines.values()):
        if cells[0] in GCT_VERSIONS and (start == 0 or not any(cells[1:])):
            return _gct(rows, start)
        if cells[0] == GEO_BEGIN:
            return _geo(rows, start)
    _refuse_several_clusterings(rows)
    return plain_table(rows, known_ids)


def _refuse_several_clusterings(rows: Rows) -> None:
    """Stop at a table of mothur's that lists the samples anew for each cutoff."""
    header, *body = rows.lines.values()
    if header[0] != "label" or not any(map(NUMBER_OF_OTUS.fullmatch, header[:3])):
        return
    cutoffs = dict.fromkeys(cells[0] for cells in body if any(cells[1:]))
    if len(cutoffs) > 1:
        raise ValueError(
            f"{rows.name} holds the samples at several cutoffs ({excerpt(cutoffs)}), whose OTUs "
            "differ: keep the lines of one."
        )


def _gct(rows: Rows, start: int) -> Table:
    """After the version come the sizes, the header, any rows about the samples, and the genes."""
    line_numbers = list(rows.lines)
    n_genes, n_samples, n_descriptions, n_sample_rows = _gct_sizes(rows, line_numbers[start + 1 :])
    header_line, *body = line_numbers[start + 2 :]
    while len(body) > n_sample_rows + n_genes and not any(rows.lines[body[-1]][1:]):
        body.pop()  # a footnote
    width = _named_width(rows.lines[header_line])
    first_sample = 1 + n_descriptions

    genes_found = len(body) - n_sample_rows
    samples_found = width - first_sample
    if genes_found != n_genes or samples_found != n_samples:
        raise ValueError(
            f"{rows.name} declares {n_genes} genes and {n_samples} samples on its second line, but "
            f"holds {genes_found} and {samples_found}: restore the file, or correct that line."
        )

    fields = []
    for row in rectangle(rows, [header_line, *body[:n_sample_rows]], width)[1:]:
        values = [GCT_MISSING_ANNOTATION.sub("", cell) for cell in row[first_sample:]]
        fields.append(Field(row[0], values))
    lines = [header_line, *body[n_sample_rows:]]
    after_table = [line for line in line_numbers if line > lines[-1]]
    return Table(
        name=rows.name,
        cells=rectangle(rows, lines, width),
        lines=lines,
        skipped=line_numbers[:start] + after_table,
        first_sample=first_sample,
        fields=named_apart(fields),
    )


def _gct_sizes(rows: Rows, lines: list[int]) -> list[int]:
    """The numbers of genes, samples, columns that describe genes and rows that describe samples."""
    words = " ".join(rows.lines[lines[0]]).split() if len(lines) > 1 else []
    if len(words) not in (2, 4) or not "".join(words).isdecimal():
        raise ValueError(
            f"{rows.name} is a GCT file, so its second line must give the numbers of genes and "
            "samples, and a table must follow: restore the file."
        )
    sizes = [int(word) for word in words]
    if len(sizes) == 2:  # version 1.2 has one column of descriptions, and no such rows
        return [*sizes, 1, 0]
    return sizes


def _geo(rows: Rows, start: int) -> Table:
    first_cells = [cells[0] for cells in rows.lines.values()]
    if GEO_END not in first_cells:
        raise ValueError(f"{rows.name} stops before its table ends: download it again.")
    lines = list(rows.lines)[start + 1 : first_cells.index(GEO_END)]
    if len(lines) < 2:
        raise ValueError(f"{rows.name} has no measurements: see the series' supplementary files.")
    width = _named_width(rows.lines[lines[0]])
    n_samples = width - 1
    fields = named_apart(_geo_characteristics(rows, n_samples))
    for name, values in named_apart(_geo_sample_lines(rows, n_samples)).items():
        fields.setdefault(name, values)
    return Table(
        name=rows.name,
        cells=rectangle(rows, lines, width),
        lines=lines,
        skipped=[],
        first_sample=1,
        fields=fields,
    )


def _geo_characteristics(rows: Rows, n_samples: int) -> list[Field]:
    """Gather cells such as "tissue: liver". One line can hold different ones for each sample."""
    values_of: dict[tuple[str, str, int], list[str]] = {}  # by name, channel and occurrence
    occurrences: Counter[tuple[str, str, int]] = Counter()
    first_spelling: dict[str, str] = {}  # submitters write both "Tissue" and "tissue"
    for tag, *cells in rows.lines.values():
        if not tag.startswith("!Sample_characteristics"):
            continue
        _, _, channel = tag.rpartition("_")
        for sample, cell in enumerate(cells[:n_samples]):
            name, colon, value = map(str.strip, cell.partition(":"))
            if colon:
                name = first_spelling.setdefault(key(name), name)
                occurrences[name, tag, sample] += 1
                occurrence = occurrences[name, tag, sample]
                values = values_of.setdefault((name, channel, occurrence), [""] * n_samples)
                values[sample] = value
    return [Field(name, values, tag=channel) for (name, channel, _), values in values_of.items()]


def _geo_sample_lines(rows: Rows, n_samples: int) -> list[Field]:
    """The lines, such as the titles, that have a cell for every sample."""
    return [
        Field(tag.removeprefix("!Sample_"), cells[:n_samples])
        for tag, *cells in rows.lines.values()
        if tag.startswith("!Sample_") and len(cells) >= n_samples
    ]


def _named_width(header: list[str]) -> int:
    """The number of columns, up to the last that has a name."""
    return max(j for j, name in enumerate(header, start=1) if name)
