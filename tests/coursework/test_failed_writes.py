"""A run that cannot write leaves each file of the course whole, and the next run completes it."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.coursework.tiny import grade, hand_in, table
from tools.coursework.__main__ import main

pytestmark = pytest.mark.usefixtures("desk", "no_kernel")

ADD_A_LONG_ROW = """
import resource, sys
from pathlib import Path
from tools.coursework.marks import Answer, MarkSheet

sheet = MarkSheet(Path(sys.argv[1]), {})
limit = sheet.path.stat().st_size + 50
resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
sheet.add([Answer("s02", "1-tiny", "why", 4, "Because. " * 100)])
"""


def published():
    files = [*Path("course").glob("*.csv"), *Path("course").rglob("*.html")]
    return {path: path.read_bytes() for path in files}


@pytest.mark.posix(reason="limits the size of files")
def test_no_row_of_marks_is_left_half_written():
    hand_in("s01/1-tiny.ipynb", why="It doubles.")
    grade("in")
    before = published()
    command = [sys.executable, "-c", ADD_A_LONG_ROW, Path("course").resolve()]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert "marks.csv, so it is left as it was" in run.stderr
    assert published() == before


@pytest.mark.parametrize("room", range(9))
def test_wherever_the_disk_fills_each_file_is_old_or_new(full_disk, room):
    hand_in("s01/1-tiny.ipynb", why="It doubles.")
    grade("in")
    old = published()
    hand_in("s02/1-tiny.ipynb", why="Twice is double.")
    with full_disk(room), pytest.raises(SystemExit, match="Could not write .*Free some space"):
        grade("in")
    cut_short = published()

    assert list(grade("in")) == ["s01", "s02"]
    new = published()
    assert old.keys() <= cut_short.keys()
    assert all(content in (old.get(path), new[path]) for path, content in cut_short.items())
    assert [row["student"] for row in table("marks")] == ["s01", "s02"]
    assert not list(Path("course").rglob("*-edited-*"))


def test_a_release_that_fails_keeps_the_earlier_copy(full_disk):
    main(["release", "--sources", "sources"])
    copy = Path("course/release/1-tiny.ipynb")
    before = copy.read_bytes()
    with full_disk(), pytest.raises(SystemExit, match="Free some space"):
        main(["release", "--sources", "sources", "--site", "https://example.org/book"])
    assert copy.read_bytes() == before
