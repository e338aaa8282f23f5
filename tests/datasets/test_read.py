import gzip

import numpy as np
import pandas as pd
import pytest

from dcx.datasets import _limits, read
from tests.datasets.study import (
    COLUMNS,
    GCT,
    GENES,
    GEO,
    IDS,
    LABELS,
    ROWS,
    SHEET,
    assert_is_the_study,
    with_column,
)

# A reading that warns must say so in its test.
pytestmark = pytest.mark.filterwarnings("error::UserWarning")

AS_SAVED = {
    "clean": lambda t: t,
    "tabs": lambda t: t.replace(",", "\t"),
    "semicolons, decimal commas": lambda t: t.replace(",", ";").replace(".", ","),
    "tabs, decimal commas": lambda t: t.replace(",", "\t").replace(".", ","),
    "byte-order mark, CRLF": lambda t: "\ufeff" + t.replace("\n", "\r\n"),
    "old Mac lines": lambda t: t.replace("\n", "\r"),
    "title": lambda t: "Results of the study\n\n" + t,
    "padded title": lambda t: "Results" + "," * t.split("\n")[0].count(",") + "\n" + t,
    "empty rows": lambda t: "\n" + t.replace("\n", "\n,\n\n"),
    "footnote": lambda t: t + "\nMeasured twice\n",
    "spaces": lambda t: t.replace(",", " , "),
    "separator ends each line": lambda t: t.replace("\n", ",\n"),
    "margin": lambda t: "," + t.replace("\n", "\n,"),
    "label case": lambda t: t.replace("c,ill", "c, ILL ").replace("diagnosis", "Diagnosis"),
}


@pytest.mark.parametrize("change", AS_SAVED.values(), ids=AS_SAVED)
def test_files_as_people_save_them(save, change):
    assert_is_the_study(read(save(change(ROWS)), "diagnosis"))
    data = read(save(change(COLUMNS)), save(change(SHEET), "labels.csv"))
    assert_is_the_study(type(data)(data.X, data.y.str.lower()))


def test_gzip_and_a_named_encoding(save):
    assert_is_the_study(read(save(ROWS, "s.csv.gz"), "diagnosis"))
    assert_is_the_study(read(save(ROWS, encoding="utf-16"), "diagnosis", encoding="utf-16"))


def test_labels_in_a_row_or_as_the_header(save):
    assert_is_the_study(read(save(COLUMNS + "diagnosis,ill,well,ill,well\n"), "diagnosis"))
    headed = COLUMNS.replace("gene,a,b,c,d", "diagnosis,ill,well,ill,well")
    assert_is_the_study(read(save(headed), "diagnosis"), LABELS)


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_r_write_table(save, separator):
    table = COLUMNS.replace("gene,a,b,c,d", '"a","b","c","d"').replace(",", separator)
    for sheet in (SHEET.replace("sample,diagnosis", '"x"'), SHEET.replace("sample,", "")):
        assert_is_the_study(read(save(table), save(sheet.replace(",", separator), "y.txt")))


def test_a_sheet_whose_lines_end_in_a_separator_but_for_its_header(save):
    sheet = SHEET.replace("ill\n", "ill,\n").replace("well\n", "well,\n")
    assert_is_the_study(read(save(COLUMNS), save(sheet, "y.csv")))


def test_r_write_csv_whose_ids_differ(save):
    table = save(COLUMNS.replace("gene", '""'))
    sheet = save('"","x"\n"1","ill"\n"2","well"\n"3","ill"\n"4","well"\n', "y.csv")
    with pytest.raises(ValueError, match="No sample id.*join='position'"):
        read(table, sheet)
    assert_is_the_study(read(table, sheet, join="position"))


@pytest.mark.parametrize("header", ["", "diagnosis\n"])
def test_a_bare_list_of_labels(save, header):
    sheet = save(header + "\n".join(LABELS), "y.txt")
    assert_is_the_study(read(save(COLUMNS), sheet, join="position"))


