"""Reading a user's file of measurements and labels."""

import warnings
from collections.abc import Sequence
from itertools import chain, compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dcx._engine.inputs import recodings
from dcx._engine.words import Message, Option, message_of
from dcx.datasets._classes import tidy
from dcx.datasets._dataset import Dataset
from dcx.datasets._formats import find_table
from dcx.datasets._labels import (
    Listed,
    Mismatch,
    Sheet,
    Source,
    field_named,
    for_samples,
    open_source,
    recurring_people,
)
from dcx.datasets._layout import Layout, Request
from dcx.datasets._names import key
from dcx.datasets._notes import Caution, excerpt
from dcx.datasets._roles import SUSPECT, called
from dcx.datasets._rows import read_rows
from dcx.datasets._table import MISSING, parse_numbers

ONE = {"labels": "label", "groups": "group", "batches": "batch"}


def read(
    path: str | Path,
    labels: Any = None,
    groups: Any = None,
    samples: str | None = None,
    *,
    batches: Any = None,
    join: str = "id",
    ignore: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    missing: str | float | Sequence[str | float] = (),
    keep_case: bool | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
) -> Dataset:
    """Read a table of measurements. Display the result to check what was understood.

    Parameters
    ----------
    path : str or Path
        Delimited text, an R export, a GCT file or a GEO series matrix, each perhaps gzipped, or
        an .xlsx workbook. The limit is 250 MB, uncompressed, and 30 million cells.
    labels : optional
        The name of a column, a row or a GEO characteristic; a CLS file; a second table with
        sample ids, or ``(file, column)`` if it has several columns; a dict or a Series by id;
        or a list. A sample whose label is blank is left out, with a warning.
    groups : optional
        Which samples belong together, such as a patient's; given in any of the same ways.
    samples : "rows" or "columns", optional
        Needed only if the labels do not settle it.
    batches : optional
        Which samples were measured together, such as on one day; given as `groups` is.
    join : "id" or "position"
        How the lines of a second table are matched to the samples.
    ignore : list of str
        Columns or rows of numbers that are not measurements, such as an age.
    keep : list of str
        Columns or rows to keep though they look like ids or totals, or a class such as "null".
    missing : list of str or float
        Further marks for a missing value or label, such as "ND" or -999.
    keep_case : bool, optional
        Whether labels that differ only in case are different classes. Needed for AA, Aa and aa.
    sheet : str, optional
        Needed only if a workbook has several.
    decimal : "." or ",", optional
        Needed only if every number could be read both ways, as 1,234 can.
    encoding : str
        Needed only if a text file is not UTF-8, such as "cp1252".

    Returns
    -------
    Dataset
        Pass its ``X``, ``y``, ``groups`` and ``batches`` to :func:`dcx.selection.analyse`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "study.csv")
    ...     _ = file.write_text("id;diagnosis;TP53\\n1;ill;0,5\\n2;well;1,5\\n3;Ill;\\n")
    ...     print(read(file, labels="diagnosis"))
    samples    3: 1, 2, 3
    features   1: TP53
    classes    ill (2), well (1)
    missing    1 value(s)
    notes      Samples are in rows. “Ill” was read as “ill”.
    """
    for name, value, allowed in (
        ("samples", samples, ("rows", "columns", None)),
        ("join", join, ("id", "position")),
        ("decimal", decimal, (".", ",", None)),
    ):
        if value not in allowed:
            raise ValueError(f"{name} must be {allowed[0]!r} or {allowed[1]!r}, not {value!r}.")
    given = {"labels": labels, "groups": groups, "batches": batches}
    sources = {role: open_source(role, s, encoding) for role, s in given.items() if s is not None}
    named = {key(source) for source in sources.values() if isinstance(source, str)}
    sheets = [s for s in sources.values() if isinstance(s, Sheet) and (s.mapping or join == "id")]
    asked, marks = Request(named, _keys(ignore), _keys(keep), sheets), MISSING | _keys(missing)

    rows = read_rows(path, encoding, sheet)
    table = find_table(rows, {row[0] for s in sheets for row in s.rows if row[0] and any(row[1:])})
    if table.annotations and samples == "rows":
        raise ValueError(
            Message(
                f"A file like {table.name} has samples in columns: leave ",
                Option("samples"),
                " out.",
            )
        )
    numbers = parse_numbers(table, rows.separator, decimal, marks)
    ways = ["columns"] if table.annotations else [samples] if samples else ["rows", "columns"]
    layouts = [Layout(table, numbers, way == "rows", asked) for way in ways]
    _check_names(layouts, {"ignore": asked.ignored, "keep": asked.kept - marks})
    layout, found = _fitting(layouts, sources, join)
    data = _assemble(layout, found, marks - asked.kept, keep_case)
    for note in data.notes:
        if isinstance(note, Caution):
            warnings.warn(note, stacklevel=2)
    return data


