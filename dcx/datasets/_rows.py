"""From a file to rows of text cells."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from dcx._engine.words import Message, Option

MAX_BYTES = 250_000_000
MAX_CELLS = 30_000_000
GEO_BEGIN = "!series_matrix_table_begin"
CLS_START = re.compile(r"\s*\d+[ \t]+\d+[ \t]+1\s+#")


@dataclass
class Rows:
    """A file's rows that are not empty, by line number."""

    name: str
    lines: dict[int, list[str]]
    separator: str = ""


def read_rows(path: str | Path, encoding: str, sheet: str | None = None) -> Rows:
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path.absolute()}: check the path.")
    if path.suffix.lower() in (".xls", ".ods", ".zip"):
        raise ValueError(f"{path.name} is not a form that is read: save it as .xlsx or .csv.")
    try:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            from dcx.datasets._excel import read_sheet  # openpyxl is slow to import

            with ZipFile(path) as archive:
                _check_size(path.name, sum(part.file_size for part in archive.infolist()))
            rows = Rows(path.name, dict(enumerate(read_sheet(path, sheet), 1)))
        else:
            rows = _delimited(path.name, _text(path, encoding))
    except (gzip.BadGzipFile, BadZipFile, EOFError, zlib.error) as error:
        raise ValueError(
            f"{path.name} is damaged, or is not what its ending says ({error}): save it again."
        ) from None
    rows.lines = {line: cells for line, cells in rows.lines.items() if any(cells)}
    if not rows.lines:
        raise ValueError(f"{path.name} is empty: check that it is the right file.")
    return rows


def _check_size(name: str, size: int, cells: int = 0) -> None:
    if size > MAX_BYTES or cells > MAX_CELLS:
        raise ValueError(
            f"{name} is over the limit of {MAX_BYTES / 1e6:g} MB, uncompressed, or {MAX_CELLS:,} "
            "cells. Load it with pandas and pass the table to dcx.selection.compare."
        )


def _text(path: Path, encoding: str) -> str:
    _check_size(path.name, path.stat().st_size)
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    _check_size(path.name, len(content))
    try:
        return content.decode(encoding)
    except UnicodeDecodeError:
        raise ValueError(
            Message(
                f"{path.name} is not {encoding.removesuffix('-sig')} text. Save it as ",
                "“CSV UTF-8”, or name its encoding, such as ",
                Option("encoding", "cp1252"),
                " or ",
                Option("encoding", "utf-16"),
                ".",
            )
        ) from None


def _delimited(name: str, text: str) -> Rows:
    gct = re.match(r'\s*"?#1\.[23]\b', text)
    tabbed = (gct or GEO_BEGIN in text) and "\t" in text
    separator = "\t" if tabbed else " " if CLS_START.match(text) else _separator(text)
    _check_size(name, 0, text.count(separator))
    if gct and tabbed:  # GCT has no quoting, so a quote that its own cell leaves open is text
        text = re.sub(r'"(?<![^\t\r\n]")([^"\t\r\n]*)(?=[\t\r\n])', r'"""\1"', text)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    lines, start = {}, 1
    try:
        for cells in reader:
            if reader.line_num > start and any(
                cell.count(separator) > len(cells) for cell in cells
            ):
                raise csv.Error("a cell swallows the lines after it")
            lines[start], start = list(map(str.strip, cells)), reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{name}, line {start}: {error}. Look for an unclosed quote.") from None
    return Rows(name, lines, separator)


def _separator(text: str) -> str:
    """The mark that cuts the last lines most evenly, then into the most numbers; or a space."""
    tail = [line for line in text.rstrip()[-5_000_000:].splitlines() if line.strip()][-20:]
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in tail]
    merits = {}
    for mark in "\t;,|":
        cuts = Counter(line.count(mark) for line in unquoted if mark in line)
        if cuts and 2 * cuts.total() >= len(tail):
            cells = (cell for line in tail for cell in line[:2000].split(mark))
            numbers = sum(bool(re.fullmatch(r'"?[-+−\d.,eE ]+"?', cell)) for cell in cells)
            merits[mark] = max(cuts.values()), numbers
    return max(merits, key=merits.__getitem__, default=" ")
