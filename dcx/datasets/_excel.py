"""From a workbook to rows of text cells."""

import datetime
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from dcx._engine.words import Message, Option
from dcx.datasets._formulas import uncalculated_cells
from dcx.datasets._limits import check_size, too_large

# What the libraries raise for a workbook that is damaged, or whose duration is out of range.
WORKBOOK_ERRORS = (BadZipFile, CalamineError, OverflowError, ParseError)

# The (row, column) of a range's first and last cells, counted from zero.
Corners = tuple[tuple[int, int], tuple[int, int]]


def read_sheet(path: Path, name: str | None) -> list[list[str]]:
    """The cells of the named sheet, or of the only one that holds a table, from A1 onwards."""
    _check_archive(path)
    sheet = _chosen_sheet(path, _worksheets(path), name)
    height, width = _extent(sheet)
    check_size(path.name, n_cells=height * width)
    uncalculated = uncalculated_cells(path, sheet.name)
    if uncalculated:
        raise ValueError(
            f"{path.name}, cell {uncalculated[0]} has a formula that was never calculated: open "
            "the file in Excel and save it again."
        )
    rows = [list(map(_as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    if rows and sheet.merged_cell_ranges:
        rows = _unmerged(rows, sheet.merged_cell_ranges)
    return [list(map(str.strip, row)) for row in rows]


def _check_archive(path: Path) -> None:
    with ZipFile(path) as archive:
        check_size(path.name, n_bytes=sum(part.file_size for part in archive.infolist()))
        corrupt_part = archive.testzip()
    if corrupt_part is not None:
        raise BadZipFile(f"Bad CRC-32 for file {corrupt_part!r}")


def _worksheets(path: Path) -> list[CalamineSheet]:
    """Every sheet of cells, hidden or not."""
    try:
        with CalamineWorkbook.from_path(path) as book:
            return [
                book.get_sheet_by_name(sheet.name, load_merged_cells=True)
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
            ]
    except CalamineError as error:
        if "Cell limit exceeded" in str(error):
            raise too_large(path.name) from None
        raise


def _chosen_sheet(path: Path, sheets: list[CalamineSheet], name: str | None) -> CalamineSheet:
    if not sheets:
        raise BadZipFile("it has no sheet of cells")
    tables = {sheet.name: sheet for sheet in sheets if min(_extent(sheet)) > 1}
    if name in tables:
        return tables[name]
    if name is not None or len(tables) > 1:
        raise ValueError(
            Message(
                f"{path.name} has the sheets {list(tables)}. Choose the measurements with ",
                Option("sheet"),
                ", and save a sheet of labels as a file of its own.",
            )
        )
    return next(iter(tables.values()), sheets[0])


def _extent(sheet: CalamineSheet) -> tuple[int, int]:
    """The numbers of rows and columns from A1 to the last cell in use."""
    if sheet.end is None:
        return 0, 0
    last_row, last_column = sheet.end
    return last_row + 1, last_column + 1


def _as_text(value: object) -> str:
    """A cell as text. One that shows an error, such as #DIV/0!, arrives empty."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else str(value)
    if type(value) is datetime.date:  # Excel stores a date as its midnight
        return f"{value} 00:00:00"
    return str(value)


def _unmerged(rows: list[list[str]], merged: list[Corners]) -> list[list[str]]:
    """Give a merged value to each of its rows and, unless it is a title, each of its columns."""
    cells = np.array(rows, dtype=object)
    blocks = [np.s_[top : bottom + 1, left : right + 1] for (top, left), (bottom, right) in merged]
    in_table = _is_table_row(cells, blocks)
    for block in blocks:
        block_rows, _ = block
        value = cells[block][:1, :1]  # empty, if the block lies beyond the last cell in use
        if in_table[block_rows].all():
            cells[block] = value
        else:
            cells[block][:, :1] = value
    return cells.tolist()


def _is_table_row(cells: np.ndarray, blocks: list[tuple[slice, slice]]) -> np.ndarray:
    """Whether each row has an unmerged name in the margin and two or more other values."""
    filled = cells != ""
    margin = filled.any(axis=0).argmax()
    unmerged = filled.copy()
    for block in blocks:
        unmerged[block] = False
    return unmerged[:, margin] & (filled.sum(axis=1) > 2)
