"""Cells that say that a value lay beyond what the assay can measure."""

import re

import numpy as np
import pandas as pd

from dcx._engine.words import Message, Option, counted
from dcx.datasets._notes import excerpt

# These patterns match keys, which are in lower case.
LESS = r"(<=?|≤|below|under|less than)"
MORE = r"(>=?|≥|above|over|more than|greater than)"
BOUND = r"(?P<bound>[-+−]?[.,]?\d[\d.,]*(e[-+]?\d+)?)"
LIMIT = (
    r"(the )?([lu]?l\.?o\.?[dq]\.?|[lm]?dl|[qr]l|min|max|range|threshold|limit"
    r"|(detection|quanti\w+)( limit| range)?|limit of (detection|quanti\w+))( ?\(.*\))?"
)
BELOW_RANGE = re.compile(
    rf"{LESS} ?({BOUND}|{LIMIT})|oor ?<|n[./]?d\.?|b\.?d\.?l\.?|blo?[dq]|bql"
    r"|undet(\.|ermined|ected|ectable)?|no[nt]?[ _-]?detect(ed|able)?"
    r"|no[ _]?(c[tqp]|amp(lification)?|peak)"
)
ABOVE_RANGE = re.compile(rf"{MORE} ?({BOUND}|{LIMIT})|oor ?>|alo?q|aql")


def capped(X: pd.DataFrame, is_above: np.ndarray) -> pd.DataFrame:
    """Give its feature's highest value to a cell that is above a range with no stated end."""
    unbounded = is_above & np.isnan(X.to_numpy())
    values = np.where(unbounded, X.max().to_numpy(), X.to_numpy())
    return pd.DataFrame(values, index=X.index, columns=X.columns)


def marked_features(X: pd.DataFrame, is_marked: np.ndarray) -> tuple[str, ...]:
    """The features that have a marked cell. `is_marked` has the shape of X."""
    return tuple(X.columns[is_marked.any(axis=0)].unique())


def on_undetected(X: pd.DataFrame, is_below: np.ndarray, marks: np.ndarray) -> Message:
    """The note on non-detections, whose `marks` are the cells as they were typed."""
    commonest, *_ = spellings = pd.Series(marks).value_counts().index
    return Message(
        f"The file marks {counted(len(marks), 'value')} as not detected ({excerpt(spellings, 3)}), "
        f"in {excerpt(marked_features(X, is_below))}. If a mark means “not measured”, read the "
        "file with ",
        Option("missing", [commonest]),
        ".",
    )


def on_capped(X: pd.DataFrame, is_above: np.ndarray) -> str:
    return (
        f"The file marks {counted(is_above.sum(), 'value')} as above the assay's range, in "
        f"{excerpt(marked_features(X, is_above))}. Such a value was read as the limit that it "
        "states, or else as its feature's highest value."
    )
