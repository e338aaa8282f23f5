"""From cells of text to numbers."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import repeat
from math import isfinite, nan
from typing import Literal

import numpy as np
import pandas as pd

from dcx._engine.words import Message, Option
from dcx.datasets._censoring import ABOVE_RANGE, BELOW_RANGE
from dcx.datasets._names import key
from dcx.datasets._table import Table

SPREADSHEET_ERRORS = {
    "#div/0!",
    "#n/a",
    "#name?",
    "#null!",
    "#num!",
    "#ref!",
    "#value!",
    "#calc!",
    "#spill!",
}
MISSING = {"", "na", "n/a", "nan", "null", "?"} | SPREADSHEET_ERRORS
# Such as 1,234.5 or 12%: meant as measurements, so they are refused and not set aside.
FORMATTED_NUMBER = re.compile(r"\(?([<>≤≥] ?)?[-+−]?\d+([.,'\s]\d{3})*([.,]\d+)? ?%?\)?|-?[Ii]nf")
DECIMAL_NUMBER = re.compile(r"[-+−]?\d*(?P<mark>[.,])\d+([eE].\d*)?")
PERHAPS_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
CELLS_SEARCHED_FOR_THE_MARK = 50_000

Kind = Literal["missing", "below", "above", "formatted", "word"]


@dataclass
class Numbers:
    """What each cell holds. The arrays have the shape of the table's cells.

    Attributes
    ----------
    values : ndarray of float
        NaN, unless the cell is a plain number, or states one as in ">1000".
    is_text : ndarray of bool
        It is not a plain number, nor a mark for a value that is missing or out of range.
    is_numeral : ndarray of bool
        It is meant as a number. "12%" is both text and a numeral.
    is_below, is_above : ndarray of bool
        It marks a value that was not detected, or one above the assay's range. Such a mark is
        neither text nor a numeral: "ND" may also be a normal diet, and ">50" an age group.
    """

    values: np.ndarray
    is_text: np.ndarray
    is_numeral: np.ndarray
    is_below: np.ndarray
    is_above: np.ndarray

    def reordered(self, rows: list[int]) -> "Numbers":
        return Numbers(**{name: array[rows] for name, array in vars(self).items()})


def parse_numbers(table: Table, separator: str, decimal: str | None, missing: set[str]) -> Numbers:
    if decimal is None:
        decimal = _decimal_mark(table, usual="," if separator == ";" else ".")
    parsed = map(_number, table.cells.flat, repeat(decimal))
    values = np.fromiter(parsed, float).reshape(table.cells.shape)
    unparsed = ~np.isfinite(values)
    values[unparsed | np.isin(values, _missing_codes(missing, decimal))] = nan

    # Each different cell is judged once, since a column of text can repeat one many times.
    places, others = pd.factorize(table.cells[unparsed])

    def spread(answers: np.ndarray) -> np.ndarray:
        """From an answer for each of the `others` to one for each cell of the table."""
        found = np.zeros_like(unparsed)
        found[unparsed] = answers[places]
        return found

    kinds = np.array([_kind(cell, decimal, missing) for cell in others], dtype=str)
    is_above = spread(kinds == "above")
    values[is_above] = [_stated_bound(cell, decimal) for cell in table.cells[is_above]]
    return Numbers(
        values=values,
        is_text=spread(np.isin(kinds, ["word", "formatted"])),
        is_numeral=~unparsed | spread(kinds == "formatted"),
        is_below=spread(kinds == "below"),
        is_above=is_above,
    )


def _kind(cell: str, decimal: str, missing: set[str]) -> Kind:
    """What a cell is, given that it is no plain number."""
    text = key(cell)
    if text in missing:
        return "missing"
    if BELOW_RANGE.fullmatch(text):
        return "below"
    above = ABOVE_RANGE.fullmatch(text)
    if above and (above["bound"] is None or isfinite(_stated_bound(cell, decimal))):
        return "above"
    return "formatted" if FORMATTED_NUMBER.fullmatch(cell) else "word"


def _stated_bound(cell: str, decimal: str) -> float:
    """The 1000 of ">1000", or NaN."""
    above = ABOVE_RANGE.fullmatch(key(cell))
    return _number(above["bound"], decimal) if above and above["bound"] else nan


def _number(cell: str, decimal: str) -> float:
    if decimal == ",":
        if "." in cell:
            return nan
        cell = cell.replace(",", ".")
    if "_" in cell:  # Python would read the id 1_2 as twelve
        return nan
    if "−" in cell:
        cell = cell.replace("−", "-")
    try:
        return float(cell)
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
