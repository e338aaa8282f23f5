"""Set every table with booktabs, and let a long one run over pages."""

from docutils import nodes

from _ext.pdf.columns import GAP, MEASURE, Cell, Row, column_widths, count_lines, measure_row
from _ext.pdf.markup import joined, latex

# A table with more lines may run over pages.
MOST_LINES_OF_NUMBERS = 16
MOST_LINES_OF_PROSE = 8
ROOM_FOR_HEADING_AND_ROWS = "\n\\Needspace{12\\baselineskip}"


def set_cell(cell: Cell, width: float, *, heading: bool) -> nodes.inline:
    if cell.span > 1:
        return joined(rf"\multicolumn{{{cell.span}}}{{c}}{{\dcxhead{{", cell.content, "}}")
    if not heading:
        return joined("{", cell.content, "}")
    if cell.full_width <= width:
        return joined(r"\dcxhead{", cell.content, "}")
    side = r"\raggedleft" if cell.right_aligned else r"\raggedright"
    return joined(rf"\dcxtallhead{{{width:.2f}em}}{{{side}}}{{", cell.content, "}")


def rule_under(cell: Cell, row: Row) -> str:
    """The rule under a cell that spans columns, trimmed on each side that has a neighbour."""
    trim = ""
    if cell is not row[0]:
        trim += "l"
    if cell is not row[-1]:
        trim += "r"
    return rf"\cmidrule({trim}){{{cell.column + 1}-{cell.column + cell.span}}}"


def set_row(row: Row, widths: list[float], *, heading: bool) -> nodes.inline:
    line = nodes.inline()
    for cell in row:
        if cell is not row[0]:
            line += latex(" & ")
        line += set_cell(cell, widths[cell.column], heading=heading)
    line += latex(r"\tabularnewline")
    for cell in row:
        if cell.span > 1:
            line += latex(rule_under(cell, row))
    return line


def set_head(head: list[Row], widths: list[float], *, long: bool) -> nodes.inline:
    lines = nodes.inline()
    for row in head:
        lines += set_row(row, widths, heading=True)
        lines += latex("\n")
    if head:
        lines += latex("\\midrule\n")
    if long:
        lines += latex("\\endhead\n")
    return lines


def set_body(body: list[Row], widths: list[float], *, long: bool, spaced: bool) -> nodes.inline:
    lines = nodes.inline()
    last = len(body) - 1
    for position, row in enumerate(body):
        lines += set_row(row, widths, heading=False)
        # No row is left alone at the top or foot of a page.
        if long and position in (0, last - 1, last):
            lines += latex(r"\noalign{\nobreak}")
        if spaced and position < last:
            lines += latex(r"\dcxrowspace")
        lines += latex("\n")
    return lines


def column_types(widths: list[float], wrapped: set[int], right_aligned: set[int]) -> str:
    types = ""
    for column, width in enumerate(widths):
        if column in wrapped:
            types += f"P{{{width:.2f}em}}"
        elif column in right_aligned:
            types += "r"
        else:
            types += "l"
    return types


def typeset(table: nodes.table) -> nodes.inline:
    rows = list(table.findall(nodes.row))
    head = [measure_row(row) for row in rows if isinstance(row.parent, nodes.thead)]
    body = [measure_row(row) for row in rows if isinstance(row.parent, nodes.tbody)]
    widths = column_widths(head, body)
    cells = [cell for row in body for cell in row]
    wrapped = {cell.column for cell in cells if cell.full_width > widths[cell.column]}
    right_aligned = {cell.column for cell in cells if cell.right_aligned}
    types = column_types(widths, wrapped, right_aligned)

    # A table that breaks over pages cannot be shrunk to fit.
    fits = sum(widths) + GAP * (len(widths) - 1) <= MEASURE
    most_lines = MOST_LINES_OF_PROSE if wrapped else MOST_LINES_OF_NUMBERS
    long = fits and count_lines(body, widths) > most_lines
    environment = "dcxlongtable" if long else "dcxtable"

    return joined(
        f"\n\\begin{{{environment}}}{{@{{}}{types}@{{}}}}\n\\toprule\n",
        [set_head(head, widths, long=long)],
        [set_body(body, widths, long=long, spaced=bool(wrapped))],
        f"\\bottomrule\n\\end{{{environment}}}\n",
    )


def set_tables(tree: nodes.document) -> None:
    for table in list(tree.findall(nodes.table)):
        # Sphinx keeps the tables that it must number or link to.
        if table["ids"]:
            continue
        holder = table.parent
        previous = holder[holder.index(table) - 1]
        if isinstance(previous, nodes.title):
            holder.insert(0, latex(ROOM_FOR_HEADING_AND_ROWS))
        holder.replace(table, typeset(table))
