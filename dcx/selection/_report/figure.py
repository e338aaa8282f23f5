"""The figure of an analysis: its findings, as the tables and arrays that `dcx.plots` draws."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dcx.selection._features import TOP
from dcx.selection._findings import Findings
from dcx.selection._metrics import score_margins

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(findings: Findings) -> "Figure":
    """The held-out scores, the test, the leading features and the learning curve."""
    from dcx.plots._analysis import draw

    y = findings.study.y
    mean_margins = score_margins(findings.held_out.scores).mean(axis=0)
    own_scores = pd.Series(mean_margins[np.arange(len(y)), y], index=findings.study.labels[y])
    return draw(
        scores=own_scores,
        statistic=findings.statistic,
        null=findings.null,
        features=findings.features.head(TOP),
        curve=findings.learning_curve,
        interval=findings.interval,
    )
