"""Finding a label, or a group, for each sample."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from dcx._engine.words import Message, Option
from dcx.datasets._formats import read_cls
from dcx.datasets._names import key, match, out_of_order
from dcx.datasets._notes import Caution, excerpt
from dcx.datasets._roles import PERSON
from dcx.datasets._rows import Rows, read_rows
from dcx.datasets._table import MISSING


class Mismatch(ValueError):
    """The labels do not fit the samples, which they may once the table is turned."""


@dataclass
class Listed:
    """Values in the order of the samples. If `numbered`, their places may be meant as ids."""

    name: str
    values: list[Any]
    notes: list[str] = field(default_factory=list)
    numbered: bool = False


@dataclass
class Sheet:
    """A second table, whose first row may or may not be a header, or else a `mapping`."""

    name: str
    rows: list[list[str]]
    column: str | None = None
    mapping: bool = False

    def find(self, ids: list[str]) -> tuple[int, dict[str, str]]:
        """The column that lists most of these samples, and the sample that each cell means."""
        columns = list(zip(*self.rows, strict=True))[: 1 if self.mapping else None]
        found = [match(set(ids), set(column)) for column in columns]
        # Row numbers, which have no heading, give way to ids that fit as well.
        at = max(range(len(found)), key=lambda j: (len(found[j]), bool(columns[j][0])))
        return at, found[at]

    def counts_rows(self, j: int) -> bool:
        """Whether a column is the unheaded row numbers that R and pandas write."""
        heading, *cells = (row[j] for row in self.rows)
        counters = (list(map(str, range(start, start + len(cells)))) for start in (0, 1))
        return not (heading or self.mapping) and cells in counters


Source = str | Listed | Sheet


def open_source(role: str, source: Any, encoding: str) -> Source:
    path, column = source if isinstance(source, tuple) and len(source) == 2 else (source, None)
    endings = r"\.(csv|tsv|txt|cls|xlsx?|gz)$"
    if isinstance(path, Path) or (
        isinstance(path, str) and (re.search(endings, path, re.I) or Path(path).is_file())
    ):
        rows = read_rows(path, encoding)
        if re.search(r"\.cls(\.gz)?$", rows.name, re.I):
            return Listed(rows.name, *read_cls(rows))
        return Sheet(rows.name, _sheet_cells(rows), column)
    if isinstance(source, str):
        return source
    if isinstance(source, pd.DataFrame) and source.shape[1] == 1:
        source = source.iloc[:, 0]
    elif isinstance(path, pd.DataFrame):
        raise TypeError(
            f"{role} is a DataFrame of several columns: give one, indexed by sample id, as in "
            "table.set_index('sample')['diagnosis']."
        )
    if not pd.api.types.is_list_like(source, allow_sets=False):
        raise TypeError(f"{role} must be a column's name, a file or a list, not {source!r}.")
    name, series = f"the list of {role}", isinstance(source, pd.Series)
    if isinstance(source, Mapping) or (series and list(source.index) != list(range(len(source)))):
        pairs = [[str(i), "" if pd.isna(value) else str(value)] for i, value in source.items()]
        return Sheet(name, [["", role], *pairs], mapping=True)
    values = list(source)
    if any(map(pd.api.types.is_list_like, values)):
        raise TypeError(f"{role} has more than one dimension: give a flat list, a value a sample.")
    return Listed(name, values, numbered=series)


def _sheet_cells(rows: Rows) -> list[list[str]]:
    lines = list(rows.lines.values())
    width = Counter(map(len, reversed(lines))).most_common(1)[0][0]
    padded = [(cells + [""] * width)[:width] for cells in lines]
    used = [j for j in range(width) if any(cells[j] for cells in padded)]
    cells = [[row[j] for j in used] for row in padded]
    top = next(i for i, row in enumerate(cells) if row[-1])
    if top > 0 and len(first := lines[top - 1]) == width - 1 > 1:
        cells[top - 1], top = ["", *first], top - 1  # R's header, one cell short
    return cells[top:]


def field_named(role: str, wanted: str, fields: dict[str, Any], table: str = "The table") -> Any:
    found = [name for name in fields if key(name) == key(wanted)]
    if not found:
        offered = sorted(fields, key=lambda name: key(wanted) not in key(name))
        raise Mismatch(
            Message(
                Option(role, wanted),
                " does not name one column, row, characteristic or file. ",
                f"{table} offers {excerpt(offered, most=12)}.",
            )
        )
    return fields[wanted if wanted in found else found[0]]


def for_samples(
    role: str, source: Source, ids: list[str], fields: dict[str, Any], join: str
) -> Listed:
    """Put the values in the samples' order. `fields` is what the main file says about them."""
    if isinstance(source, str):
        return Listed(source, field_named(role, source, fields))
    if isinstance(source, Sheet):
        if join == "id" or (source.mapping and source.find(ids)[1]):
            return _by_id(role, source, ids)
        source = _by_position(role, source, ids)
    if len(source.values) != len(ids):
        raise Mismatch(
            f"There are {len(source.values)} {role} for {len(ids)} samples, so {source.name} "
            "cannot be matched in order: give one each."
        )
    if source.numbered and join == "id":
        meant = match(set(ids), set(map(str, range(len(ids)))))
        if len(meant) == len(ids) and any(ids[int(place)] != meant[place] for place in meant):
            raise ValueError(
                f"The index of the {role} could be their places, or the sample ids "
                f"({excerpt(ids, 3)}) in another order. Pass dict({role}) to join by id, or "
                f"list({role}) by position."
            )
    return source


