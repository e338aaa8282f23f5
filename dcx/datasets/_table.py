"""From rows of text to a rectangle with a header, and the numbers in it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from math import nan

import numpy as np

from dcx._engine.words import Message, Option
from dcx.datasets._names import key
from dcx.datasets._rows import Rows

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?"}
# Such as 1,234.5 or 12% or <0.1: meant as measurements, so they are refused and not set aside.
DRESSED_NUMBER = re.compile(
    r"\(?([<>≤≥] ?)?[-+−]?\d+([.,'\s]\d{3})*([.,]\d+)? ?%?\)?|-?[Ii]nf|(?i:n\.?d\.?|< ?l+o[dq])"
)


@dataclass
class Table:
    """`cells` has the header as its first row, and `lines` says where each row stood.

    A GCT or GEO file has samples in columns after its `annotations` columns, and may give a
    value for each sample under the names in `described`.
    """

    name: str
    cells: np.ndarray
    lines: list[int]
    skipped: list[int]
    annotations: int = 0
    described: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Numbers:
    """Each cell's value or NaN; whether it holds other text; whether it is meant as a number."""

    values: np.ndarray
    text: np.ndarray
    numeral: np.ndarray


def plain_table(rows: Rows, listed: set[str]) -> Table:
    """Find the table among titles, remarks and footnotes, which no `listed` sample begins."""
    text = rows.lines
    filled = {line: len(cells) - cells.count("") for line, cells in text.items()}
    wide = [line for line in text if filled[line] > 1]
    if len(wide) < 2:
        raise ValueError(
            f"{rows.name} holds no table. It needs a header and rows of values, separated by "
            "commas, semicolons, tabs or spaces."
        )
    width = Counter(len(text[line]) for line in reversed(wide)).most_common(1)[0][0]
    most = max(filled[line] for line in wide if len(text[line]) == width)
    # A title is narrower than the table, and a footnote has one cell.
    top = next(line for line in wide if len(text[line]) >= width - 1 and 2 * filled[line] > most)
    remarks = {line for line in text if text[line][0].startswith("#") and 2 * filled[line] <= width}
    remarks |= {line for line in text if line > wide[-1]}
    body = [n for n in text if n > top and (n not in remarks or text[n][0] in listed)]
    if len(text[top]) < width and any(text[line][-1] for line in body):
        rows = Rows(rows.name, text | {top: ["", *text[top]]})  # R's row names have no heading
    lines = [top, *body]
    cells = rectangle(rows, lines, width)
    skipped = sorted(set(text) - set(lines))
    return Table(rows.name, cells[:, (cells != "").any(axis=0)], lines, skipped)


def rectangle(rows: Rows, lines: list[int], width: int) -> np.ndarray:
    """The cells of these lines, of which the first is the header."""
    header = rows.lines[lines[0]]
    cells = np.full((len(lines), width), "", dtype=object)
    for i, line in enumerate(lines):
        row = rows.lines[line]
        if any(row[width:]) or (len(row) < width and any(header[len(row) :])):
            raise ValueError(
                f"{rows.name}, line {line} has {len(row)} cells, but the table has {width} "
                "columns: look for a missing value or a stray separator."
            )
        cells[i, : len(row)] = row[:width]
    return cells


def parse_numbers(table: Table, separator: str, decimal: str | None, missing: set[str]) -> Numbers:
    mark = decimal or _decimal_mark(table, "," if separator == ";" else ".")

    def number(cell: str) -> float:
        if mark == ",":
            cell = "" if "." in cell else cell.replace(",", ".")
        try:
            return nan if "_" in cell else float(cell.replace("−", "-"))
        except ValueError:
            return nan

    values = np.fromiter(map(number, table.cells.flat), float).reshape(table.cells.shape)
    numeral = np.isfinite(values)
    others = table.cells[~numeral]
    words = {cell for cell in set(others) if key(cell) not in missing}
    dressed = set(filter(DRESSED_NUMBER.fullmatch, words))
    codes = [number(code.replace(".", mark)) for code in missing]  # such as -999
    values[~numeral | np.isin(values, np.extract(np.isfinite(codes), codes))] = nan
    text = np.zeros_like(numeral)
    text[~numeral] = [cell in words for cell in others]
    numeral[~numeral] = [cell in dressed for cell in others]
    return Numbers(values, text, numeral)


def _decimal_mark(table: Table, usual: str) -> str:
    body = table.cells[1:, max(table.annotations, 1) :].ravel()
    spread = body[np.linspace(0, len(body) - 1, min(len(body), 50_000), dtype=int)]
    marked = list(filter(None, map(re.compile(r"[-+−]?\d*([.,])\d+([eE].\d*)?").fullmatch, spread)))
    mark = max(usual + ".,", key=Counter(m[1] for m in marked).__getitem__)
    cells = [m[0] for m in marked if m[1] == mark]
    if mark != usual and all(re.fullmatch(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}", cell) for cell in cells):
        raise ValueError(
            Message(
                f"In {table.name}, the “{mark}” of {cells[0]} could mark decimals or thousands. ",
                "Pass ",
                Option("decimal", mark),
                " for decimals, or save the file without thousands separators.",
            )
        )
    return mark
