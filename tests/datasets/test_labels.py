"""Giving each sample its own label."""

import numpy as np
import pandas as pd
import pytest

from dcx.datasets import read
from tests.datasets.study import (
    COLUMNS,
    IDS,
    LABELS,
    ROWS,
    assert_is_the_study,
    with_column,
    with_ids,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

either_way = pytest.mark.parametrize("in_rows", [True, False])


def sheet_of(ids, order=(3, 2, 0, 1)):
    return "sample,diagnosis\n" + "".join(f"{ids[i]},{LABELS[i]}\n" for i in order)


@either_way
@pytest.mark.parametrize("join", ["id", "position"])
@pytest.mark.parametrize("kind", [dict, pd.Series, lambda d: pd.Series(d).to_frame()])
def test_a_mapping_is_joined_by_id(save, in_rows, join, kind):
    labels = kind({1: "well", 2: "ill", 3: "ill", 4: "well"})
    assert_is_the_study(read(save(with_ids("3124", in_rows)), labels, join=join), list("3124"))


def test_a_default_index_that_could_be_the_ids_is_asked_about(save):
    path = save(with_ids("2013"))
    labels = pd.Series(["well", "ill", "ill", "well"])
    with pytest.raises(ValueError, match=r"dict\(labels\).*list\(labels\)"):
        read(path, labels)
    assert_is_the_study(read(path, dict(labels)), list("2013"))
    assert read(path, labels, join="position").y.tolist() == labels.tolist()
    assert_is_the_study(read(save(with_ids("0123")), pd.Series(LABELS)), list("0123"))


def test_a_series_with_other_ids_needs_a_join_by_position(save):
    labels = pd.Series(LABELS, range(1, 5))
    with pytest.raises(ValueError, match="join='position'"):
        read(save(COLUMNS), labels)
    assert_is_the_study(read(save(COLUMNS), labels, join="position"))


@pytest.mark.parametrize(
    "labels, message",
    [
        (pd.DataFrame({"sample": IDS, "diagnosis": LABELS}), "DataFrame.*set_index"),
        ((pd.DataFrame({"sample": IDS, "diagnosis": LABELS}), "diagnosis"), "DataFrame.*set_index"),
        (np.array([LABELS]).T, "flat list"),
        (set(IDS), "a file or a list"),
    ],
)
def test_labels_of_the_wrong_kind(save, labels, message):
    with pytest.raises(TypeError, match=message):
        read(save(COLUMNS), labels)


@either_way
@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(
    "ours, theirs",
    [
        ("TCGA.{}", "TCGA-{}"),
        ("X{}", "{}"),
        ("{}.0", "{}"),
        ("00{}", "{}"),
        ("X{}.a.b", "{} a/b"),
        ("aligned/s{}.bam", "s{}"),
    ],
)
def test_rewritten_ids_are_matched_aloud(save, in_rows, swapped, ours, theirs):
    ours, theirs = ([form.format(i) for i in "3124"] for form in (ours, theirs))
    if swapped:
        ours, theirs = theirs, ours
    data = read(save(with_ids(ours, in_rows)), save(sheet_of(theirs), "y.csv"))
    assert_is_the_study(data, ours)
    assert f"{ours[1]} with {theirs[1]}" in data.notes[1]


def test_a_rewritten_id_must_fit_one_to_one(save):
    sheet = save(sheet_of(["s-1", "s-2", "s-3", "s-4"]) + "s+1,well\n", "y.csv")
    with pytest.raises(ValueError, match=r"no line for s\.1"):
        read(save(with_ids(["s.1", "s.2", "s.3", "s.4"])), sheet)


def test_ids_that_differ_only_in_case_stay_apart(save):
    assert_is_the_study(read(save(with_ids("aAbB")), save(sheet_of("aAbB"), "y.csv")), list("aAbB"))


def test_features_called_x1_are_not_the_samples_called_1(save):
    text = with_ids("1234", in_rows=True).replace("TP53,ID1,MYC", "X1,X2,X3")
    assert read(save(text), save(sheet_of("1234"), "y.csv")).X.shape == (4, 3)


def test_row_numbers_that_could_be_the_ids(save):
    path = save(with_ids("3124"))
    sheet = save('"","x"\n1,well\n2,ill\n3,ill\n4,well\n', "y.csv")
    with pytest.raises(ValueError, match="row numbers of y.csv.*join='id'.*join='position'"):
        read(path, sheet)
    assert_is_the_study(read(path, sheet, join="id"), list("3124"))
    assert read(path, sheet, join="position").y.tolist() == ["well", "ill", "ill", "well"]


def test_ids_win_over_row_numbers_that_fit_as_well(save):
    sheet = save(",sample,class\n1,4,well\n2,3,ill\n3,2,well\n4,1,ill\n", "y.csv")
    assert_is_the_study(read(save(with_ids("1234")), (sheet, "class")), list("1234"))


@either_way
@pytest.mark.parametrize("ours, theirs", [("{}{}fb", "{}{}"), ("{}{}", "run_{}_{}")])
def test_ids_that_nearly_match_in_another_order_stop_a_join_by_position(
    save, in_rows, ours, theirs
):
    parts = [("treated", 1), ("untreated", 1), ("treated", 2), ("untreated", 2)]
    ours, theirs = ([form.format(*part) for part in parts] for form in (ours, theirs))
    path = save(with_ids(ours, in_rows))
    for join in ("id", "position"):
        with pytest.raises(ValueError, match="in another order.*cannot be joined by position"):
            read(path, save(sheet_of(theirs), "y.csv"), join=join)
    in_order = save(sheet_of(theirs, range(4)), "y.csv")
    assert_is_the_study(read(path, in_order, join="position"), ours)


def test_a_name_given_to_two_columns_needs_a_choice(save):
    path = save(with_column(ROWS, ["diagnosis", *"xxyy"]))
    with pytest.raises(ValueError, match=r"offers diagnosis \(1\), diagnosis \(2\)"):
        read(path, "diagnosis")
    assert_is_the_study(read(path, "diagnosis (1)"))


def test_batches_are_given_as_groups_are(save):
    path = save("id,kind,Day,gene\na,ill,1,0.5\nb,well,1,0.7\nc,,2,0.1\nd,ill,2,0.2\n")
    sheet = save("id,run\nd,2\nc,2\nb,1\na,1\n", "runs.csv")
    for source in ("day", sheet, [1, 1, 2, 2]):
        with pytest.warns(match="left out"):
            data = read(path, "kind", batches=source)
        assert data.batches.to_dict() == {"a": "1", "b": "1", "d": "2"}
        assert ("Day" in data.X) == (source != "day") and "batches    1 (2), 2 (1)" in repr(data)
    with pytest.raises(ValueError, match="No batch is given for b"):
        read(path, "kind", batches=[1, None, 2, 2])