def test_labels_given_by_the_caller(save):
    by_id = dict(zip(IDS[::-1], LABELS[::-1], strict=True))
    for labels in (LABELS, np.array(LABELS), pd.Series(LABELS), by_id, pd.Series(by_id)):
        assert_is_the_study(read(save(COLUMNS), labels))


def test_annotations_and_a_text_column_after_each_sample(save):
    text = """Description,Gene Accession Number,2,call,1,call,4,call,3,call
"a gene, old",TP53,0.5,A,1.5,P,2.5,A,0.25,A
"a gene, old",ID1,-1.25,A,,A,0.75,M,1000.5,P
another,MYC,3,P,7,P,4,P,9,P
"""
    sheet = save("patient,cancer\n1,well\n2,ill\n3,well\n4,ill\n5,ill\n", "y.csv")
    data = read(save(text), sheet)
    assert_is_the_study(data, ["2", "1", "4", "3"])
    assert data.set_aside == ("column 'Description'", "column 'call'")


def test_a_sheet_of_several_columns_needs_the_column_named(save):
    sheet = save(with_column(SHEET, ["patient", 9, 9, 8, 7, 7]), "y.csv")
    with pytest.raises(ValueError, match=r"Which column.*labels=\('y.csv'"):
        read(save(COLUMNS), sheet)
    data = read(save(COLUMNS), (sheet, "diagnosis"), (sheet, "patient"))
    assert_is_the_study(data)
    assert data.groups.tolist() == ["7", "7", "8", "9"]


@pytest.mark.parametrize(
    "cells",
    [
        ["Patient ID", 7, 7, 3, 9],
        ["sampleID", 71, 12, 35, 9],
        ["X", 1, 2, 3, 4],
        ["id", 5, "5b", 6, 9],
    ],
)
def test_an_id_column_is_never_a_feature(save, cells):
    data = read(save(with_column(ROWS, cells)), "diagnosis")
    assert data.X.columns.tolist() == GENES and len(data.set_aside) == 1


def test_numeric_ids_in_the_first_column_or_in_a_row(save):
    text = ROWS.replace("sample", "mrn")
    for old, new in zip(IDS, ["9041", "0017", "5230", "88"], strict=True):
        text = text.replace(f"\n{old},", f"\n{new},")
    assert_is_the_study(read(save(text), "diagnosis"), ["9041", "0017", "5230", "88"])
    assert_is_the_study(read(save(COLUMNS + "patient id,4,4,9,2\n"), LABELS, samples="columns"))


def test_groups_and_ignored_columns_are_not_features(save):
    text = with_column(with_column(ROWS, ["family", 1, 1, 2, 3]), ["age", 50, 61, 47, 70])
    data = read(save(text), "diagnosis", "family", ignore="age")
    assert_is_the_study(data)
    assert data.groups.tolist() == ["1", "1", "2", "3"] and data.set_aside == ("column 'age'",)


def test_a_sample_without_a_label_is_left_out_aloud(save):
    with pytest.warns(UserWarning, match="want of a label: b"):
        data = read(save(ROWS.replace("b,well", "b,NA")), "diagnosis")
    assert data.X.index.tolist() == data.y.index.tolist() == ["a", "c", "d"]


def test_display_says_what_was_understood(save):
    text = with_column(ROWS.replace("\nd,", "\na,"), ["ward", "x", "y", "x", "y"])
    shown = " ".join(repr(read(save(text), "diagnosis")).split())
    for fact in (
        "samples 4",
        "features 3",
        "ill (2), well (2)",
        "missing 1",
        "'ward'",
        "repeat (a)",
    ):
        assert fact in shown


def test_a_square_table_needs_its_orientation(save):
    path = save(COLUMNS + "ESR1,1,2,3,5\n")
    with pytest.raises(ValueError, match="samples='rows' or samples='columns'"):
        read(path, LABELS)
    assert read(path, LABELS, samples="columns").X.index.tolist() == IDS
    assert read(path, LABELS, samples="rows").X.columns.tolist() == IDS


