"""Vapnik's bound on how far the true error can exceed the training error."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dcx._engine.checks import Array, check_positive


def as_positive(name: str, values: ArrayLike) -> Array:
    """Return one number or many as floats, refusing any that is not positive."""
    for value in np.ravel(values).tolist():
        check_positive(name, value)
    return np.asarray(values, dtype=float)


def confidence(h: ArrayLike, n: ArrayLike, eta: float = 0.05) -> Any:
    r"""Return the VC confidence, :math:`\sqrt{(h (\ln(2n/h) + 1) - \ln(\eta/4)) / n}`.

    With probability ``1 - eta``, no classifier in a class of VC dimension `h` has a true error
    further than this above its error on a sample of `n`. Arrays of `h` and `n` broadcast.

    A value of 1 or more says nothing, and ``h >= n`` always gives one. Past ``h = 2n`` the formula
    no longer applies and would fall again, so the result stays at its value there.

    Examples
    --------
    >>> round(confidence(3, 20), 4)
    0.8704
    >>> confidence([20, 40, 1000], 20).round(2).tolist()
    [1.38, 1.49, 1.49]
    """
    dimension = as_positive("The VC dimension h", h)
    size = as_positive("The sample size n", n)
    if not (isinstance(eta, Real) and 0 < float(eta) < 1):
        raise ValueError(
            f"eta is the chance that the bound fails, so it must lie strictly between 0 and 1, "
            f"not {eta!r}. For 95% confidence pass 0.05."
        )
    dimension = np.minimum(dimension, 2 * size)
    log_growth = dimension * (np.log(2 * size / dimension) + 1)
    width = np.sqrt((log_growth - np.log(eta / 4)) / size)
    return width if width.ndim else float(width)
