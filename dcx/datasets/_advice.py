"""Notes on what a table that was read may still hold: false features, and related samples."""

import pandas as pd

from dcx._engine.inputs import recodings
from dcx._engine.words import Message, Option
from dcx.datasets._notes import excerpt
from dcx.datasets._roles import ID_OR_TOTAL, named_like


def on_features(X: pd.DataFrame, y: pd.Series | None) -> list[Message]:
    """Point out the features that repeat the label, or are named like an id or a total."""
    notes = []
    recoded = "" if y is None else excerpt(X.columns[recodings(X, y)])
    if recoded:
        finding = f"The label is recoded in {recoded}: "
        notes.append(Message(finding, "unless measured, name it in ", Option("ignore"), "."))
    doubtful = excerpt(X.columns[named_like(ID_OR_TOTAL, X.columns.to_numpy())])
    if doubtful:
        finding = f"Some features are named like an id or a total: {doubtful}. "
        notes.append(Message(finding, "If one is, name it in ", Option("ignore"), "."))
    return notes


def on_repeated_ids(ids: pd.Index) -> list[Message]:
    if not ids.has_duplicates:
        return []
    repeated = ids[ids.duplicated()].unique()
    finding = f"Some ids repeat ({excerpt(repeated)}): the analysis holds out the samples of "
    return [Message(finding, "one id together, unless ", Option("groups"), " says otherwise.")]
