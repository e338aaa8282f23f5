"""A row for each student and a column for each assignment, laid out for a platform to take back."""

import re

from .assignments import Assignment
from .names import title_pattern
from .roster import Roster
from .sheets import Row

Totals = dict[tuple[str, str], float]  # by student and assignment

# What platforms put round a title, as in "Assignment: title (Real)" or "title [Total Pts: 7] |42".
BEFORE_TITLE = r"(?:\w+: )?"
AFTER_TITLE = r"(?: \((?:\d+|Real)\)| \[.*\] *\|\d+)?"
MOODLES_BLANK = "-"


def gradebook(totals: Totals, assignments: list[Assignment], roster: Roster | None) -> list[Row]:
    if roster:
        return _for_platform(totals, assignments, roster)
    return _plain(totals, assignments)


def _plain(totals: Totals, assignments: list[Assignment]) -> list[Row]:
    titles = [assignment.name for assignment in assignments]
    students = {student for student, _ in totals}
    table: list[Row] = [["student", *titles]]
    for student in sorted(students, key=str.casefold):
        marks = [totals.get((student, title), "") for title in titles]
        table.append([student, *marks])
    return table


def _for_platform(totals: Totals, assignments: list[Assignment], roster: Roster) -> list[Row]:
    kept = roster.kept_columns
    columns = {one.name: _platforms_column(one.name, roster.header) for one in assignments}

    header: Row = [roster.header[column] for column in kept]
    for title, column in columns.items():
        header.append(title if column is None else roster.header[column])
    table = [header]

    if roster.has_points_row:
        blanks = [""] * (len(kept) - 1)
        points = [assignment.out_of for assignment in assignments]
        table.append(["Points Possible", *blanks, *points])

    for student, exported in zip(roster.labels, roster.rows, strict=True):
        row: Row = [exported[column] for column in kept]
        for title, column in columns.items():
            # Where we have no mark, the upload must not erase one that was typed on the platform.
            row.append(totals.get((student, title), _typed_mark(exported, column)))
        table.append(row)
    return table


def _platforms_column(title: str, header: list[str]) -> int | None:
    """The platform's own column for an assignment: its header has the ID that an upload needs."""
    pattern = f"{BEFORE_TITLE}(?:{title_pattern([title])}){AFTER_TITLE}"
    columns = [
        column
        for column, text in enumerate(header)
        if re.fullmatch(pattern, text, re.IGNORECASE) and not text.startswith("Feedback")
    ]
    return columns[0] if len(columns) == 1 else None


def _typed_mark(row: list[str], column: int | None) -> str:
    if column is None or row[column] == MOODLES_BLANK:
        return ""
    return row[column]