def _keys(names: Any) -> set[str]:
    return set(map(key, names if pd.api.types.is_list_like(names) else [names]))


def _check_names(layouts: list[Layout], arguments: dict[str, set[str]]) -> None:
    table = layouts[0].table
    names = chain(table.cells[0], table.cells[:, 0], *(layout.names for layout in layouts))
    known = set(map(key, names)) if any(arguments.values()) else set()
    for argument, keys in arguments.items():
        if unknown := keys - known:
            raise ValueError(
                Message(
                    f"{table.name} has no column or row {excerpt(unknown)}: correct ",
                    Option(argument),
                    ".",
                )
            )


def _fitting(
    layouts: list[Layout], sources: dict[str, Source], join: str
) -> tuple[Layout, dict[str, Listed]]:
    """Return the one layout in which every sample finds its label and group."""
    name = layouts[0].table.name
    layouts = [layout for layout in layouts if layout.rows.any() and layout.columns.any()]
    if not layouts:
        raise ValueError(
            f"{name} has no column of measurements: they must be plain numbers, without units or "
            "thousands separators."
        )
    if all(layout.headless for layout in layouts):
        raise _no_header(layouts[0])
    offers = {layout: layout.fields for layout in layouts}
    for role, source in sources.items():
        if isinstance(source, str):  # a misspelt name is wrong whichever way the table lies
            field_named(role, source, dict.fromkeys(chain(*offers.values())), name)
    fits, failures = [], []
    for layout, fields in offers.items():
        found = {}
        try:
            for role, source in sources.items():
                found[role] = for_samples(role, source, layout.ids, fields, join)
            fits.append((layout, found))
        except Mismatch as error:
            way = "rows" if layout.in_rows else "columns"
            failures.append((len(found), Message(f"With samples in {way}: ", message_of(error))))
    if not fits:
        furthest = max(failures)[0]
        reasons = [reason for progress, reason in failures if progress == furthest]
        roles = "labels, groups or batches" if "batches" in sources else "labels or groups"
        raise ValueError(Message.joined("\n", [f"{name} does not match its {roles}.", *reasons]))
    if len(fits) > 1 and isinstance(sources.get("labels"), str):
        # The corner cell heads both a row and a column; labels are the one that repeats itself.
        fits = [fit for fit in fits if pd.Index(fit[1]["labels"].values).has_duplicates] or fits
    elif len(fits) > 1:
        # The features X1, X2 are not the samples 1, 2 if more samples match as they are spelt.
        fewer, more = sorted(fits, key=lambda fit: len(fit[0].ids))
        rewritten = [any(values.notes for values in fit[1].values()) for fit in (fewer, more)]
        fits = [more] if rewritten == [True, False] else fits
    if len(fits) > 1:
        raise ValueError(
            Message(
                f"{name} could hold {len(fits[0][0].ids):,} samples in rows or "
                f"{len(fits[1][0].ids):,} in columns: pass ",
                Option("samples", "rows"),
                " or ",
                Option("samples", "columns"),
                ".",
            )
        )
    return fits[0]


