"""The monitor on rows that come in groups."""

import numpy as np
import pandas as pd
import pytest

from dcx.density import Gaussians, monitor

SUBJECT = np.arange(15).repeat(4)


def normal(P, sd=1.0):
    return Gaussians([1], np.zeros((1, P)), sd**2 * np.eye(P))


def repeated(shared, seed, subject=SUBJECT, P=10):
    """Standard normal rows; those of a subject have this share of their variance in common."""
    rng = np.random.default_rng(seed)
    common, own = rng.normal(size=(2, len(subject), P))
    return np.sqrt(shared) * common[subject] + np.sqrt(1 - shared) * own


def alarms(model, samples, **options):
    reports = [monitor(model, X, s, n_synthetic=200, **options) for s, X in enumerate(samples)]
    return np.mean([report.verdict != "matched" for report in reports])


@pytest.mark.parametrize("subject", [SUBJECT, np.r_[[0] * 30, 1:31]], ids=["even", "one large"])
@pytest.mark.parametrize("shared", [0.8, 1])
def test_with_groups_the_true_density_passes_and_a_wrong_one_does_not(subject, shared):
    samples = [repeated(shared, seed, subject) for seed in range(500)]
    assert alarms(normal(10), samples, groups=range(60)) > 0.15
    assert alarms(normal(10), samples, groups=subject) < 0.08
    assert alarms(normal(10, sd=0.5), samples, groups=subject) > 0.9


@pytest.mark.parametrize("shared", [0.95, 1])
def test_copies_raise_no_false_alarms_unasked_in_any_units(shared):
    samples = [repeated(shared, seed) for seed in range(500)]
    assert alarms(normal(10), samples) < 0.08
    assert monitor(normal(10), samples[0] * np.logspace(-9, 9, 10)).independent_points == 15


def test_exact_copies_count_as_the_rows_that_they_copy():
    X = normal(3).sample(20, 0)
    once, thrice = monitor(normal(3), X), monitor(normal(3), X.repeat(3, axis=0))
    assert (thrice.p_value, thrice.mismatch) == pytest.approx((once.p_value, once.mismatch))
    assert "counting 60 grouped rows as 20" in str(thrice)
    assert "grouped" not in str(once)


def test_many_very_near_copies_are_found():
    X = repeated(0.999, 0, subject=np.arange(6).repeat(10))
    assert monitor(normal(10), X).independent_points == 6


def test_a_repeated_index_names_the_groups_unless_they_are_given():
    X = pd.DataFrame(repeated(0, 0), index=[f"P{s}" for s in SUBJECT])
    assert monitor(normal(10), X).independent_points == 15
    assert monitor(normal(10), X, groups=range(60)).independent_points == 60


@pytest.mark.parametrize("kind", ["plain", "rounded", "three clusters", "an outlier"])
@pytest.mark.parametrize("P", [1, 3, 40])
def test_independent_rows_are_seldom_taken_for_copies(kind, P):
    counted = []
    for seed in range(40):
        X = normal(P).sample(30, seed)
        X = {
            "plain": X,
            "rounded": X.round(),
            "three clusters": X + 50 * (np.arange(30) % 3)[:, None],
            "an outlier": np.r_[X[1:], X[:1] + 1e4],
        }[kind]
        counted.append(monitor(normal(P), X, n_synthetic=100).independent_points)
    assert np.mean(counted) > 28.5


@pytest.mark.parametrize(
    "index, groups, message",
    [
        (None, [1, 2], "each of the 60 rows"),
        (None, [None] * 60, "groups is missing"),
        (None, pd.Series(SUBJECT)[::-1], "different orders"),
        (["case", "control"] * 30, None, r"only 2 group.*groups=range\(60\)"),
    ],
)
def test_doubtful_groups_are_named(index, groups, message):
    with pytest.raises(ValueError, match=message):
        monitor(normal(10), pd.DataFrame(repeated(0, 0), index=index), groups=groups)
