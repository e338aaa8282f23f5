"""The true error of a trained classifier, measured on fresh points."""

from typing import Any

import numpy as np

from dcx._engine.checks import Array, Seed


def fresh_points(model: Any, n: int, random_state: Seed) -> tuple[Array, Array]:
    """Draw points, each with its chance of being class 1: its label, if nothing better is known."""
    X, y = map(np.asarray, model.sample(n, random_state))
    if hasattr(model, "posterior") and getattr(model, "_posterior_fits_samples", True):
        return X, np.asarray(model.posterior(X))
    return X, y


def as_zeros_and_ones(predicted: Array) -> Array:
    if predicted.dtype != bool and not np.isin(predicted, (0, 1)).all():
        raise ValueError("The classifier must predict 0 and 1: fit it to the model's labels.")
    return predicted.astype(float)


def true_error(predicted: Array, chance_of_one: Array) -> Array:
    """Average, along the last axis, the chance that each answer is a mistake."""
    return np.abs(as_zeros_and_ones(predicted) - chance_of_one).mean(axis=-1)
