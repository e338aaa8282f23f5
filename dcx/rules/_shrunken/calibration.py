"""What held-out scores say: how to weight the members, where to cut, and how sure to be.

Training samples cannot say. Each helped to make its own class's mean, and so lies nearer to it
than a new sample will, most of all in a small class.
"""

from dataclasses import dataclass

import numpy as np

from dcx._engine.checks import Array
from dcx.rules._shrunken.labellings import HELD_OUT, Labellings
from dcx.rules._shrunken.members import NO_SEPARATION, separation

LEAST_EFFECT = 0.01  # in deviations, so that members which all fail are still averaged
# The log odds that one deviation of the scores may be worth. All are equally likely beforehand.
SLOPES = np.geomspace(0.002, 20, 120)
SAMPLES_AT_ONCE = 500  # each has a term for every slope and class
EVIDENCE = 0.5  # of a held-out score: they share training sets, and have chosen the weights
UNTESTED_LEAD = 3  # deviations, for a class that cannot be held out
UNTESTED_SLOPE = 2 * np.log(2)  # odds of about two to one at a class's own mean


@dataclass(frozen=True, eq=False)
class Calibration:
    """Class c has the log odds ``slope * (weights @ its members' scores + offsets[c])``."""

    weights: Array  # (members,), with a sum of 1
    offsets: Array  # (classes,)
    slope: float


def calibrate(
    trained: Array, held_out: Array, y: Array, tested: Array, class_sizes: Array
) -> Calibration:
    """Compare the samples' scores (members, classes, samples) when trained on and when held out.

    Only those that `tested` marks were held out. `class_sizes` counts independent samples.
    """
    n_members, n_classes, _ = trained.shape
    classes = Labellings(np.where(tested, y, HELD_OUT)[None], n_classes)
    is_tested = classes.in_class[0].any(axis=1)
    can_compare = is_tested.sum() > 1
    weights = np.full(n_members, 1 / n_members)
    if can_compare:
        weights = _member_weights(held_out[:, is_tested], classes, is_tested)
    trained = np.einsum("m,mcn->cn", weights, trained)
    held_out = np.einsum("m,mcn->cn", weights, held_out)

    # A class's lead is its mean on its own score. Boundaries lie midway between the classes'
    # means: those of new samples, not those of the training set.
    in_class = y == np.arange(n_classes)[:, None]
    leads = np.vecdot(trained, in_class) / in_class.sum(axis=1)
    leads *= _retention(trained, held_out, classes)
    if tested.sum() > 1 and not is_tested.all():
        plausible = UNTESTED_LEAD * held_out[:, tested].std(axis=1)
        leads = np.where(is_tested, leads, np.minimum(leads, plausible))
    offsets = -leads / 2

    slope = UNTESTED_SLOPE
    if can_compare:
        slope = _slope(held_out + offsets[:, None], classes, class_sizes)
    return Calibration(weights=weights, offsets=offsets, slope=slope)


def _member_weights(held_out: Array, classes: Labellings, is_tested: Array) -> Array:
    """In units of its own deviation, a member counts as the square of its separation."""
    scores = held_out - held_out.mean(axis=1, keepdims=True)  # only their differences count
    gaps = separation(scores @ classes.class_averages[0, is_tested].T)
    # For two classes, this is the pooled deviation of the difference between their scores.
    squares = (classes.residuals(scores) ** 2).mean(axis=1).sum(axis=1)
    deviations = np.maximum(2 * np.sqrt(squares / classes.in_train.sum()), NO_SEPARATION)
    weights = np.maximum(gaps / deviations, LEAST_EFFECT) ** 2 / deviations
    # A member that scores 0 everywhere has no deviation, which must not pass for precision.
    weights[~scores.any(axis=(1, 2))] = NO_SEPARATION
    return weights / weights.sum()


def _retention(trained: Array, held_out: Array, classes: Labellings) -> Array:
    """For each class, the share of its lead that survives holding out; 1 if none was promised."""
    promised = np.vecdot(trained, classes.contrasts[0])
    delivered = np.vecdot(held_out, classes.contrasts[0])
    shares = np.ones(len(promised))
    np.divide(delivered, promised, out=shares, where=promised > NO_SEPARATION)
    return shares.clip(0, 1)


def _slope(scores: Array, classes: Labellings, class_sizes: Array) -> float:
    """The posterior mean of a softmax's slope, on `scores` (classes, samples).

    The best-fitting slope would be confident whenever noise had been lucky in the inner folds.
    All classes weigh alike. As in Platt's method the targets stop short of certainty, so that a
    few samples without a mistake do not prove an endless slope.
    """
    tested = classes.in_train[0, 0] > 0
    in_class = classes.in_class[0][:, tested]
    scores = scores[:, tested]
    deviation = 2 * (scores - scores.mean(axis=0)).std()
    if deviation < NO_SEPARATION:
        return SLOPES[0]
    scores = (scores - scores.max(axis=0)) / deviation

    doubt = (0.5 / (class_sizes + 1)) @ in_class
    targets = np.where(in_class, 1 - doubt, doubt / (len(in_class) - 1))
    wanted = (targets * scores).sum(axis=0)

    per_class = 1 / np.mean(1 / class_sizes[in_class.any(axis=1)])  # the rare classes set this
    sample_weights = EVIDENCE * per_class * classes.class_averages[0].sum(axis=0)[tested]
    log_likelihood = SLOPES * (wanted @ sample_weights)
    for start in range(0, len(wanted), SAMPLES_AT_ONCE):
        some = slice(start, start + SAMPLES_AT_ONCE)
        totals = np.exp(SLOPES[:, None, None] * scores[:, some]).sum(axis=1)
        log_likelihood -= np.log(totals) @ sample_weights[some]
    posterior = np.exp(log_likelihood - log_likelihood.max())
    return float(posterior @ SLOPES / posterior.sum() / deviation)
