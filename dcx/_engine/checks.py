"""Types, and checks of the arguments and the two settings, that the whole package shares."""

import os
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Seed = int | np.random.Generator | np.random.RandomState | None

SEED_STRIDE = 1_000_003  # how far each step of DCX_SEED moves every seed


def _setting(name: str, least: int) -> int:
    text = os.environ.get(name, "").strip()
    if not text:
        return least
    if not text.isdecimal() or int(text) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {text!r}.")
    return int(text)


def effort() -> int:
    """Return the factor by which the book multiplies its replicates: ``DCX_EFFORT``, or 1."""
    return _setting("DCX_EFFORT", 1)


def seed(own: int = 0) -> int:
    """Return a simulation's seed: its `own`, or a far one if ``DCX_SEED`` is 1 or more."""
    return (own + SEED_STRIDE * _setting("DCX_SEED", 0)) % 2**32


def check_positive(name: str, value: Any, *, or_zero: bool = False) -> None:
    """Refuse anything but a finite number above zero."""
    if isinstance(value, Real) and 0 <= float(value) < np.inf:
        if or_zero or value != 0:
            return
    wanted = "zero or a positive" if or_zero else "a positive"
    raise ValueError(f"{name} must be {wanted} finite number, not {value!r}.")


def check_count(name: str, value: Any, *, least: int = 1) -> None:
    """Refuse anything but a whole number from `least` up."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