def test_a_mark_that_may_be_either_needs_decimal(save):
    path = save("id\tclass\tg\na\tx\t1,234\nb\ty\t12,500\n")
    with pytest.raises(ValueError, match="decimals or thousands.*decimal=','"):
        read(path, "class")
    assert read(path, "class", decimal=",").X.g.tolist() == [1.234, 12.5]


@pytest.mark.parametrize(
    "text, options, message",
    [
        (ROWS.replace("2.5", "2.5o"), {}, "line 4, column 'TP53': '2.5o' is not a plain number"),
        (ROWS.replace("2.5", "inf"), {}, "'inf' is not a plain number"),
        (with_column(ROWS, ["big", *["1 234.5"] * 4]), {}, "column 'big'"),
        (ROWS.replace("0.75,", ""), {}, "line 4 has 4 cells"),
        (ROWS.replace("0.75", "0,75"), {}, "line 4 has 6 cells"),
        (ROWS.replace("b,well", 'b,"well'), {}, "line 3.*unclosed quote"),
        (ROWS.replace("ID1", ""), {}, "does not name every column"),
        (ROWS, {"labels": "diagnose"}, "offers sample, diagnosis"),
        (ROWS, {"labels": LABELS[:2]}, "2 labels for 4 samples"),
        (ROWS, {"groups": [1, None, 2, 2]}, "No group is given for b"),
        (ROWS, {"ignore": ["age"]}, "no column or row age"),
        (ROWS, {"samples": "row"}, "'rows' or 'columns'"),
        (SHEET, {}, "no column of measurements"),
        (ROWS.split("\n")[0], {}, "holds no table"),
        ("\n", {}, "is empty"),
        (GCT.replace("3\t4\n", "5\t4\n"), {}, "declares 5 genes"),
        (GEO.replace("!series_matrix_table_end", ""), {}, "stops before its table ends"),
        (GEO, {"labels": "stage"}, "offers diagnosis, patient, title"),
    ],
)
def test_bad_file_names_its_cause(save, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(save(text), **{"labels": "diagnosis"} | options)


@pytest.mark.parametrize(
    "text, name, message",
    [
        (SHEET.replace("b,well\n", ""), "y.csv", "has no line for b"),
        (SHEET + "a,well\n", "y.csv", "sample a both 'ill' and 'well'"),
        ("5 2 1\n# ill well\n0 1 0 1 1\n", "y.cls", "5 labels for 4 samples"),
    ],
)
def test_bad_labels_name_their_cause(save, text, name, message):
    with pytest.raises(ValueError, match=message):
        read(save(COLUMNS), save(text, name))


def test_unreadable_files(save, tmp_path):
    with pytest.raises(FileNotFoundError, match="labels.csv"):
        read(save(ROWS), "labels.csv")
    with pytest.raises(ValueError, match="encoding="):
        read(save(ROWS.replace("ill", "maladé"), encoding="cp1252"), "diagnosis")
    with pytest.raises(ValueError, match="encoding='ansii' is not an encoding"):
        read(save(ROWS), "diagnosis", encoding="ansii")
    with pytest.raises(ValueError, match="damaged"):
        read(save(ROWS, "study.xlsx"))
    (tmp_path / "cut.csv.gz").write_bytes(gzip.compress(ROWS.encode())[:-12])
    with pytest.raises(ValueError, match="damaged"):
        read(tmp_path / "cut.csv.gz")


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS"])
@pytest.mark.parametrize("name", ["big.csv", "big.csv.gz"])
def test_size_limit(save, monkeypatch, limit, name):
    monkeypatch.setattr(_limits, limit, 1000)
    with pytest.raises(ValueError, match="over the limit"):
        read(save(ROWS * 100, name))
