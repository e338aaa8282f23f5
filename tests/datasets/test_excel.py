"""Workbooks."""

import re
from zipfile import ZipFile

import openpyxl
import pandas as pd
import pytest

from dcx.datasets import read
from tests.datasets.study import (
    COLUMNS,
    ROWS,
    assert_is_the_study,
    turned,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def test_excel(save, tmp_path):
    table, path = pd.read_csv(save(ROWS)), tmp_path / "study.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["A note"]}).to_excel(book, sheet_name="notes", index=False)
        table.to_excel(book, sheet_name="first", index=False, startrow=2, startcol=1)
    assert_is_the_study(read(path, "diagnosis"))
    with pd.ExcelWriter(path, "openpyxl", mode="a") as book:
        table.T.to_excel(book, sheet_name="turned", header=False)
    with pytest.raises(ValueError, match="first.*turned.*sheet="):
        read(path, "diagnosis")
    assert_is_the_study(read(path, "diagnosis", sheet="turned"))


@pytest.fixture
def workbook(tmp_path):
    def write(text, *merged):
        book = openpyxl.Workbook()
        for line in text.splitlines():
            book.active.append([cell or None for cell in line.split(",")])
        for cells in merged:
            book.active.merge_cells(cells)
        book.save(tmp_path / "study.xlsx")
        return tmp_path / "study.xlsx"

    return write


def test_a_formula_needs_its_saved_value(workbook, tmp_path):
    path = workbook(ROWS.replace("2.5", "=5/2").replace("1.5,,", '1.5,="",'))
    with pytest.raises(ValueError, match="cell D3 has a formula.*Excel and save it again"):
        read(path, "diagnosis")
    with ZipFile(path) as unsaved, ZipFile(tmp_path / "saved.xlsx", "w") as saved:
        for part in unsaved.namelist():
            xml = re.sub(r"(5/2</f>)<v ?/?>(</v>)?", r"\1<v>2.5</v>", unsaved.read(part).decode())
            saved.writestr(part, xml.replace('<c r="D3"', '<c r="D3" t="str"'))
    assert_is_the_study(read(tmp_path / "saved.xlsx", "diagnosis"))


def test_a_placeholder_is_not_read_as_a_formulas_value(workbook, tmp_path):
    def with_zeros(calculated):
        path = workbook(ROWS.replace("2.5", "=5/2"))
        with ZipFile(path) as blank, ZipFile(tmp_path / "zeros.xlsx", "w") as zeros:
            for part in blank.namelist():
                xml = re.sub(r"</f><v ?/?>(</v>)?", "</f><v>0</v>", blank.read(part).decode())
                zeros.writestr(part, xml.replace('fullCalcOnLoad="1"', "") if calculated else xml)
        return tmp_path / "zeros.xlsx"

    with pytest.raises(ValueError, match="cell C4 has a formula that was never calculated"):
        read(with_zeros(calculated=False), "diagnosis")
    assert read(with_zeros(calculated=True), "diagnosis").X.TP53["c"] == 0


SORTED = "id,class,TP53\na,ill,0.5\nb,,1.5\nc,well,2.5\nd,,0.25\n"


@pytest.mark.parametrize(
    "text, merged",
    [
        (SORTED, ["B2:B3", "B4:B5"]),
        (turned(SORTED), ["B2:C2", "D2:E2"]),
        ("My study\n\n" + SORTED, ["A1:C2", "B4:B5", "B6:B7"]),
    ],
)
def test_merged_labels_reach_every_sample(workbook, text, merged):
    data = read(workbook(text, *merged), "class")
    assert data.y.to_dict() == {"a": "ill", "b": "ill", "c": "well", "d": "well"}
    assert data.X.TP53.tolist() == [0.5, 1.5, 2.5, 0.25]


def test_merged_labels_in_a_second_file(workbook, save):
    data = read(save(COLUMNS), workbook("id,class\na,ill\nc,\nb,well\nd,", "B2:B3", "B4:B5"))
    assert_is_the_study(data)
