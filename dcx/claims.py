"""Checks that tie a number printed in prose to the computation behind it."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dcx._engine.checks import effort, seed

__all__ = ["checking", "quoted"]


@contextmanager
def checking() -> Iterator[None]:
    """Hold checks of the text, which stop the book's build and its tests but never a reader.

    Where the environment variable ``DCX_STRICT`` is set, as it is in the build, and under nbval,
    an error in the block is raised as usual. Anywhere else it ends the block with one line.

    Examples
    --------
    >>> with checking():
    ...     quoted("0.34", 1 / 3)
    The numbers in the text describe the book's own settings, and yours give others.
    """
    if _is_strict():
        yield
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception:  # not only assertions: a check may look up a size that is no longer there
        print("The numbers in the text describe the book's own settings, and yours give others.")


def quoted(text: str, value: Any, se: float = 0.0) -> None:
    """Fail unless `value` rounds to `text`, such as "0.32", "96%", "1,200" or "−0.01".

    A simulated value comes with its standard error, or as a row of
    :func:`dcx.study.summarise`. It may miss by a quarter of that error, because the last digits
    of a computation differ between processors. With another effort or seed the samples are no
    longer those behind the text, and it may miss by four standard errors of the difference.

    Examples
    --------
    >>> quoted("33%", 1 / 3)
    >>> quoted("0.34", 1 / 3)
    Traceback (most recent call last):
    AssertionError: The text says 0.34, but the computation gives 0.333333.
    """
    if hasattr(value, "se"):
        se = value["se"]
        value = value["mean"]
    claimed, rounding = _parse(text)
    tolerance = rounding * (1 + 1e-9) + _sampling_slack(se)  # an exact half may round either way
    agrees = abs(float(value) - claimed) <= tolerance  # false for NaN
    if not agrees:
        raise AssertionError(f"The text says {text}, but the computation gives {value:.6g}.")


def _is_strict() -> bool:
    # pytest names its current test in the environment, and nbval's tests are a notebook's cells.
    under_nbval = ".ipynb::" in os.environ.get("PYTEST_CURRENT_TEST", "")
    return under_nbval or bool(os.environ.get("DCX_STRICT"))


def _parse(text: str) -> tuple[float, float]:
    """The number that the text gives, and half a unit in its last place."""
    digits = text.replace(",", "").replace("−", "-").removesuffix("%")
    unit = 0.01 if text.endswith("%") else 1.0
    _, _, decimals = digits.partition(".")
    return float(digits) * unit, 0.5 * unit * 10.0 ** -len(decimals)


def _sampling_slack(se: float) -> float:
    """How far a simulated value may miss the text, beyond rounding."""
    if effort() == 1 and seed() == 0:
        return se / 4
    # The text's variance is `effort` times ours; under another seed, ours adds to it.
    variance_ratio = effort()
    if seed() != 0:
        variance_ratio += 1
    return 4 * se * variance_ratio**0.5
