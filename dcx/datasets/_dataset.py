"""Samples with their labels, and a display of what they are."""

from dataclasses import dataclass
from textwrap import fill

import pandas as pd

from dcx._engine.words import Spelling, in_python, spelt
from dcx.datasets._notes import excerpt


@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """A table of samples. Display it to see what was understood.

    Attributes
    ----------
    X : DataFrame
        A row for each sample and a column for each feature, with NaN where a value is missing.
    y : Series or None
        Each sample's label, as text.
    groups : Series or None
        Each sample's group, as text.
    set_aside : tuple of str
        The rows and columns of the file that are not in X, other than ids, labels and groups.
    notes : tuple of str
        Whatever else the reader decided or noticed.
    split : Series or None
        "train" or "test", where a bundled set's authors divided it.
    citation : str
        The study that a bundled set comes from.
    source : str
        The package that it was taken from.
    terms : str
        Its licence.
    batches : Series or None
        The batch in which each sample was measured, as text.
    transform : str or None
        What a bundled set needs before use: "log", or "snv" to centre and scale each row.
    """

    X: pd.DataFrame
    y: pd.Series | None
    groups: pd.Series | None = None
    set_aside: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    split: pd.Series | None = None
    citation: str = ""
    source: str = ""
    terms: str = ""
    batches: pd.Series | None = None
    transform: str | None = None

    def __repr__(self) -> str:
        return self._summary()

    def _summary(self, spelling: Spelling = in_python) -> str:
        """The display, with the options that its notes name in the given spelling."""

        def counted(values: pd.Series) -> str:
            return excerpt((f"{name} ({n})" for name, n in values.value_counts().items()), most=8)

        facts = {
            "samples": f"{len(self.X):,}: {excerpt(self.X.index, 3)}",
            "features": f"{self.X.shape[1]:,}: {excerpt(self.X.columns, 3)}",
            "classes": "no labels were asked for" if self.y is None else counted(self.y),
            "groups": "" if self.groups is None else f"{self.groups.nunique():,}",
            "batches": "" if self.batches is None else counted(self.batches),
            "transform": self.transform,
            "split": "" if self.split is None else counted(self.split),
            "missing": f"{self.X.isna().to_numpy().sum():,} value(s)",
            "set aside": excerpt(self.set_aside, most=8),
            "notes": " ".join(spelt(note, spelling) for note in self.notes),
            "citation": self.citation,
            "source": self.source,
            "terms": self.terms,
        }
        lines = (f"{name:11}{text}" for name, text in facts.items() if text)
        return "\n".join(fill(line, 72, subsequent_indent=" " * 11) for line in lines)
