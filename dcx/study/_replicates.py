"""A worker's share of a study: draw some samples, and try every rule on them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import qmc

from dcx._engine.batch import Batch
from dcx._engine.checks import Array
from dcx._engine.truth import fresh_points, true_error
from dcx.grid import GridModel

PLAIN_ESTIMATES = ("resubstitution", "leave_one_out")
RANDOM_ESTIMATES = ("cross_validation", "bootstrap632plus", "bolstered")
CLASSES = np.array([0, 1])


class Share(NamedTuple):
    """Some replicates of one model at one size; `key` and the replicate seed each sample."""

    model: Any
    key: tuple[int, ...]
    replicates: range

    def streams(self, purpose: int) -> list[np.random.Generator]:
        return [np.random.default_rng([*self.key, purpose, r]) for r in self.replicates]


@lru_cache(maxsize=8)
def _even_points(dimensions: int, size: int) -> Array:
    return qmc.Sobol(dimensions, rng=0).random_base2((size - 1).bit_length())[:size]


def _draw(share: Share, n: int, test_size: int) -> tuple[Array, ...]:
    """Samples, their labels, test points, and each test point's chance of being class 1."""
    model, streams = share.model, share.streams(0)
    if type(model) is not GridModel:
        X, y = map(np.array, zip(*(model.sample(n, rng) for rng in streams), strict=True))
        if not (np.isin(y, CLASSES).all() and np.isfinite(X).all()):
            raise ValueError(f"{model!r} must sample finite features, and labels 0 and 1.")
        tests = [fresh_points(model, test_size, rng) for rng in streams if test_size]
        return X, y.astype(np.int64), *map(np.array, zip(*tests, strict=True))
    width = model.H.ndim + 2
    uniform = np.array([rng.random((n + 1, width)) for rng in streams])
    X, y = model._from_uniform(uniform[:, :n])
    if not test_size:
        return X, y
    # A random shift makes each evenly spread point uniform, and so the estimate unbiased.
    shifted = _even_points(width, test_size) + uniform[:, n:]
    fresh = model._from_uniform(shifted - np.floor(shifted))[0]
    return X, y, fresh, model._posterior(fresh.reshape(-1, width - 2)).reshape(fresh.shape[:2])


def measure(
    rules: dict[Any, Any], shares: Sequence[Share], n: int, estimates: Sequence[str], test_size: int
) -> Array:
    """Return errors of shape (samples, rules, estimates), then the true error if it is wanted."""
    drawn = zip(*(_draw(share, n, test_size) for share in shares), strict=True)
    X, y, *test = map(np.concatenate, drawn)

    def columns(batch: Batch) -> Iterator[Array]:
        for name in estimates:
            if name in PLAIN_ESTIMATES:
                yield getattr(batch, name)()
            else:
                purpose = 1 + RANDOM_ESTIMATES.index(name)
                streams = [rng for share in shares for rng in share.streams(purpose)]
                yield getattr(batch, name)(streams)
        if test:
            yield true_error(batch.predict(test[0]), test[1])

    errors = []
    for label, rule in rules.items():
        try:
            errors.append(list(columns(Batch(rule, X, y, CLASSES, known_classes=True))))
        except Exception as error:
            error.add_note(f"Raised by the rule {label!r} on a sample of {n} points.")
            raise
    return np.array(errors).transpose(2, 0, 1)
