"""From a file to rows of text cells."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from dcx._engine.words import Message, Option
from dcx.datasets import _limits as limits
from dcx.datasets._excel import WORKBOOK_ERRORS, read_sheet

GEO_BEGIN = "!series_matrix_table_begin"
GCT_START = re.compile(r'\s*"?#1\.[23]\b')
CLS_START = re.compile(r"\s*\d+[ \t]+\d+[ \t]+1\s+#")
# A quote at the start of a cell, and the rest of that cell if no quote closes it.
OPEN_QUOTE = re.compile(r'"(?<![^\t\r\n]")([^"\t\r\n]*)(?=[\t\r\n])')
QUOTED = re.compile(r'"[^"]*"')
NUMBER_LIKE = re.compile(r'"?[-+−\d.,eE ]+"?')

# The separator is judged from the end of a file, since titles and remarks stand at its start.
TAIL_LINES = 20
TAIL_CHARACTERS = 5_000_000
CHARACTERS_OF_A_LINE = 2000


@dataclass
class Rows:
    """A file's rows that are not empty, by line number."""

    name: str
    lines: dict[int, list[str]]
    separator: str = ""


def read_rows(path: str | Path, encoding: str, sheet: str | None = None) -> Rows:
    path = Path(path).expanduser()
    ending = path.suffix.lower()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path.absolute()}: check the path.")
    if ending in (".xls", ".ods", ".zip"):
        raise ValueError(f"{path.name} is not a form that is read: save it as .xlsx or .csv.")
    try:
        if ending in (".xlsx", ".xlsm"):
            rows = Rows(path.name, dict(enumerate(read_sheet(path, sheet), start=1)))
        else:
            rows = _delimited(path.name, _text(path, encoding))
    except (gzip.BadGzipFile, EOFError, zlib.error, *WORKBOOK_ERRORS) as error:
        raise ValueError(
            f"{path.name} is damaged, or is not what its ending says ({error}): save it again."
        ) from None
    rows.lines = {line: cells for line, cells in rows.lines.items() if any(cells)}
    if not rows.lines:
        raise ValueError(f"{path.name} is empty: check that it is the right file.")
    return rows


def _text(path: Path, encoding: str) -> str:
    limits.check_size(path.name, n_bytes=path.stat().st_size)
    compressed = path.suffix.lower() == ".gz"
    with gzip.open(path) if compressed else path.open("rb") as file:
        content = file.read(limits.MAX_BYTES + 1)
    limits.check_size(path.name, n_bytes=len(content))
    try:
        return content.decode(encoding)
    except LookupError:
        unknown = Option("encoding", encoding)
        raise ValueError(Message(unknown, " is not an encoding: try cp1252 or utf-16.")) from None
    except UnicodeDecodeError:
        raise ValueError(
            Message(
                f"{path.name} is not {encoding.removesuffix('-sig')} text. Save it as "
                "“CSV UTF-8”, or name its encoding, such as ",
                Option("encoding", "cp1252"),
                " or ",
                Option("encoding", "utf-16"),
                ".",
            )
        ) from None


def _delimited(name: str, text: str) -> Rows:
    separator = _separator(text)
    limits.check_size(name, n_cells=text.count(separator))
    if GCT_START.match(text) and separator == "\t":
        # GCT has no quoting, so a quote that its own cell leaves open is text.
        text = OPEN_QUOTE.sub(r'"""\1"', text)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    lines = {}
    line = 1  # on which the next row starts
    try:
        for cells in reader:
            spans_lines = reader.line_num > line
            if spans_lines and any(cell.count(separator) > len(cells) for cell in cells):
                raise csv.Error("a cell swallows the lines after it")
            lines[line] = list(map(str.strip, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{name}, line {line}: {error}. Look for an unclosed quote.") from None
    return Rows(name, lines, separator)


def _separator(text: str) -> str:
    """The separator that the file's format prescribes, or else the likeliest."""
    is_gct_or_geo = GCT_START.match(text) or GEO_BEGIN in text
    if is_gct_or_geo and "\t" in text:
        return "\t"
    if CLS_START.match(text):
        return " "
    return _likeliest_separator(text)


def _likeliest_separator(text: str) -> str:
    """The mark that cuts the last lines most evenly, then into the most numbers; or a space."""
    last_lines = text.rstrip()[-TAIL_CHARACTERS:].splitlines()
    tail = [line for line in last_lines if line.strip()][-TAIL_LINES:]
    unquoted = [QUOTED.sub("", line) for line in tail]
    merits = {}
    for mark in "\t;,|":
        lines_by_cuts = Counter(line.count(mark) for line in unquoted if mark in line)
        cuts_half_of_the_lines = 2 * lines_by_cuts.total() >= len(tail)
        if lines_by_cuts and cuts_half_of_the_lines:
            cells = (cell for line in tail for cell in line[:CHARACTERS_OF_A_LINE].split(mark))
            n_numbers = sum(1 for cell in cells if NUMBER_LIKE.fullmatch(cell))
            n_even_lines = max(lines_by_cuts.values())
            merits[mark] = (n_even_lines, n_numbers)
    return max(merits, key=lambda mark: merits[mark], default=" ")
