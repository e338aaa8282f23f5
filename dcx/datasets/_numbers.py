"""From cells of text to numbers."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import repeat
from math import isfinite, nan

import numpy as np

from dcx._engine.words import Message, Option
from dcx.datasets._names import key
from dcx.datasets._table import Table

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?"}
# Such as 1,234.5 or 12% or <0.1: meant as measurements, so they are refused and not set aside.
FORMATTED_NUMBER = re.compile(
    r"\(?([<>≤≥] ?)?[-+−]?\d+([.,'\s]\d{3})*([.,]\d+)? ?%?\)?|-?[Ii]nf|(?i:n\.?d\.?|< ?l+o[dq])"
)
DECIMAL_NUMBER = re.compile(r"[-+−]?\d*(?P<mark>[.,])\d+([eE].\d*)?")
PERHAPS_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
CELLS_SEARCHED_FOR_THE_MARK = 50_000


@dataclass
class Numbers:
    """What each cell holds. The arrays have the shape of the table's cells.

    Attributes
    ----------
    values : ndarray of float
        NaN, unless the cell is a plain number.
    is_text : ndarray of bool
        It is neither a plain number nor a mark for a missing value.
    is_numeral : ndarray of bool
        It is meant as a number. "12%" is both text and a numeral.
    """

    values: np.ndarray
    is_text: np.ndarray
    is_numeral: np.ndarray


def parse_numbers(table: Table, separator: str, decimal: str | None, missing: set[str]) -> Numbers:
    if decimal is None:
        decimal = _decimal_mark(table, usual="," if separator == ";" else ".")
    parsed = map(_number, table.cells.flat, repeat(decimal))
    values = np.fromiter(parsed, float).reshape(table.cells.shape)
    unparsed = ~np.isfinite(values)
    values[unparsed | np.isin(values, _missing_codes(missing, decimal))] = nan

    other_cells = table.cells[unparsed]
    texts = {cell for cell in set(other_cells) if key(cell) not in missing}
    formatted = set(filter(FORMATTED_NUMBER.fullmatch, texts))
    is_text = np.zeros_like(unparsed)
    is_text[unparsed] = [cell in texts for cell in other_cells]
    is_numeral = ~unparsed
    is_numeral[unparsed] = [cell in formatted for cell in other_cells]
    return Numbers(values=values, is_text=is_text, is_numeral=is_numeral)


def _number(cell: str, decimal: str) -> float:
    if decimal == ",":
        if "." in cell:
            return nan
        cell = cell.replace(",", ".")
    if "_" in cell:  # Python would read the id 1_2 as twelve
        return nan
    try:
        return float(cell.replace("−", "-"))
    except ValueError:
        return nan


def _missing_codes(missing: set[str], decimal: str) -> list[float]:
    """The marks for a missing value that are numbers, such as -999."""
    numbers = (_number(mark.replace(".", decimal), decimal) for mark in missing)
    return list(filter(isfinite, numbers))


def _decimal_mark(table: Table, usual: str) -> str:
    """The commoner of the point and the comma. A tie goes to the `usual` one."""
    first_column = table.first_sample if table.has_fixed_layout else 1
    body = table.cells[1:, first_column:].ravel()
    n_searched = min(len(body), CELLS_SEARCHED_FOR_THE_MARK)
    searched = body[np.linspace(0, len(body) - 1, n_searched, dtype=int)]
    decimals = [found for found in map(DECIMAL_NUMBER.fullmatch, searched) if found]
    counts = Counter(found["mark"] for found in decimals)
    unusual = "," if usual == "." else "."
    if counts[unusual] <= counts[usual]:
        return usual
    cells = [found.string for found in decimals if found["mark"] == unusual]
    if all(map(PERHAPS_THOUSANDS.fullmatch, cells)):
        raise ValueError(
            Message(
                f"In {table.name}, the “{unusual}” of {cells[0]} could mark decimals or "
                "thousands. Pass ",
                Option("decimal", unusual),
                " for decimals, or save the file without thousands separators.",
            )
        )
    return unusual
