"""Keeping a batch from passing for a class, in what a rule learns and in how it is judged."""

import numpy as np

from dcx._engine.checks import Array
from dcx.selection._gaps import centred

NEGLIGIBLE = 1e-9


def contrasts_within(y: Array, blocks: Array) -> Array:
    """An orthonormal basis (samples, k) of the class differences that lie within the blocks."""
    return basis_of(centred(np.eye(y.max() + 1)[y], blocks))


def basis_of(columns: Array) -> Array:
    basis, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return basis[:, lengths > NEGLIGIBLE]


def compared_within_batches(X: Array, y: Array, batches: Array) -> Array:
    """Training rows in which the classes' means differ only as they do within the batches.

    Each class is moved as a whole, so the batches stay in its scatter, where a rule can learn to
    discount them. A new sample then needs no batch. The differences are scaled to carry as much
    noise as plain ones would, or a rule's inner folds would take the extra noise for signal.
    """
    plain = contrasts_within(y, np.zeros_like(y))
    directions, lengths, turn = np.linalg.svd(centred(plain, batches), full_matrices=False)
    separable = lengths > NEGLIGIBLE  # a class that has its batches to itself stays where it is
    plain = plain @ turn[separable].T
    return X + plain @ ((directions[:, separable] - plain).T @ X)


def cell_weights(y: Array, batches: Array) -> Array:
    """How much each batch counts in each class's error, in shape (classes, batches).

    The classes in a batch weigh it alike, so that naming the batch gains nothing. It counts by the
    harmonic mean of their sizes, and not at all if it holds one class.
    """
    sizes = np.zeros((y.max() + 1, batches.max() + 1))
    np.add.at(sizes, (y, batches), 1)
    present = sizes > 0
    n_present = present.sum(axis=0)
    harmonic_means = n_present / (present / np.maximum(sizes, 1)).sum(axis=0)
    weights = present * harmonic_means * (n_present > 1)
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), NEGLIGIBLE)
