"""Folders as each release wrote them, which must still open.

Each zip in released/ holds a marked course, a student copy, and two students' work in that copy.
That of 0.2 also has a roster, a file that could not be graded, and a reader's folder.
"""

import zipfile
from pathlib import Path

import pytest

from dcx._publish.folder import write_unless_changed
from tests.coursework.tiny import feedback, table
from tools.coursework.__main__ import main

every_release = pytest.mark.parametrize("version", ["0.1", "0.2"])


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def unpack(version):
    with zipfile.ZipFile(Path(__file__).with_name("released") / f"{version}.zip") as archive:
        archive.extractall()


def graded():
    return [row for row in table("grades") if row["file"]]


def marks():
    columns = "automatic written total out_of to_mark".split()
    return {row["file"]: [float(row[name]) for name in columns] for row in graded()}


def set_aside():
    return {path.name: path.read_text() for path in Path().rglob("*-edited-*")}


@every_release
@pytest.mark.parametrize("folders", [[], ["submissions"]], ids=["opened", "run again"])
def test_a_course_keeps_its_marks(version, folders):
    unpack(version)
    before = marks()
    row_count = len(table("grades"))
    sheet = Path("course/marks.csv").read_bytes()
    assert sorted(before.values()) == [[14, 8, 22, 50, 0], [16, 4.5, 20.5, 50, 1]]
    main(["grade", *folders])
    assert marks() == before and len(table("grades")) == row_count
    assert Path("course/marks.csv").read_bytes() == sheet
    assert "Say how loose." in feedback(graded()[0])
    assert set_aside() == {}


@every_release
def test_of_the_files_that_a_release_published_only_an_edited_one_is_set_aside(version):
    unpack(version)
    Path(f"course/{graded()[1]['feedback']}").write_text("Well done.")
    sheet = Path("course/marks.csv")
    sheet.write_bytes(sheet.read_bytes().replace(b"a3-curves,5,", b"a3-curves,6,"))
    main(["grade"])
    assert graded()[0]["total"] == "23.0" and "23 of 50" in feedback(graded()[0])
    assert "20.5 of 50" in feedback(graded()[1])
    assert set_aside() == {"s01-edited-1.html": "Well done."}


@every_release
def test_a_course_takes_a_roster(version):
    unpack(version)
    Path("roster.csv").write_text('Student,ID,SIS Login ID\n"Doe, Jane",12345,jd\nRoe,7,s01\n')
    main(["grade", "--roster", "roster.csv"])
    assert [row["3-vc-dimension"] for row in table("gradebook")] == ["22.0", "20.5"]


@every_release
def test_an_untouched_copy_is_renewed(version):
    unpack(version)
    main(["release", "--site", "https://example.org/book"])
    copy = Path("course/release/3-vc-dimension.ipynb").read_text(encoding="utf-8")
    assert "To install" in copy and "https://example.org/book" in copy


def test_a_course_keeps_its_roster_and_its_problems():
    unpack("0.2")
    before = table("grades"), table("gradebook")
    assert [row["student"] for row in table("grades")][2:] == ["Moe, Ann", "Poe, Edgar"]
    main(["grade"])
    assert (table("grades"), table("gradebook")) == before


def test_a_course_knows_which_attempt_it_has_graded(capsys):
    unpack("0.2")
    (work,) = Path("submissions").glob("doejane_*")
    Path("earlier").mkdir()
    work.rename("earlier/doejane_12345_6789011_3-vc-dimension.ipynb")
    main(["grade", "earlier"])
    assert f"{work.name}, a later attempt, has been graded" in capsys.readouterr().out


def test_in_a_readers_folder_only_what_they_left_alone_is_renewed():
    unpack("0.2")
    folder = Path("notebooks")
    (folder / "start.ipynb").write_text("mine")
    kept = write_unless_changed({"start.ipynb": b"new", "solutions/01.ipynb": b"new"}, folder)
    assert kept == [folder / "start.ipynb"]
    assert (folder / "start.ipynb").read_text() == "mine"
    assert (folder / "solutions/01.ipynb").read_text() == "new"
