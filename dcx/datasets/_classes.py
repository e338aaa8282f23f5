"""From labels as they were typed to classes."""

import re
from collections import Counter
from typing import Any
from unicodedata import normalize

import pandas as pd

from dcx._engine.words import Message, Option
from dcx.datasets._names import key
from dcx.datasets._notes import Caution, excerpt

GENOTYPE = re.compile(r"(([a-z])/?\2 ?)+")


def _cleaned(text: str) -> str:
    """The text without the slips of typing that never make another class."""
    text = re.sub("[\u2010-\u2015\u2212]", "-", normalize("NFKC", text))
    return re.sub(r"[\0\u00ad\u200b-\u200f\ufeff]|(?<=\d)\.0+$|(?<=[^.]) ?\.$", "", text)


def tidy(
    role: str, values: list[Any], missing: set[str], keep_case: bool | None
) -> tuple[list[str | None], list[str]]:
    """Give each value its commonest spelling, or None if it is missing; say what was decided."""
    texts = ["" if pd.isna(value) else " ".join(str(value).split()) for value in values]
    counts = Counter(filter(None, texts))
    spellings: dict[str, list[str]] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text != _cleaned(text))):
        name = _cleaned(text) if keep_case else key(_cleaned(text))
        spellings.setdefault(name, []).append(text)

    notes: list[str] = []
    classes = {name: typed for name, typed in spellings.items() if key(name) not in missing}
    if role == "labels" and len(spellings) == 2 and len(classes) == 1:
        (mark,) = (typed[0] for name, typed in spellings.items() if name not in classes)
        notes.append(Caution(f"“{mark}” is one of only two labels: it is a class, not missing."))
        classes = spellings
    for name, typed in classes.items():
        doubtful = len(classes) == 1 or GENOTYPE.fullmatch(name)
        if keep_case is None and doubtful and len(set(map(_cleaned, typed))) > 1:
            raise ValueError(
                Message(
                    f"The {role} {excerpt(typed)} differ only in letter case, which is ambiguous: ",
                    "pass ",
                    Option("keep_case", True),
                    " to keep them apart, or ",
                    Option("keep_case", False),
                    " to merge them.",
                )
            )
        notes += [f"“{text}” was read as “{typed[0]}”." for text in typed[1:]]
        lone = role == "labels" and len(typed) == counts[typed[0]] == 1
        if lone and any(other in name for other in classes if counts[classes[other][0]] > 1):
            notes.append(Caution(f"Only one sample is labelled {typed[0]!r}: check its spelling."))
    usual = {text: typed[0] for typed in classes.values() for text in typed}
    return [usual.get(text) for text in texts], notes
