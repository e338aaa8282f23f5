"""A rule's effective VC dimension, measured by how well it fits labels that mean nothing."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar

from dcx._engine.batch import Batch
from dcx._engine.checks import Array, Seed, check_count
from dcx._engine.rule import check_rule
from dcx.vc._bound import as_positive

ROUNDING = 1e-12


def _phi(ratio: Array) -> Array:
    """Φ at `ratio` = n / h, with the constants of Vapnik, Levin and Le Cun."""
    a = 0.16
    b = 1.2
    k = 0.14928
    tau = np.maximum(ratio, 0.5)
    spread = (np.log(2 * tau) + 1) / (tau - k)
    curve = a * spread * (np.sqrt(1 + b / spread) + 1)
    return np.where(ratio < 0.5, 1.0, curve)


def expected_gap(h: ArrayLike, n: ArrayLike) -> Any:
    """Return Φ(n / h) of Vapnik, Levin and Le Cun (1994); arrays broadcast.

    It models the largest difference that a class of dimension `h` can make between its errors on
    two half-samples of `n` points each.

    Examples
    --------
    >>> expected_gap(10, [4, 20, 300]).round(2).tolist()
    [1.0, 0.49, 0.1]
    """
    size = as_positive("The half-sample size n", n)
    dimension = as_positive("The VC dimension h", h)
    gap = _phi(size / dimension)
    return gap[()]  # a number, if the array has no axes


def measure_gaps(
    rule: Any, variables: int, design: Mapping[int, int], random_state: Seed = 0
) -> pd.DataFrame:
    """Train a rule to be right on one half of a random sample and wrong on the other.

    Points are uniform between -1 and 1 and labels are coin tosses. `design` maps each size of a
    half to its number of repeats.

    Returns
    -------
    DataFrame
        A row for each repeat, with ``n`` and the ``gap``: the error on the half whose labels were
        flipped for training, less that on the other.

    Examples
    --------
    >>> from dcx.rules import KNN
    >>> measure_gaps(KNN(1), 2, {10: 2, 50: 1}).to_dict("list")
    {'n': [10, 10, 50], 'gap': [1.0, 1.0, 1.0]}
    """
    check_rule(rule)
    check_count("variables", variables)
    if not isinstance(design, Mapping) or not design:
        raise ValueError("design must map sizes to repeats, such as {10: 20, 100: 20}.")
    for n, repeats in design.items():
        check_count("Each size", n)
        check_count(f"The repeats at size {n}", repeats)

    rng = np.random.default_rng(random_state)
    parts = []
    for n, repeats in design.items():
        X = rng.uniform(-1, 1, size=(repeats, 2 * n, variables))
        y = rng.integers(2, size=(repeats, 2 * n))
        flipped = np.arange(2 * n) >= n
        batch = Batch(rule=rule, X=X, y=y ^ flipped, classes=np.arange(2), known_classes=True)
        wrong = batch.predict(X) != y
        gap = wrong[:, flipped].mean(axis=1) - wrong[:, ~flipped].mean(axis=1)
        parts.append(pd.DataFrame({"n": n, "gap": gap}))
    return pd.concat(parts, ignore_index=True)


def _fit_dimension(n: Array, gap: Array, weight: Array) -> float:
    """The h whose curve is nearest in least squares; a coarse search first, since Φ has a flat."""

    def squared_error(h: float | Array) -> Array:
        residuals = gap - _phi(n / h)
        return (weight * residuals**2).sum(axis=-1)

    trials = np.geomspace(0.01, 2 * n.max(), num=60)
    best = int(squared_error(trials[:, None]).argmin())
    low = trials[max(best - 1, 0)]
    high = trials[min(best + 1, len(trials) - 1)]
    return minimize_scalar(squared_error, bounds=(low, high)).x


def _by_size(gaps: pd.DataFrame) -> Array:
    """Four rows: the sizes, and the mean, variance and count of the gaps at each."""
    sizes = gaps.groupby("n")["gap"].agg(["mean", "var", "count"])
    if sizes.empty or sizes["count"].min() < 2:
        raise ValueError("A size has fewer than 2 gaps, so its spread is unknown: add repeats.")
    if sizes["mean"].min() == 1:
        raise ValueError(
            f"The rule fitted every sample perfectly, so its dimension is at least "
            f"{2 * sizes.index.max()} and may be infinite: measure at larger sizes."
        )
    return sizes.reset_index().to_numpy().T


def effective_dimension(gaps: pd.DataFrame) -> pd.Series:
    """Fit :func:`expected_gap` to a table from :func:`measure_gaps`, by least squares.

    Returns the dimension as ``mean``, with its standard error ``se``. That covers the randomness
    of the samples, and not any misfit of the curve.

    Examples
    --------
    >>> gaps = pd.DataFrame({"n": [10, 10, 80, 80], "gap": expected_gap(7, [10, 10, 80, 80])})
    >>> effective_dimension(gaps).round(2).to_dict()
    {'mean': 7.0, 'se': 0.0}
    """
    n, mean, variance, count = _by_size(gaps)
    h = _fit_dimension(n, mean, weight=count)
    # The delta method, with the curve's slope in h from a finite difference.
    slope = (_phi(n / h) - _phi(n / (0.999 * h))) / (0.001 * h)
    se = np.sqrt((count * variance) @ slope**2) / (count @ slope**2)
    return pd.Series({"mean": h, "se": se})


def optimise_design(gaps: pd.DataFrame) -> dict[int, int]:
    """Share a pilot's repeats out again, in favour of the sizes at which the curve fits best.

    This follows the idea of Shao, Cherkassky and Li (2000); the steps are our own. One repeat at
    a time moves from the size with the largest mean squared residual to that with the least, and
    the curve is refitted. No size may grow beyond a quarter of all the repeats. A size at which
    every gap was 1 is given up first: it fits perfectly, but gives only a lower limit for h.
    Measure afresh with the design that is returned.

    Examples
    --------
    >>> from dcx.rules import Polynomial
    >>> pilot = measure_gaps(Polynomial(4), 1, dict.fromkeys([5, 10, 60, 90, 120, 150], 20))
    >>> optimise_design(pilot)
    {60: 30, 90: 30, 120: 30, 150: 30}
    """
    n, mean, variance, count = _by_size(gaps).copy()
    most_repeats = np.ceil(count.sum() / 4)
    # Each move lowers the total squared residual, and so does each refit, so this ends.
    while (count < most_repeats).any():
        h = _fit_dimension(n, mean, weight=count)
        misfit = variance + (mean - _phi(n / h)) ** 2
        misfit[mean == 1] = np.inf
        worst = np.where(count > 0, misfit, -np.inf).argmax()
        best = np.where(count < most_repeats, misfit, np.inf).argmin()
        if misfit[worst] <= misfit[best] + ROUNDING:
            break
        count[worst] -= 1
        count[best] += 1

    design = {}
    for size, repeats in zip(n, count, strict=True):
        if repeats > 0:
            design[int(size)] = max(int(repeats), 2)  # two are needed for a spread
    return design
