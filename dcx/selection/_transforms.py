"""What can be done to a sample's values before a rule sees them.

To add a transform, write its class, and enter it in `TRANSFORMS` here and in the command's.
"""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self
from zlib import crc32

import numpy as np
import pandas as pd

from dcx._engine.checks import Array, check_positive
from dcx._engine.words import Message, Option, listed
from dcx.selection._table import varies

USUAL_BACKGROUND = Option("background", 20)  # to suggest; it suits the intensities of arrays


@dataclass(frozen=True)
class Transform(ABC):
    """It changes each row by itself, so that nothing passes from one sample to another."""

    name: ClassVar[str | None]  # the value of `transform` that asks for it

    @classmethod
    def for_study(cls, X: Array, *, background: float) -> Self:
        """Settle the transform's settings, from a study's values and never from its labels."""
        return cls()

    @property
    def option(self) -> Option:
        return Option("transform", self.name)

    @property
    @abstractmethod
    def description(self) -> str:
        """How the methods paragraph ends the sentence "Values were …"."""

    @abstractmethod
    def apply(self, X: Array, ids: pd.Index) -> Array:
        """Transform X (samples, features). `ids` names its rows, for a message."""

    def _refuse(self, ids: pd.Index, *fault: str | Option) -> None:
        """Raise an error about these samples, if there are any."""
        if len(ids):
            raise ValueError(Message(self.option, f" fails on {listed(ids, most=3)}: ", *fault))


@dataclass(frozen=True)
class AsGiven(Transform):
    """For values that are ready."""

    name = None

    @property
    def description(self) -> str:
        return "used as given"

    def apply(self, X: Array, ids: pd.Index) -> Array:
        return X


@dataclass(frozen=True)
class Logarithm(Transform):
    """For raw intensities."""

    name = "log"
    background: float

    @classmethod
    def for_study(cls, X: Array, *, background: float) -> Self:
        return cls(background)

    @property
    def description(self) -> str:
        logarithms = "replaced by their logarithms to base 2"
        if self.background:
            return f"raised to at least {self.background:g} and {logarithms}"
        return logarithms

    def apply(self, X: Array, ids: pd.Index) -> Array:
        raised = np.maximum(X, self.background)
        self._refuse(
            ids[(raised <= 0).any(axis=1)],
            "0 or less has no logarithm. If these are logarithms already, leave it out. Otherwise "
            "mark such values as missing, or name a level to raise them to, as in ",
            USUAL_BACKGROUND,
            ".",
        )
        return np.log2(raised)


@dataclass(frozen=True)
class StandardNormalVariate(Transform):
    """For spectra."""

    name = "snv"

    @property
    def description(self) -> str:
        return "centred and scaled within each sample"

    def apply(self, X: Array, ids: pd.Index) -> Array:
        self._refuse(ids[~varies(X, axis=1)], "a flat row cannot be scaled.")
        centred = X - np.nanmean(X, axis=1, keepdims=True)
        return centred / np.nanstd(X, axis=1, keepdims=True)


@dataclass(frozen=True)
class ThinnedCounts(Transform):
    """For reads. Dividing by the total would leave a shallow sample with more zeros."""

    name = "counts"
    depth: int  # the reads that each sample keeps

    @classmethod
    def for_study(cls, X: Array, *, background: float) -> Self:
        totals = np.nansum(X.round(), axis=1)
        return cls(int(totals.min()))

    @property
    def description(self) -> str:
        return f"thinned at random to {self.depth:,} reads a sample and replaced by log2(1 + count)"

    def apply(self, X: Array, ids: pd.Index) -> Array:
        all_counts = (X >= 0).all(axis=1)
        self._refuse(ids[~all_counts], "a count cannot be negative or missing. Give raw counts.")
        counts = X.round().astype(np.int64)
        totals = counts.sum(axis=1)
        implausible = (totals < 10) | (totals >= 1e9)
        self._refuse(ids[implausible], "it needs raw counts, 10 to 10⁹ in a sample.")

        shallow = totals < self.depth
        if shallow.any():
            warnings.warn(
                f"The classifier learned from {self.depth:,} reads a sample, and there are fewer "
                f"in {listed(ids[shallow])}: distrust those answers.",
                stacklevel=2,
            )
        thinned = np.array([self._thinned(row) for row in counts])
        return np.log2(1 + thinned)

    def _thinned(self, counts: Array) -> Array:
        rng = np.random.default_rng(crc32(counts.tobytes()))  # a sample always gets one answer
        return rng.multivariate_hypergeometric(counts, min(self.depth, counts.sum()))


TRANSFORMS: dict[str | None, type[Transform]] = {
    kind.name: kind for kind in (AsGiven, Logarithm, StandardNormalVariate, ThinnedCounts)
}


def check_transform(name: Any, background: Any) -> None:
    """Refuse an unknown transform, and a setting that the chosen one would ignore."""
    if name not in list(TRANSFORMS):  # a list, since `name` may be anything, even unhashable
        choices = listed((repr(known) for known in TRANSFORMS if known), conjunction=False)
        raise ValueError(f"transform must be {choices} or None, not {name!r}.")
    check_positive("background", background, or_zero=True)
    if background and name != Logarithm.name:
        raise ValueError(
            Message(
                Option("background"),
                " is for logarithms: pass ",
                Option("transform", Logarithm.name),
                " too, or leave it out.",
            )
        )
