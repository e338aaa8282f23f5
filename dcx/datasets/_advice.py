"""Notes on what a table that was read may still hold: false features, and related samples."""

import pandas as pd

from dcx._engine.inputs import recodings
from dcx._engine.words import Message, Option
from dcx.datasets._layout import Layout
from dcx.datasets._names import key
from dcx.datasets._notes import excerpt
from dcx.datasets._numbers import MISSING
from dcx.datasets._orientation import Reading
from dcx.datasets._roles import ID_OR_TOTAL, PERSON, named_like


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


def on_related_samples(ids: pd.Index, reading: Reading) -> list[Message]:
    """Point out an id that repeats, or else a person who gave two samples."""
    if ids.has_duplicates:
        repeated = ids[ids.duplicated()].unique()
        finding = f"Some ids repeat ({excerpt(repeated)}): the analysis holds out the samples of "
        return [Message(finding, "one id together, unless ", Option("groups"), " says otherwise.")]
    labels = reading.found["labels"].values if "labels" in reading.found else None
    notes = []
    for source, people in _people(reading.layout).items():
        if people != labels and _someone_recurs(people):
            finding = "Some samples seem to share a person: "
            notes.append(Message(finding, "if so, pass ", Option("groups", source), "."))
    return notes


def _people(layout: Layout) -> dict[str | tuple[str, str], list[str]]:
    """Each field or sheet's column that names the samples' people, by what to pass as groups."""
    people: dict[str | tuple[str, str], list[str]] = {}
    for name, values in layout.fields.items():
        if PERSON.fullmatch(name):
            people[name] = values
    for sheet in layout.request.sheets:
        id_column, id_of = sheet.find_ids(layout.ids)
        row_of = {id_of[row[id_column]]: row for row in sheet.rows if row[id_column] in id_of}
        rows = [row_of[sample] for sample in layout.ids if sample in row_of]
        for j, name in enumerate(sheet.rows[0]):
            if PERSON.fullmatch(name):
                people[sheet.name, name] = [row[j] for row in rows]
    return people


def _someone_recurs(people: list[str]) -> bool:
    known = [person for person in map(key, people) if person not in MISSING]
    return len(set(known)) < len(known)
