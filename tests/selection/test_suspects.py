import numpy as np
import pytest

from dcx.datasets import load
from tests.selection.studies import HALVES, found, named, quiet

FAULTS = {
    "scrambled": lambda row, rng: rng.permutation(row),
    "flat": lambda row, rng: np.full_like(row, row.min()),
    "another tissue": lambda row, rng: row + rng.normal(0, 2.5, len(row)),
    "mostly missing": lambda row, rng: np.where(rng.random(len(row)) < 0.8, np.nan, row),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_sample_is_named_with_what_leaving_it_out_would_change(fault):
    data = load("chiaretti")
    X, y = data.X.iloc[:40].copy(), data.y.iloc[:40]
    X.iloc[5] = FAULTS[fault](X.iloc[5].to_numpy(), np.random.default_rng(0))
    kept = quiet(X, y)
    dropped = quiet(X.drop(X.index[5]), y.drop(X.index[5]))
    (warning,) = kept.warnings
    assert f"were kept: {X.index[5]} (" in warning and len(kept.predictions) == 40
    assert f"go from {kept.error:.0%} to {dropped.error:.0%}" in warning
    assert f"pass from {len(found(kept))} to {len(found(dropped))}." in warning
    assert dropped.warnings == ()


def test_a_class_that_is_far_off_or_more_scattered_holds_no_suspects():
    y = np.arange(40) < 5
    X = np.random.default_rng(1).normal(5 * y[:, None], 1 + 2 * y[:, None], (40, 200))
    assert quiet(X, y).warnings == ()


def test_a_suspect_casts_no_doubt_on_a_signal():
    X = np.random.default_rng(2).normal(HALVES[:, None], size=(40, 100))
    X[3] *= 6
    verdict = quiet(named(X), HALVES, permutations=19).verdict
    assert "S3 (far" in verdict and "still find a signal" in verdict
    assert "There is a signal" in verdict


def test_a_swapped_label_is_named_where_the_classes_are_plainly_apart():
    X = np.random.default_rng(3).normal(size=(40, 300))
    X[:, :40] += 1.5 * HALVES[:, None]
    swapped = np.where(np.arange(40) == 4, 1, HALVES)
    (warning,) = quiet(named(X), swapped).warnings
    assert "S4 (plainly like another class)" in warning and "to 0%" in warning
    assert quiet(load("chiaretti")).warnings == ()  # where some patients are merely hard
