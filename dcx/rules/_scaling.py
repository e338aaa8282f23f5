"""Standardising each fold by its own points, so that a rule is free of the variables' units."""

import numpy as np

from dcx._engine.checks import Array
from dcx._engine.compiling import compiled

ROUNDING = 1e-12  # of a variable's mean; with a smaller deviation the variable is constant


@compiled(error_model="numpy")
def centres_and_spreads(X: Array, counts: Array) -> tuple[Array, Array]:
    """Each fold's means and deviations. A constant variable's spread is infinite, to ignore it."""
    samples, folds, n = counts.shape
    variables = X.shape[2]
    centres = np.empty((samples, folds, variables))
    spreads = np.empty((samples, folds, variables))
    for fit in range(samples * folds):
        s, f = divmod(fit, folds)
        size = 0
        for i in range(n):
            size += counts[s, f, i]
        for axis in range(variables):
            total = 0.0
            for i in range(n):
                total += counts[s, f, i] * X[s, i, axis]
            centre = total / size
            squares = 0.0
            for i in range(n):
                squares += counts[s, f, i] * (X[s, i, axis] - centre) ** 2
            deviation = np.sqrt(squares / size)
            centres[s, f, axis] = centre
            spreads[s, f, axis] = deviation if deviation > ROUNDING * abs(centre) else np.inf
    return centres, spreads
