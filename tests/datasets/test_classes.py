"""From labels as typed to classes."""

import pytest

from dcx.datasets import read
from tests.datasets.study import COLUMNS, GENES, LABELS, ROWS, turned, with_column

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("labels", ["AA Aa aa AA", "AA Aa aa other", "ill Ill ill ill"])
def test_case_that_may_matter_is_asked_about(save, labels):
    path = save(COLUMNS)
    labels = labels.split()
    with pytest.raises(ValueError, match="only in letter case.*keep_case=True"):
        read(path, labels)
    assert read(path, labels, keep_case=True).y.tolist() == labels
    assert read(path, labels, keep_case=False).y.tolist()[:3] == [labels[0]] * 3


@pytest.mark.parametrize(
    "usual, slip",
    [
        ("Tumour", "tumour"),
        ("malad\u00e9", "malade\u0301"),
        ("ill", "ｉｌｌ"),
        ("ill", "ill."),
        ("ill", "ill\u200b"),
        ("ER-", "ER–"),
        ("1", "1.0"),
    ],
)
def test_a_slip_of_typing_makes_no_class(save, usual, slip):
    data = read(save(COLUMNS), [usual, "normal", slip + " ", "normal"])
    assert data.y.tolist() == [usual, "normal"] * 2
    assert f"“{slip}” was read as “{usual}”." in data.notes


@pytest.mark.parametrize("label", ["**ill**", "ill (relapse)"])
def test_a_lone_label_like_another_is_queried(save, label):
    with pytest.warns(UserWarning, match="Only one sample is labelled.*ill.*spelling"):
        assert read(save(COLUMNS), ["ill", "well", "ill", label]).y.iloc[3] == label


def test_signs_keep_classes_apart(save):
    labels = ["ER+", "ER-", "1.5", "15"]
    assert read(save(COLUMNS), labels).y.tolist() == labels


@pytest.mark.parametrize("mark", ["null", "NA"])
def test_a_missing_mark_that_is_one_of_two_labels_is_a_class(save, mark):
    with pytest.warns(UserWarning, match=f"“{mark}” is one of only two labels"):
        data = read(save(ROWS.replace("ill", "WT").replace("well", mark)), "diagnosis")
    assert data.y.tolist() == ["WT", mark] * 2


def test_a_missing_mark_among_three_labels_can_be_kept(save):
    labels = ["WT", "het", "null", "WT"]
    with pytest.warns(UserWarning, match="want of a label: c.*“null” is a class.*keep="):
        assert read(save(COLUMNS), labels).y.tolist() == ["WT", "het", "WT"]
    assert read(save(COLUMNS), labels, keep=["null"]).y.tolist() == labels


def test_missing_applies_to_labels(save):
    with pytest.warns(UserWarning, match="want of a label: d"):
        data = read(save(COLUMNS), [*LABELS[:3], "Unknown"], missing="unknown")
    assert data.y.tolist() == LABELS[:3]


@pytest.mark.parametrize("turn", [str, turned])
@pytest.mark.parametrize("codes", [[1, 0, 1, 0], [-0.5, 2, -0.5, ""]])
def test_a_feature_that_recodes_the_label_is_named(save, turn, codes):
    text = with_column(with_column(ROWS, ["status", *codes]), ["constant", 1, 1, 1, 1])
    data = read(save(turn(text)), "diagnosis")
    assert data.X.columns.tolist() == [*GENES, "status", "constant"]
    assert "recoded in status:" in data.notes[1]
