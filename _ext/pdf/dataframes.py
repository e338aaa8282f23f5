"""Read a pandas table, and any paragraphs beside it, from its HTML form."""

import re
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag
from docutils import nodes

NUMBER = re.compile(r"[-+]?\d*\.?\d+(e[-+]?\d+)?%?( ± .+)?")


class Cell(NamedTuple):
    text: str
    span: int = 1  # in columns


Row = list[Cell]
BLANK = Cell("")


def from_html(html: BeautifulSoup) -> list[nodes.Element]:
    parts = []
    for tag in html.find_all(["table", "p"]):
        if tag.name == "table":
            parts.append(table_node(tag))
        else:
            paragraph = nodes.paragraph("", tag.get_text())
            parts.append(nodes.container("", paragraph, classes=["dcx-remark"]))
    return parts


def span_of(cell: Tag, attribute: str) -> int:
    return int(str(cell.get(attribute, "1")))


def read_rows(tags: list[Tag]) -> list[Row]:
    """The rows, with blanks under any cell that spans several."""
    rows = []
    free_from: dict[int, int] = {}  # for a column, the first row that is free again
    for number, tag in enumerate(tags):
        row: Row = []
        for cell in tag.find_all(["th", "td"]):
            while free_from.get(len(row), 0) > number:
                row.append(BLANK)
            free_from[len(row)] = number + span_of(cell, "rowspan")
            row.append(Cell(cell.get_text().strip(), span=span_of(cell, "colspan")))
        rows.append(row)
    return rows


def arrange_names(head: list[Row], n_index_columns: int) -> list[Row]:
    """pandas stacks the names of the columns and of the index in the corner, a row for each."""
    if not head or not n_index_columns:
        return head
    corner = [BLANK] * n_index_columns
    last_row_has_labels = any(cell.text for cell in head[-1][n_index_columns:])
    if len(head) == 1 or last_row_has_labels:
        levels = head
        index_names = corner
    else:
        levels = head[:-1]
        index_names = head[-1][:n_index_columns]

    columns_name = levels[-1][n_index_columns - 1].text
    labels = levels[-1][n_index_columns:]
    if not columns_name:
        return [*levels[:-1], index_names + labels]
    if len(levels) == 1:
        name_over_labels = [*corner, Cell(columns_name, span=len(labels))]
        return [name_over_labels, index_names + labels]
    return head


def entry_node(cell: Cell, *, numeric: bool) -> nodes.entry:
    text = cell.text
    if NUMBER.fullmatch(text):
        text = text.replace("-", "−")
    side = "text-right" if numeric else "text-left"
    return nodes.entry("", nodes.paragraph("", text), morecols=cell.span - 1, classes=[side])


def row_node(row: Row, numeric_columns: set[int]) -> nodes.row:
    node = nodes.row()
    column = 0
    for cell in row:
        node.append(entry_node(cell, numeric=column in numeric_columns))
        column += cell.span
    return node


def table_node(html: Tag) -> nodes.table:
    n_index_columns = len(html.select("tbody tr:first-child th"))
    head = arrange_names(read_rows(html.select("thead tr")), n_index_columns)
    body = read_rows(html.select("tbody tr"))
    first_row = body[0] if body else head[0]
    n_columns = sum(cell.span for cell in first_row)
    numeric_columns = {
        column
        for column in range(n_index_columns, n_columns)
        if any(NUMBER.fullmatch(row[column].text) for row in body)
    }
    head_node = nodes.thead("", *[row_node(row, numeric_columns) for row in head])
    body_node = nodes.tbody("", *[row_node(row, numeric_columns) for row in body])
    return nodes.table("", nodes.tgroup("", head_node, body_node, cols=n_columns))