def _no_header(layout: Layout) -> ValueError:
    return ValueError(
        f"{layout.table.name}, line {layout.table.lines[0]} should be the header, but does not "
        "name every column of numbers. Add the names, and check that they stand over the right "
        "columns. If the names are numbers, head the column of ids with “id”."
    )


def _measurements(layout: Layout) -> pd.DataFrame:
    table, block = layout.table, np.ix_(layout.rows, layout.columns)
    if layout.headless or "" in layout.header[layout.columns]:
        raise _no_header(layout)
    if len(slips := np.argwhere(layout.numbers.text[block])):
        i, j = block[0].flat[slips[0, 0]], block[1].flat[slips[0, 1]]
        cell, others = table.cells[i, j][:60], f", like {len(slips) - 1:,} other cell(s)"
        raise ValueError(
            Message(
                f"{table.name}, line {table.lines[i]}, column {table.cells[0, j]!r}: {cell!r} is "
                f"not a plain number{others * (len(slips) > 1)}. Write it without units or "
                "thousands separators, pass ",
                Option("missing", [cell]),
                " if it marks a missing value, or name its column or row in ",
                Option("ignore"),
                ".",
            )
        )
    names = layout.names[layout.rows].tolist(), layout.header[layout.columns].tolist()
    X = pd.DataFrame(layout.numbers.values[block], *names)
    return X if layout.in_rows else X.T


def _assemble(
    layout: Layout, found: dict[str, Listed], missing: set[str], keep_case: bool | None
) -> Dataset:
    X, series = _measurements(layout), {}
    notes = [f"Samples are in {'rows' if layout.in_rows else 'columns'}.", *layout.notes]
    for role, listed in found.items():
        tidied, decided = tidy(role, listed.values, missing, keep_case)
        series[role] = pd.Series(tidied, X.index, name=ONE[role])
        notes += listed.notes + decided
    if "labels" in series and (blank := series["labels"].isna().to_numpy()).any():
        if blank.all():
            raise ValueError(
                Message("Every sample's label is blank: check ", Option("labels"), ".")
            )
        marks = [v for v in compress(found["labels"].values, blank) if isinstance(v, str) and v]
        cure = (
            Message(f" If “{marks[0]}” is a class, name it in ", Option("keep"), ".")
            if marks
            else ""
        )
        notes.append(Caution(f"Left out for want of a label: {excerpt(X.index[blank])}.", cure))
        X, series = X[~blank], {role: values[~blank] for role, values in series.items()}
    if "labels" in series and (copies := excerpt(X.columns[recodings(X, series["labels"])])):
        notes.append(
            Message(
                f"The label is recoded in {copies}: unless measured, name it in ",
                Option("ignore"),
                ".",
            )
        )
    if doubts := excerpt(X.columns[called(SUSPECT, X.columns.to_numpy())]):
        notes.append(
            Message(
                f"Kept as features: {doubts}. Name any id or total among them in ",
                Option("ignore"),
                ".",
            )
        )
    for role, values in series.items():
        if (blank := values.isna().to_numpy()).any():
            raise ValueError(f"No {ONE[role]} is given for {excerpt(X.index[blank])}: fill it in.")
    if "groups" not in series and X.index.has_duplicates:
        repeated = excerpt(X.index[X.index.duplicated()].unique())
        notes.append(
            Message(
                f"Some ids repeat ({repeated}): if those samples are related, pass ",
                Option("groups"),
                ".",
            )
        )
    elif "groups" not in series:
        labels = found["labels"].values if "labels" in found else None
        for source in recurring_people(layout.ids, layout.fields, layout.asked.sheets, labels):
            notes.append(
                Message(
                    "Some samples seem to share a person: if so, pass ",
                    Option("groups", source),
                    ".",
                )
            )
    y, groups, batches = map(series.get, ONE)
    return Dataset(X, y, groups, tuple(layout.set_aside()), tuple(notes), batches=batches)
