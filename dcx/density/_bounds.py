"""The heuristic performance bounds of Baggenstoss (2002), as fractions of ideal performance.

Kernels have diameter d, and the data lie in a cube of side D. The paper's example functions
miss its own end conditions; with ``repaired=True`` they are rescaled to meet them.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit

from dcx._engine.checks import Array, check_count, check_positive


def _diameters(d: ArrayLike) -> Array:
    diameters = np.asarray(d, dtype=float)
    if not np.all(diameters > 0):
        raise ValueError("Every diameter d must be positive: start the range above zero.")
    return diameters


def _check_fraction(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise ValueError(f"{name} is a fraction: give a number from 0 to 1, not {value!r}.")


def critical_width(M: int, P: int, *, gamma: float = 1.0, D: float = 1.0) -> float:
    """Return d* = γ D M^(−1/P), at which M kernels just fill the data's volume (γD)^P.

    Examples
    --------
    >>> critical_width(16, 2)
    0.25
    """
    check_count("M", M)
    check_count("P", P)
    check_positive("D", D)
    check_positive("gamma", gamma)
    _check_fraction("gamma", gamma)
    return gamma * D * M ** (-1 / P)


def potential_accuracy(
    d: ArrayLike, d0: float, alpha: float, *, D: float = 1.0, repaired: bool = False
) -> Array:
    """Return A(d) = α + (1 − α) d0/(d0 + d): what is left after blurring details of size d0.

    Examples
    --------
    >>> potential_accuracy([0.1, 1], 0.1, 0.1, repaired=True).round(3).tolist()
    [1.0, 0.1]
    """
    _check_fraction("alpha", alpha)
    if not 0 < d0 < D < np.inf:
        raise ValueError(f"The finest detail d0={d0!r} must lie between 0 and the side D={D!r}.")
    sharpness = d0 / (d0 + _diameters(d))
    if repaired:
        at_side = d0 / (d0 + D)
        sharpness = np.clip((sharpness - at_side) / (0.5 - at_side), 0, 1)
    return alpha + (1 - alpha) * sharpness


def volume_coverage(
    d: ArrayLike,
    M: int,
    P: int,
    beta: float,
    *,
    gamma: float = 1.0,
    D: float = 1.0,
    repaired: bool = False,
) -> Array:
    """Return V = β + (1 − β) M d^P/(M d^P + (γD)^P): what is left when kernels leave gaps.

    Examples
    --------
    >>> volume_coverage([0.5, 1], 16, 2000, 0.1).round(3).tolist()
    [0.1, 0.947]
    """
    _check_fraction("beta", beta)
    critical = critical_width(M, P, gamma=gamma, D=D)
    log_odds = P * np.log(_diameters(d) / critical)  # the powers themselves would underflow
    if repaired:
        log_odds_at_side = P * np.log(D / critical)
        log_covered = log_expit(log_odds) - log_expit(log_odds_at_side)
        covered = np.exp(np.minimum(log_covered, 0))
    else:
        covered = expit(log_odds)
    return beta + (1 - beta) * covered
