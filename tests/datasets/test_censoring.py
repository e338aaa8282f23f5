"""Values that lay beyond what the assay can measure."""

import numpy as np
import pandas as pd
import pytest

from dcx.datasets import Caution, Routine, read
from dcx.selection import analyse
from tests.datasets.study import GCT, GENES, LABELS, ROWS, assert_is_the_study, turned, with_column

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

either_way = pytest.mark.parametrize("turn", [str, turned])
MARKS = (
    "Undetermined|undet.|<LOD|< LLOQ|<LOD (0.5)|<0.1|< 1e-3|≤5|ND|n.d.|N/D|BDL|BLQ|not detected"
    "|Non-detect|No Ct|No Cq|below LOD|Below the detection limit|OOR <"
).split("|")


@either_way
@pytest.mark.parametrize("mark", MARKS)
def test_a_non_detection_is_a_gap_in_a_listed_feature(save, turn, mark):
    data = read(save(turn(ROWS.replace(",,", f",{mark},"))), "diagnosis")
    assert_is_the_study(data)
    assert data.undetected == {"ID1": "low"}
    assert f"1 value as not detected ({mark}), in ID1" in data.notes[1]


@either_way
@pytest.mark.parametrize(
    "cells, side",
    [
        (["Undetermined", "31.5", "28", "30"], "high"),
        (["No Ct", "31.5", "28", "30"], "high"),
        (["no amplification", "31.5", "ND", "ND"], "high"),
        (["Undetermined", "31.5", "2800", "300"], "low"),  # copies, not cycles
        (["undetectable", "31.5", "28", "30"], "low"),
        (["<LOD", "31.5", "28", "30"], "low"),
    ],
)
def test_a_cycle_that_never_came_is_high(save, turn, cells, side):
    text = with_column(ROWS.replace(",,", ",<LOD,"), ["IL6", *cells])
    data = read(save(turn(text)), "diagnosis")
    assert data.undetected == {"ID1": "low", "IL6": side}
    assert ("In IL6 they were taken to lie above" in data.notes[1]) == (side == "high")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("mark, like_a_gap", [("Undetermined", 45), ("<LOD", 15)])
def test_the_classifier_puts_a_non_detection_on_its_side(save, mark, like_a_gap):
    values = np.random.default_rng(0).normal(30, size=(24, 3)).round(2)
    table = pd.DataFrame(values, columns=GENES).astype(str).assign(status=["ill", "well"] * 12)
    table.loc[table.status == "well", "MYC"] = mark
    result = analyse(read(save(table.to_csv()), "status"), transform=None, permutations=0)
    new = pd.DataFrame({"TP53": 30, "ID1": 30, "MYC": [np.nan, like_a_gap, 30]})
    assert result.classifier.predict(new).tolist() == ["well", "well", "ill"]


def test_a_non_detection_in_a_gct_file(save):
    data = read(save(GCT.replace("\t\t", "\t<LOD\t"), "s.gct"), LABELS)
    assert_is_the_study(data)
    assert data.undetected == {"ID1": "low"}


@either_way
@pytest.mark.parametrize("last, value", [("31.5", 31.5), ("No Ct", np.nan), ("", np.nan)])
def test_a_feature_that_was_seldom_or_never_detected_stays(save, turn, last, value):
    text = with_column(ROWS, ["IL6", *["Undetermined"] * 3, last])
    data = read(save(turn(text)), "diagnosis")
    np.testing.assert_array_equal(data.X["IL6"], [np.nan, np.nan, np.nan, value])
    assert data.undetected == {"IL6": "high"}
    assert data.set_aside == ()


@either_way
@pytest.mark.parametrize(
    "cells",
    [
        ["ND", "ND", "ND", "HFD"],
        ["Not detected", "Detected", "Not detected", "Not detected"],
        ["<50", ">50", ">50", "<50"],
    ],
)
def test_categories_that_look_like_marks_are_text(save, turn, cells):
    path = save(turn(with_column(ROWS, ["kind", *cells])))
    data = read(path, "diagnosis")
    assert_is_the_study(data)
    assert data.undetected == {}
    assert "kind" in data.set_aside[0]
    assert read(path, "kind").y.tolist() == cells


@either_way
def test_an_unknown_mark_in_most_samples_is_asked_about(save, turn):
    cells = ["neg"] * 5 + ["31.5", "28.25", "30.1"]
    rows = [f"s{i},{LABELS[i % 2]},{i}.5,{cell}\n" for i, cell in enumerate(cells)]
    path = save(turn("id,diagnosis,TP53,IL6\n" + "".join(rows)))
    with pytest.raises(ValueError, match=r"'neg' is not a plain number.*missing=\['neg'\]"):
        read(path, "diagnosis")


def test_a_mark_named_as_missing_is_no_non_detection(save):
    data = read(save(ROWS.replace(",,", ",ND,")), "diagnosis", missing="ND")
    assert_is_the_study(data)
    assert data.undetected == {}


def test_a_sample_that_is_left_out_lists_no_feature(save):
    with pytest.warns(UserWarning, match="want of a label: b"):
        data = read(save(ROWS.replace("well,1.5,,", ",1.5,ND,")), "diagnosis")
    assert data.undetected == {}
    assert [type(note) for note in data.notes] == [Routine, Caution]


@either_way
@pytest.mark.parametrize("mark, value", [(">2000", 2000), ("≥ 2e3", 2000), (">ULOQ", 1000.5)])
def test_a_value_above_the_range_is_high_and_no_gap(save, turn, mark, value):
    data = read(save(turn(ROWS.replace(",,", f",{mark},"))), "diagnosis")
    assert data.X.columns.tolist() == GENES
    assert data.X["ID1"].tolist() == [-1.25, value, 0.75, 1000.5]
    assert data.undetected == {}
    assert "1 value as above the assay's range, in ID1" in data.notes[1]


def test_a_limit_is_read_with_the_tables_decimal_mark(save):
    text = ROWS.replace(",", ";").replace(".", ",").replace(";;", ";>2000,5;")
    assert read(save(text), "diagnosis").X.loc["b", "ID1"] == 2000.5
    with pytest.raises(ValueError, match="'>2,000' is not a plain number"):
        read(save(ROWS.replace(",,", ',">2,000",')), "diagnosis")


@either_way
@pytest.mark.parametrize("error", ["#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"])
def test_a_spreadsheets_error_is_only_missing(save, turn, error):
    data = read(save(turn(ROWS.replace(",,", f",{error},"))), "diagnosis")
    assert_is_the_study(data)
    assert data.undetected == {}
