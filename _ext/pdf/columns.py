"""Size a table's columns so that it fits and no word is broken.

Every width is in ems of the tables' type, as set in latex/dcxblocks.sty.
"""

import re
from dataclasses import dataclass
from math import ceil

from docutils import nodes

MEASURE = 41.3  # the width of the page's text
GAP = 1.2  # between columns
NARROWEST = 6  # no column is squeezed below this
STEP = 0.1  # spare room is shared out this much at a time

# Estimates, a little generous.
LETTER_WIDTHS = {" .,:;ijl'’!|": 0.29, "ftrsI()[]-/": 0.39, "mwMW%": 0.92, "bdghnpqu±×=−+": 0.61}
CAPITAL_WIDTH = 0.75
OTHER_LETTER_WIDTH = 0.52
CODE_LETTER_WIDTH = 0.53
SPACE_WIDTH = 0.27
WORD_MARGIN = 0.2


@dataclass
class Cell:
    content: list[nodes.Node]
    column: int
    span: int
    right_aligned: bool
    full_width: float  # on one line
    least_width: float  # that of its longest word


Row = list[Cell]


def letter_width(letter: str) -> float:
    for letters, width in LETTER_WIDTHS.items():
        if letter in letters:
            return width
    return CAPITAL_WIDTH if letter.isupper() else OTHER_LETTER_WIDTH


def word_widths(entry: nodes.entry) -> list[float]:
    widths = [0.0]
    for text in entry.findall(nodes.Text):
        letters = text.astext()
        if isinstance(text.parent, nodes.math):
            letters = re.sub(r"[ {}^_]", "", letters)
            letters = re.sub(r"\\[a-zA-Z]+", "n", letters)  # a command is about one letter wide
        for letter in letters:
            if letter.isspace():
                widths.append(0.0)
            elif isinstance(text.parent, nodes.literal):
                widths[-1] += CODE_LETTER_WIDTH
            else:
                widths[-1] += letter_width(letter)
    return widths


def run_together(entry: nodes.entry) -> list[nodes.Node]:
    """The contents of the entry's paragraphs, with a space between one and the next."""
    content = []
    for position, paragraph in enumerate(entry):
        if position > 0:
            content.append(nodes.Text(" "))
        content.extend(paragraph.children)
    return content


def measure_row(row: nodes.row) -> Row:
    cells = []
    column = 0
    for entry in row:
        words = word_widths(entry)
        cell = Cell(
            content=run_together(entry),
            column=column,
            span=entry.get("morecols", 0) + 1,
            right_aligned="text-right" in entry["classes"],
            full_width=sum(words) + SPACE_WIDTH * len(words),
            least_width=max(words) + WORD_MARGIN,
        )
        cells.append(cell)
        column += cell.span
    return cells


def count_lines(rows: list[Row], widths: list[float]) -> int:
    def lines_in(cell: Cell) -> int:
        room = sum(widths[cell.column : cell.column + cell.span])
        return ceil(cell.full_width / room - 1e-9)  # a cell that just fits takes one line

    return sum(max(lines_in(cell) for cell in row) for row in rows)


def cells_by_column(head: list[Row], body: list[Row]) -> list[list[Cell]]:
    """Each column's cells, less those that span several."""
    first_row = body[0] if body else head[0]
    n_columns = sum(cell.span for cell in first_row)
    cells = [cell for row in head + body for cell in row if cell.span == 1]
    return [[cell for cell in cells if cell.column == column] for column in range(n_columns)]


def least_widths(columns: list[list[Cell]], body: list[Row]) -> list[float]:
    """Room for each column's longest word, and for the whole of a number or a short text."""
    widths = [max(cell.least_width for cell in cells) for cells in columns]
    for row in body:
        for cell in row:
            stays_whole = cell.right_aligned or cell.full_width < NARROWEST + 1
            needed = cell.full_width if stays_whole else NARROWEST
            widths[cell.column] = max(widths[cell.column], needed)
    return widths


def column_widths(head: list[Row], body: list[Row]) -> list[float]:
    """Give each column the least that it needs, and share the rest by the text that wraps."""
    columns = cells_by_column(head, body)
    room = MEASURE - GAP * (len(columns) - 1)
    full_widths = [max(cell.full_width for cell in cells) for cells in columns]
    if sum(full_widths) <= room:
        return full_widths

    widths = least_widths(columns, body)

    def crowding(column: int) -> float:
        wrapped = [cell.full_width for cell in columns[column] if cell.full_width > widths[column]]
        return sum(wrapped) / widths[column] ** 1.5

    while sum(widths) + STEP <= room:
        most_crowded = max(range(len(columns)), key=crowding)
        widths[most_crowded] += STEP
    return widths
