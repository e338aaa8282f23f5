"""What a comparison found, as numbers. Its words are in `verdict.py`."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from dcx.selection._cautions import Caution
from dcx.selection._design import LEVEL


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Standings:
    """What `compare` worked out. Its public face, which explains the fields, is `Comparison`."""

    table: pd.DataFrame
    tied: list[str]
    null: pd.DataFrame
    selected: list[Any]
    features: pd.Series
    stability: float
    null_stability: float
    shuffled: str
    cautions: tuple[Caution, ...]
    provenance: list[str]  # paragraphs on the transform and the file
    class_sizes: dict[str, int]  # the larger first
    n_candidates: int  # the features that there were to select from
    least_p_value: float  # that these shuffles could give

    @property
    def p_value(self) -> float:
        """The best rule's p-value, which allows for its being picked; NaN if none was tested."""
        return float(self.table.p_value.min())

    @property
    def recommended(self) -> str:
        """The simplest of the tied rules that beats the baseline and passes the test, if any ran.

        If there is none, it is "majority".
        """
        rivals = self.table.loc[self.tied]
        beats_baseline = rivals.errors < self.table.errors["majority"]
        fails_test = rivals.p_value > LEVEL
        eligible = beats_baseline & ~fails_test
        return eligible.idxmax() if eligible.any() else "majority"