def recurring_people(
    ids: list[str], fields: dict[str, list[str]], sheets: list[Sheet], labels: list[Any] | None
) -> list[Any]:
    """What to pass as groups=, where the table or a sheet shows one person in two samples."""
    people: dict[Any, list[str]] = {
        name: values for name, values in fields.items() if PERSON.fullmatch(name)
    }
    for sheet in sheets:
        at, meant = sheet.find(ids)
        rows = {meant[row[at]]: row for row in sheet.rows if row[at] in meant}
        for j, name in enumerate(sheet.rows[0]):
            if PERSON.fullmatch(name):
                people[sheet.name, name] = [rows[i][j] for i in ids if i in rows]
    return [
        source
        for source, values in people.items()
        if values != labels
        and pd.Index([v for v in map(key, values) if v not in MISSING]).has_duplicates
    ]


def _column(role: str, sheet: Sheet, candidates: list[int]) -> int:
    header = sheet.rows[0]
    if not candidates:
        raise ValueError(f"{sheet.name} has only sample ids: add a column of {role}.")
    if sheet.column is not None:
        candidates = [j for j, name in enumerate(header) if key(name) == key(sheet.column)]
    if len(candidates) != 1:
        raise ValueError(
            Message(
                f"Which column of {sheet.name} holds the {role}? ",
                f"It has {excerpt(header, most=12)}: name one, as in ",
                Option(role, (sheet.name, header[-1])),
                ".",
            )
        )
    return candidates[0]


def _by_id(role: str, sheet: Sheet, ids: list[str]) -> Listed:
    at, meant = sheet.find(ids)
    listed = set(meant.values())
    if absent := [name for name in ids if name not in listed]:
        if not listed:
            _refuse_another_order(sheet, ids)
            raise Mismatch(
                Message(
                    f"No sample id in the table ({excerpt(ids, 3) or 'it has none'}) is in ",
                    f"{sheet.name} ({excerpt((row[0] for row in sheet.rows[1:]), 3)}). ",
                    "If both list the samples in the same order, pass ",
                    Option("join", "position"),
                    ".",
                )
            )
        raise Mismatch(
            Message(
                f"{sheet.name} has no line for {excerpt(absent)}. ",
                "Add them, spelt as in the table, or name in ",
                Option("ignore"),
                " whatever is not a sample.",
            )
        )
    column = _column(role, sheet, [j for j in range(len(sheet.rows[0])) if j != at])
    found: dict[str, str] = {}
    for cell, value in ((row[at], row[column]) for row in sheet.rows if row[at] in meant):
        if key(first := found.setdefault(meant[cell], value)) != key(value):
            raise ValueError(
                f"{sheet.name} gives sample {cell} both {first!r} and {value!r}: keep one of those "
                "lines."
            )
    notes = []
    if pairs := sorted(f"{name} with {c}" for c, name in meant.items() if key(c) != key(name)):
        notes.append(f"Ids spelt otherwise in {sheet.name} were matched: {excerpt(pairs, 3)}.")
    if sheet.counts_rows(at) and len(sheet.rows) - 1 == len(ids) and list(found) != ids:
        doubt = "were taken for ids. If they only count its lines, pass "
        notes.append(
            Caution(f"The row numbers of {sheet.name} {doubt}", Option("join", "position"), ".")
        )
    return Listed(sheet.name, [found[name] for name in ids], notes)


def _by_position(role: str, sheet: Sheet, ids: list[str]) -> Listed:
    _refuse_another_order(sheet, ids)
    width = len(sheet.rows[0])
    column = _column(role, sheet, list(range(min(1, width - 1), width)))
    values = [row[column] for row in sheet.rows]
    # A header is a value that no sample has, but so may the first sample's group be.
    lone = key(values[0]) not in map(key, values[1:])
    if sheet.mapping or (lone and (role == "labels" or len(values) != len(ids))):
        del values[0]
    return Listed(sheet.name, values)


def _refuse_another_order(sheet: Sheet, ids: list[str]) -> None:
    """Stop if the ids show that a join by position would give samples each other's values."""
    if len(sheet.rows) - len(ids) not in (0, 1):
        return
    for j, cells in enumerate(zip(*sheet.rows, strict=True)):
        if not sheet.counts_rows(j) and (pair := out_of_order(ids, cells[-len(ids) :])):
            raise Mismatch(
                Message(
                    f"{sheet.name} seems to list the samples in another order (its {pair[1]} is "
                    f"like {pair[0]}), so it cannot be joined by position. Spell the ids alike in "
                    "both and leave ",
                    Option("join"),
                    " out, or give the values as a list.",
                )
            )
