"""Running folders of submissions, and keeping what became of each."""

import zipfile
from pathlib import Path

from . import CourseError
from .assignments import Assignment
from .marks import MarkSheet
from .records import Records
from .report import report
from .roster import Roster
from .running import run
from .submissions import Submission, find


def grade(
    assignments: dict[str, Assignment],
    folders: list[Path],
    *,
    course: Path,
    timeout: float,
    roster_file: Path | None = None,
) -> None:
    """Run what is in `folders`, then report on all the work that this course has ever run."""
    records = Records(course, assignments)
    _check_folders(folders, records)
    roster = Roster(roster_file) if roster_file else records.roster()
    MarkSheet(course, assignments)  # report a mistyped mark before the long wait
    if roster_file:
        records.keep_roster(roster_file)
    for folder in folders:
        submissions, problems = find(folder, assignments, roster)
        for work in submissions:
            _run_and_keep(work, folder, records, timeout)
        records.keep_problems(folder, problems)
    report(assignments, records, roster)


def _check_folders(folders: list[Path], records: Records) -> None:
    course = records.course
    if "_build" in course.resolve().parts:
        raise CourseError(f"{course} would be erased or published with the book. Choose another.")
    if not folders and not records.folder.exists():
        raise CourseError(f"Nothing has been graded in {course}. Name a folder of submissions.")
    for folder in folders:
        is_usable = any(folder.iterdir()) if folder.is_dir() else zipfile.is_zipfile(folder)
        if not is_usable:
            raise CourseError(f"{folder} is not a folder with files in it, or a zip. Name one.")
        if course.resolve().is_relative_to(folder.resolve()):
            raise CourseError(f"{folder} contains {course}. Give submissions their own folder.")


def _run_and_keep(work: Submission, origin: Path, records: Records, timeout: float) -> None:
    later = records.later_attempt(work, origin)
    if later:
        print(f"Passing over {work.file}: {later.file}, a later attempt, has been graded.")
        return
    print(f"Running {work.file}", flush=True)
    outcomes, notes = run(work.cells, timeout)
    work.notes += notes
    records.keep(work, origin, outcomes)
