"""Workbooks."""

import datetime
import re
from zipfile import ZipFile

import openpyxl
import pandas as pd
import pytest
from openpyxl.chart import BarChart

from dcx.datasets import _limits, read
from tests.datasets.study import (
    COLUMNS,
    ROWS,
    assert_is_the_study,
    turned,
    with_column,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def test_excel(save, tmp_path):
    table = pd.read_csv(save(ROWS))
    path = tmp_path / "study.xlsx"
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


def rewritten(path, replacements):
    """A copy of a workbook, with these changes to its parts and to their names."""

    def changed(text):
        for old, new in replacements.items():
            text = text.replace(old, new)
        return text

    copy = path.with_name("copy.xlsx")
    with ZipFile(path) as original, ZipFile(copy, "w") as archive:
        for part in original.namelist():
            archive.writestr(changed(part), changed(original.read(part).decode()))
    return copy


ORDINARY = "http://schemas.openxmlformats.org"
STRICT = "http://purl.oclc.org/ooxml"
FORMS = {
    "renamed parts": {"workbook.xml": "book2.xml", "sheet1.xml": "table.xml"},
    "relative links": {'Target="/xl/': 'Target="'},
    "strict": {
        f"{ORDINARY}/spreadsheetml/2006/main": f"{STRICT}/spreadsheetml/main",
        f"{ORDINARY}/officeDocument/2006/relationships": f"{STRICT}/officeDocument/relationships",
    },
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_other_forms_that_the_standard_allows(workbook, form):
    assert_is_the_study(read(rewritten(workbook(ROWS), form), "diagnosis"))
    with pytest.raises(ValueError, match="cell C4 has a formula that was never calculated"):
        read(rewritten(workbook(ROWS.replace("2.5", "=5/2")), form), "diagnosis")


@pytest.mark.parametrize(
    "value, text",
    [
        (7, "7"),
        (1e15, "1000000000000000"),
        (0.1, "0.1"),
        (" 007 ", "007"),
        (True, "True"),
        (datetime.date(2020, 3, 1), "2020-03-01 00:00:00"),
        (datetime.datetime(2020, 3, 1, 12, 30), "2020-03-01 12:30:00"),
        (datetime.time(12, 30), "12:30:00"),
        (datetime.timedelta(hours=30), "1 day, 6:00:00"),
    ],
)
def test_each_kind_of_cell_as_text(workbook, value, text):
    path = workbook(with_column(ROWS, ["day", *"wxyz"]))
    book = openpyxl.load_workbook(path)
    book.active["F2"] = value
    book.save(path)
    assert read(path, "diagnosis", batches="day").batches["a"] == text


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#VALUE!"])
def test_an_error_is_a_missing_value(workbook, error):
    assert_is_the_study(read(workbook(ROWS.replace("1.5,,", f"1.5,{error},")), "diagnosis"))


def test_lines_and_cells_are_counted_from_the_sheets_corner(workbook):
    indented = "\n\n," + ROWS.replace("\n", "\n,")
    with pytest.raises(ValueError, match="line 6, column 'TP53'"):
        read(workbook(indented.replace("2.5", "2.5o")), "diagnosis")
    with pytest.raises(ValueError, match="cell D6 has a formula"):
        read(workbook(indented.replace("2.5", "=5/2")), "diagnosis")


def test_a_hidden_sheet_is_offered_and_a_chart_is_not(workbook):
    path = workbook(ROWS)
    book = openpyxl.load_workbook(path)
    hidden = book.copy_worksheet(book.active)
    hidden.title = "old & hidden"
    hidden.sheet_state = "hidden"
    book.active["C4"] = "=5/2"  # which is no fault of the other sheet
    book.create_chartsheet("chart").add_chart(BarChart())
    book.save(path)
    for sheet in (None, "chart"):
        with pytest.raises(ValueError, match=r"the sheets \['Sheet', 'old & hidden'\]"):
            read(path, "diagnosis", sheet=sheet)
    assert_is_the_study(read(path, "diagnosis", sheet="old & hidden"))


def test_an_empty_workbook(workbook):
    with pytest.raises(ValueError, match="is empty"):
        read(workbook("", "A1:B2"))


@pytest.mark.parametrize(
    "damage",
    [{"</sheetData>": ""}, {"<sheets>": "<sheets"}, {"/xl/worksheets/": "/xl/lost/"}],
    ids=["sheet", "workbook", "link"],
)
def test_a_damaged_part(workbook, damage):
    with pytest.raises(ValueError, match="copy.xlsx is damaged"):
        read(rewritten(workbook(ROWS), damage), "diagnosis")


@pytest.mark.parametrize("encoding", ["UTF-9", "shift_jis"])
def test_a_part_in_an_encoding_that_is_not_read(workbook, encoding):
    declared = {"<workbook ": f'<?xml version="1.0" encoding="{encoding}"?><workbook '}
    with pytest.raises(ValueError, match="copy.xlsx is damaged.*encoding.*save it again"):
        read(rewritten(workbook(ROWS), declared), "diagnosis")


def test_booleans_are_labels_and_never_ones_and_zeros(workbook):
    path = workbook(with_column(ROWS, ["smoker", *"wxyz"]))
    book = openpyxl.load_workbook(path)
    for row, value in enumerate([True, False, False, True], start=2):
        book.active[f"F{row}"] = value
    book.save(path)
    assert_is_the_study(read(path, "diagnosis"))
    assert read(path, "smoker").y.tolist() == ["True", "False", "False", "True"]


def test_a_changed_byte_is_not_read_as_a_value(workbook):
    uncompressed = rewritten(workbook(ROWS), {})
    uncompressed.write_bytes(uncompressed.read_bytes().replace(b"1000.5", b"9000.5"))
    with pytest.raises(ValueError, match="damaged.*Bad CRC"):
        read(uncompressed, "diagnosis")


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS"])
def test_size_limit(workbook, monkeypatch, limit):
    monkeypatch.setattr(_limits, limit, 20)
    with pytest.raises(ValueError, match="over the limit"):
        read(workbook(ROWS), "diagnosis")


@pytest.mark.parametrize("text", [ROWS, ""], ids=["beside a table", "alone"])
def test_a_stray_value_in_the_last_cell_does_not_exhaust_the_memory(workbook, text):
    path = workbook(text)
    book = openpyxl.load_workbook(path)
    book.active["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(ValueError, match="over the limit"):
        read(path, "diagnosis")
