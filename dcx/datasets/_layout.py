"""Telling measurements from ids and annotations, with the samples in rows or in columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dcx._engine.words import Message, Option
from dcx.datasets import _roles as roles
from dcx.datasets._labels import Sheet
from dcx.datasets._names import key, named_apart
from dcx.datasets._notes import Caution, excerpt
from dcx.datasets._roles import ANNOTATION, ID_NAME, OWNED_ID, called
from dcx.datasets._table import MISSING, Numbers, Table


@dataclass
class Request:
    """The keys of the `named` labels and groups, of ignore= and of keep=; who the samples are."""

    named: set[str]
    ignored: set[str]
    kept: set[str]
    sheets: list[Sheet]

    def lists(self, names: np.ndarray) -> np.ndarray:
        ids = {name for sheet in self.sheets for name in sheet.find(list(names))[1].values()}
        return np.array([name in ids for name in names], dtype=bool)


def _among(names: np.ndarray, keys: set[str]) -> np.ndarray:
    return np.array([key(name) in keys for name in names]) if keys else np.zeros(len(names), bool)


class Layout:
    """The `rows` and `columns` of a table that hold measurements, and what they are called."""

    def __init__(self, table: Table, numbers: Numbers, in_rows: bool, asked: Request) -> None:
        self.table, self.numbers, self.in_rows, self.asked = table, numbers, in_rows, asked
        self.notes: list[str] = []
        self.header, margin = table.cells[0], table.cells[:, 0]
        by_name = not (in_rows or table.annotations)
        self.rows = ~_among(margin, asked.ignored | (asked.named if by_name else set()))
        self.rows[0] = False
        self.listed = self._listed_columns()
        protected = self.listed | _among(self.header, asked.kept)
        self.columns = protected if table.annotations else protected | self._measured(protected)
        self.columns &= ~_among(self.header, asked.ignored)
        if not table.annotations:
            self.columns &= ~_among(self.header, asked.named)
        if asked.sheets:
            self._drop_unlisted(protected)
        self.id_column = 0 if table.annotations else self._id_column()
        lines = np.array([f"line {line}" for line in table.lines], dtype=object)
        self.names = lines if self.id_column is None else table.cells[:, self.id_column]
        self.rows &= ~_among(self.names, asked.ignored)
        self._drop_unmeasured(protected)

    def _listed_columns(self) -> np.ndarray:
        """The columns that the format, a table of labels or a row of labels says are samples."""
        if self.table.annotations or self.in_rows:
            return np.arange(len(self.header)) >= (self.table.annotations or len(self.header))
        numerals = self.numbers.numeral[1:].any(axis=0)
        # Both tables may have a heading such as "id".
        headings = _among(self.header, {key(c) for s in self.asked.sheets for c in s.rows[0]})
        headings &= called(OWNED_ID, self.header) | ~numerals | (self.header == self.header[0])
        listed = self.asked.lists(self.header) & ~headings
        for row in self.table.cells[_among(self.table.cells[:, 0], self.asked.named)]:
            shared = pd.Index(row).duplicated(keep=False) & ~_among(row, MISSING | {key(row[0])})
            listed |= shared & numerals
        return listed

    def _measured(self, protected: np.ndarray) -> np.ndarray:
        header, values = self.header, self.numbers.values[self.rows]
        numerals = self.numbers.numeral[self.rows].sum(axis=0)
        words = (self.numbers.text & ~self.numbers.numeral)[self.rows].sum(axis=0)
        # Half numbers means measurements, so that a typing error is reported and not set aside.
        self.columns = columns = numerals >= np.maximum(words, 1)
        if not columns.any():
            return columns
        columns &= ~(roles.named_ids(header, values) | roles.counters(values))
        columns[0] &= bool(header[0]) and not OWNED_ID.fullmatch(header[0])
        if not self.in_rows:
            columns &= ~called(ANNOTATION, header)
        whole = not np.isnan(values[:, 0]).any() and roles.could_be_ids(values[:, 0])
        if columns[0] and whole and not protected[0]:
            columns[0] = not self._starts_with_ids(values)
        return columns

    def _starts_with_ids(self, values: np.ndarray) -> bool:
        """Whether the distinct whole numbers of the first column are ids, whatever their name."""
        later, name = self._id_column(), self.header[0]
        listed, distinct, titled = (False,) * 3 if later is None else self._merit(later)
        if self._merit(0)[0] and not listed:
            return True
        fractions = (values[:, self.columns] % 1 > 0).any(axis=0).mean() >= 0.5
        if len(values) < 3 or not (fractions or (np.diff(values[:, 0]) > 0).all()):
            return False
        if later is None:
            self.notes.append(
                Message(
                    f"{name!r} was taken for ids: if it is measured, name it in ",
                    Option("keep"),
                    ".",
                )
            )
            return True
        note = Message(f"{name!r} was kept: if it holds ids, name it in ", Option("ignore"), ".")
        self.notes.append(note if listed or (distinct and titled) else Caution(note))
        return False

    def _merit(self, j: int) -> tuple[bool, bool, bool]:
        """Whether a column has the labelled samples, distinct cells, and the name of an id."""
        cells, name = self.table.cells[self.rows, j], self.header[j]
        free, different = key(name) not in self.asked.named, pd.unique(cells)
        listed = self.in_rows and free and 2 * self.asked.lists(different).sum() > len(cells)
        titled = bool(ID_NAME.fullmatch(name)) or (j == 0 and not self.in_rows)
        return listed, free and len(different) == len(cells), titled

    def _id_column(self) -> int | None:
        merits = {j: self._merit(j) for j in np.flatnonzero(~self.columns).tolist()}
        return max((j for j in merits if any(merits[j])), key=merits.__getitem__, default=None)

    def _drop_unlisted(self, protected: np.ndarray) -> None:
        """Columns before the listed samples are annotations, unless they are named like samples."""
        before = np.flatnonzero((self.columns & ~protected)[: self.listed.argmax()])
        shapes = set(map(roles.shape, self.header[self.listed]))
        unlike = [j for j in before if roles.shape(self.header[j]) not in shapes]
        if 0 < len(unlike) <= self.listed.sum():
            self.columns[unlike] = False
            names = excerpt(self.header[unlike])
            self.notes.append(Caution(f"Taken for annotations, for want of a label: {names}."))

    def _drop_unmeasured(self, protected: np.ndarray) -> None:
        """Set aside rows of text or of ids, totals, and counts of reads that belong to no gene."""
        rows, columns, margin = self.rows, self.columns, self.table.cells[:, 0]
        values, kept = self.numbers.values, self.asked.kept
        wanted = _among(margin, kept) | _among(self.names, kept)
        if self.in_rows:
            wanted |= self.asked.lists(self.names)
        else:
            numeral, text = self.numbers.numeral[:, columns], self.numbers.text[:, columns]
            rows &= wanted | numeral.any(axis=1) | ~text.any(axis=1)
            if not self.table.annotations:
                rows &= wanted | ~roles.named_ids(margin, values[:, columns].T)
        block = values[np.ix_(rows, columns)]
        names = np.where(self.names == "", margin, self.names)[rows]
        rows[rows] = wanted[rows] | ~roles.summaries(names, block.T)
        columns[columns] = protected[columns] | ~roles.summaries(self.header[columns], block)

    @property
    def ids(self) -> list[str]:
        return (self.names[self.rows] if self.in_rows else self.header[self.columns]).tolist()

    @property
    def fields(self) -> dict[str, list[str]]:
        """Whatever has a value for each sample and is not a measurement."""
        lines = self.table.cells.T if self.in_rows else self.table.cells
        features, samples = (self.columns, self.rows) if self.in_rows else (self.rows, self.columns)
        others = named_apart((line[0], "", line[samples]) for line in lines[~features])
        return self.table.described | others

    @property
    def headless(self) -> bool:
        """Whether the first line holds measurements. Numbers can also be ids, or wavelengths."""
        values = self.numbers.values
        top = values[0, self.columns & ~self.listed]
        known = top[~np.isnan(top)]
        if not len(known) or self.numbers.text[0, self.columns].mean() >= 0.5:
            return False
        if not self.in_rows and (top % 1 > 0).mean() > 0.9:
            return True
        titles = called(roles.HEADING, self.header) | _among(self.header, self.asked.named)
        titles[0] |= not self.header[0]
        if any(self.header[j] not in self.table.cells[1:, j] for j in np.flatnonzero(titles)):
            return False
        scale = len(known) >= 6 and abs(np.sign(np.diff(known)).sum()) == len(known) - 1
        fractions = (values[1:, self.columns] % 1 > 0).mean() > 0.9
        return not (scale or (fractions and roles.could_be_ids(known)))

    def set_aside(self) -> list[str]:
        cells, lines, used = self.table.cells, self.table.lines, self.asked.named
        names = [cells[0, j] for j in np.flatnonzero(~self.columns) if j != self.id_column]
        aside = [f"column {name!r}" for name in dict.fromkeys(names) if key(name) not in used]
        for i in np.flatnonzero(~self.rows)[1:]:
            if key(cells[i, 0]) not in used:
                aside.append(f"line {lines[i]} ({cells[i, 0]})")
        return aside + [f"line {line}" for line in self.table.skipped]
