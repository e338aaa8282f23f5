import numpy as np
import pandas as pd
import pytest

from dcx.datasets import load
from tests.selection.studies import named, quiet

SUBJECT = np.arange(40) // 2
Y = SUBJECT % 2


def repeated(seed, subject=SUBJECT, features=300, likeness=1.0):
    rng = np.random.default_rng(seed)
    own, shared = rng.normal(size=(2, len(subject), features))
    return own + likeness * shared[subject]


def assert_groups(result, subject):
    assert pd.factorize(result.groups)[0].tolist() == pd.factorize(subject)[0].tolist()
    assert (result.folds.groupby(subject).nunique() == 1).all(axis=None)


@pytest.mark.parametrize(
    "pattern",
    [
        "P{s:02}",
        "P{s:02}_V{v}",
        "P{s}V{v}",
        "visit{v}-P{s}",
        "P{s}{letter}",
        "ill.P{s}.d{v}.x{row}",
    ],
)
def test_ids_that_repeat_or_differ_by_a_visit_are_held_out_together(pattern):
    ids = [pattern.format(s=s, v=i % 2, letter="ab"[i % 2], row=i) for i, s in enumerate(SUBJECT)]
    result = quiet(named(repeated(0, features=8), ids), Y)  # too few for the values alone to tell
    assert_groups(result, SUBJECT)
    assert "held out together" in result.warnings[0]


@pytest.mark.parametrize("pattern", ["P{s:02}_V{v}", "{label}_{row}", "{label}"])
def test_ids_alone_do_not_group_rows_that_are_not_alike(pattern):
    ids = [pattern.format(s=s, v=i % 2, label="AB"[s % 2], row=i) for i, s in enumerate(SUBJECT)]
    result = quiet(named(repeated(1, likeness=0) + Y[:, None], ids), Y)
    assert result.groups.is_unique and result.warnings == ()


@pytest.mark.parametrize("sizes", [[2] * 20, [3] * 12, [8] * 6, [1, 2, 3, 4] * 4, [2] + [1] * 30])
def test_subjects_are_found_from_the_values_alone(sizes):
    subject = np.repeat(np.arange(len(sizes)), sizes)
    assert_groups(quiet(repeated(2, subject, features=1000), subject % 2), subject)


def test_noise_with_recurring_subjects_is_no_signal_unless_they_are_denied():
    tables = [repeated(seed) for seed in range(10)]
    unasked = [quiet(X, Y, permutations=19).p_value for X in tables]
    denied = [quiet(X, Y, permutations=19, groups="none").p_value for X in tables]
    assert unasked.count(0.05) <= 2 and denied.count(0.05) >= 9


@pytest.mark.parametrize("name", ["golub", "chiaretti", "craigschapiro", "hothorn"])
def test_real_strangers_are_left_apart(name):
    assert quiet(load(name), repeats=1).groups.is_unique


@pytest.mark.parametrize("people", [SUBJECT + 100, [f"p{s}" for s in SUBJECT]])
def test_a_column_of_people_gives_the_groups_and_is_no_feature(people):
    X = named(repeated(3, features=5, likeness=0)).assign(patient=people)
    result = quiet(X, Y)
    assert_groups(result, SUBJECT)
    assert "patient" not in result.features.index and len(result.classifier.predict(X)) == 40


def test_a_class_of_one_subject_gets_no_verdict():
    ids = ["mouse1"] * 6 + ["mouse2"] * 3 + ["mouse3"] * 3
    result = quiet(named(repeated(4)[::2][:12], ids), np.arange(12) < 6, permutations=19)
    assert result.withheld and np.isnan([result.error, result.p_value]).all()
    assert "single subject" in result.warnings[0] and "groups=" in result.warnings[0]


@pytest.mark.parametrize("pattern", ["{when}P{s:02}", "{letter}{s:02}", "1{s:02}{v}"])
def test_other_styles_of_id_are_read(pattern):
    parts = [{"s": s, "v": i % 2} for i, s in enumerate(SUBJECT)]
    ids = [pattern.format(when=["pre", "post"][p["v"]], letter="AB"[p["v"]], **p) for p in parts]
    assert_groups(quiet(named(repeated(5, features=8), ids), Y), SUBJECT)


@pytest.mark.parametrize(("sizes", "classes"), [([4, 3, 3, 3], [0, 1, 0, 1]), ([4] * 3, [0, 0, 1])])
def test_a_few_mice_with_replicates_make_no_signal(sizes, classes):
    mouse = np.repeat(np.arange(len(sizes)), sizes)
    ids = [f"M{m}_r{row}" for row, m in enumerate(mouse)]
    result = quiet(named(repeated(6, mouse), ids), np.array(classes)[mouse], permutations=19)
    assert np.isnan(result.p_value) and "share part of an id" in result.warnings[0]


def test_one_mouse_against_another_gets_no_verdict():
    mouse = np.arange(12) // 6
    assert quiet(named(repeated(7, mouse), [f"M{m}" for m in mouse]), mouse).withheld
