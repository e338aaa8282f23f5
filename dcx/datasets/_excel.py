"""From a workbook to rows of text cells."""

import io
import re
from pathlib import Path
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

import numpy as np
import pandas as pd
from openpyxl.reader.workbook import WorkbookParser
from openpyxl.utils import range_boundaries

from dcx._engine.words import Message, Option


def read_sheet(path: Path, sheet: str | None) -> list[list[str]]:
    book = pd.read_excel(path, None, header=None, dtype=str, na_filter=False, engine="openpyxl")
    filled = [name for name, table in book.items() if min(table.shape) > 1]
    if sheet not in filled and (sheet is not None or len(filled) > 1):
        raise ValueError(
            Message(
                f"{path.name} has the sheets {filled}. Choose the measurements with ",
                Option("sheet"),
                ", and save a sheet of labels as a file of its own.",
            )
        )
    sheet = sheet or [*filled, *book][0]
    cells = book[sheet].fillna("").to_numpy(dtype=object, copy=True)
    merged, unsaved = _merged_and_unsaved(path, sheet)
    if unsaved:
        raise ValueError(
            f"{path.name}, cell {unsaved[0]} has a formula that was never calculated: open the "
            "file in Excel and save it again."
        )
    if merged and cells.size:
        _spread(cells, merged)
    return [[cell.strip() for cell in row] for row in cells]


def _merged_and_unsaved(path: Path, sheet: str) -> tuple[list[str], list[str]]:
    """The merged ranges, and the formulas without a value. pandas shows blanks or zeros."""
    with ZipFile(path) as archive:
        workbook = WorkbookParser(archive, "xl/workbook.xml")
        workbook.parse()
        xml = archive.read({s.name: link.target for s, link in workbook.find_sheets()}[sheet])
        stale = re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml"))
    merged, formulas = [], {}
    if any(tag in xml for tag in (b"f>", b"mergeCell")):
        for _, node in iterparse(io.BytesIO(xml)):
            if node.tag.endswith("}mergeCell"):
                merged.append(node.attrib["ref"])
            elif node.tag.endswith("}c"):
                if node.find("{*}f") is not None:
                    empty = "" if node.get("t") == "str" else None  # "" is a value too
                    formulas[node.get("r", "?")] = node.findtext("{*}v") or empty
                node.clear()
    # XlsxWriter saves 0 for every formula, and asks Excel to calculate them on opening.
    placeholders = stale and set(formulas.values()) == {"0"}
    return merged, [cell for cell, value in formulas.items() if placeholders or value is None]


def _spread(cells: np.ndarray, merged: list[str]) -> None:
    """Give a merged value to each of its rows and, unless it is a title, each of its columns."""
    bounds = map(range_boundaries, merged)
    blocks = [np.s_[top - 1 : bottom, left - 1 : right] for left, top, right, bottom in bounds]
    single = cells != ""
    margin, wide = single.any(axis=0).argmax(), single.sum(axis=1) > 2
    for block in blocks:
        single[block] = False
    named = single[:, margin] & wide
    for block in blocks:
        width = None if named[block[0]].all() else 1
        cells[block][:, :width] = cells[block][:1, :1]
