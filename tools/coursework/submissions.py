"""Finding the one piece of work that counts for each student and assignment."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dcx._engine.words import listed

from . import CourseError
from .assignments import CODE_STUB, Assignment
from .cells import Cell, merge, which_assignment
from .files import UNREADABLE, File, files_in, only_zip
from .handed import handed_cells
from .names import Sender, identity, mentions, senders, shared_folders, title_pattern
from .roster import Owner, Roster

FEWEST_IN_A_CLASS = 3


class Problem(NamedTuple):
    """Why something has no grade. The student or the assignment is empty if it is not known."""

    student: str
    assignment: str
    note: str


@dataclass
class Submission:
    sender: Sender
    student: str
    assignment: str
    file: str
    cells: list[Cell]
    notes: list[str] = field(default_factory=list)

    def is_untouched(self) -> bool:
        own_cells = [cell for cell in self.cells if cell.role not in ("given", "test")]
        return all(_is_stub(cell.source) for cell in own_cells if cell.source)

    def is_after(self, other: "Submission") -> bool:
        return self.sender.is_after(other.sender)


class Gathered(NamedTuple):
    attempts: dict[tuple[str, str], list[Submission]]  # by student and assignment
    problems: list[Problem]


def find(
    folder: Path, assignments: dict[str, Assignment], roster: Roster | None = None
) -> tuple[list[Submission], list[Problem]]:
    """Return one submission for each student and assignment, and what could not be graded."""
    files = list(files_in(folder))
    shared = shared_folders([file.path for file in files], title_pattern(assignments))
    gathered = _gather(files, assignments, roster, shared)

    archive = only_zip(folder)
    if archive and not roster:
        # Nothing else tells a class's zip of plain names from one student's.
        as_a_class = _gather(files, assignments, roster, _folders_around_all(files))
        could_be_a_class = folder.is_file() or _class_size(as_a_class) >= FEWEST_IN_A_CLASS
        if could_be_a_class and len(as_a_class.attempts) > len(gathered.attempts):
            print(f"{archive} is taken for the whole class's work.")
            gathered = as_a_class

    submissions = []
    problems = list(gathered.problems)
    for attempts in gathered.attempts.values():
        chosen = _choose(attempts)
        if isinstance(chosen, Problem):
            problems.append(chosen)
        else:
            submissions.append(chosen)
    return submissions, problems


def _folders_around_all(files: list[File]) -> set[PurePosixPath]:
    if not files:
        return set()
    return set.intersection(*(set(file.path.parents) for file in files))


def _class_size(gathered: Gathered) -> int:
    """The most students that any one assignment has."""
    students = Counter(assignment for _, assignment in gathered.attempts)
    return max(students.values(), default=0)


def _gather(
    files: list[File],
    assignments: dict[str, Assignment],
    roster: Roster | None,
    shared: set[PurePosixPath],
) -> Gathered:
    def key_of(student: str) -> str:
        return student if roster else identity(student)

    attempts = defaultdict(list)
    problems = []
    other_files = []
    for file in files:
        found = _read(file, assignments, roster, shared)
        if isinstance(found, Submission):
            attempts[key_of(found.student), found.assignment].append(found)
        elif file.content is None:
            other_files.append(found)
        else:
            problems.append(found)
    # Files that are not notebooks matter only if their owner gave us no notebook.
    with_work = {key for key, _ in attempts}
    problems += [problem for problem in other_files if key_of(problem.student) not in with_work]
    return Gathered(attempts, problems)


def _read(
    file: File,
    assignments: dict[str, Assignment],
    roster: Roster | None,
    shared: set[PurePosixPath],
) -> Submission | Problem:
    path = str(file.path)
    title_in_path = next((title for title in assignments if mentions(path, title)), "")
    try:
        owner = _owner(senders(file.path, title_pattern(assignments), shared), roster)
    except CourseError as error:
        cause = "is not a readable notebook or zip" if file.content == UNREADABLE else error
        return Problem(student="", assignment=title_in_path, note=f"{path} {cause}.")
    try:
        handed = handed_cells(file.content or UNREADABLE)
        assignment = which_assignment(handed, path, assignments)
    except CourseError as error:
        return Problem(student=owner.student, assignment=title_in_path, note=f"{path} {error}.")
    return Submission(
        sender=owner.sender,
        student=owner.student,
        assignment=assignment.name,
        file=path,
        cells=merge(assignment, handed),
    )


def _owner(candidates: list[Sender], roster: Roster | None) -> Owner:
    if not candidates:
        raise CourseError("names no student; put it in a folder with the student's name")
    if not roster:
        return Owner(candidates[0], candidates[0].label)
    try:
        return roster.owner(candidates)
    except CourseError as error:
        raise CourseError(f"{error}; name it by its owner's ID, and grade it again") from error


def _choose(attempts: list[Submission]) -> Submission | Problem:
    """The latest attempt with any work in it, if the platform's names say which that is."""
    worked = [attempt for attempt in attempts if not attempt.is_untouched()]
    if not worked:
        worked = attempts[:1]
    chosen, *as_late = [one for one in worked if not any(other.is_after(one) for other in worked)]
    rivals = [attempt for attempt in as_late if attempt.cells != chosen.cells]
    if rivals:
        note = (
            f"Different versions were handed in ({_file_names([chosen, *rivals])}). Keep one or, "
            "if they are by different students, grade the folder or zip that directly holds them."
        )
        return Problem(chosen.student, chosen.assignment, note)
    chosen.notes += _notes_on_choice(chosen, attempts)
    return chosen


def _notes_on_choice(chosen: Submission, attempts: list[Submission]) -> list[str]:
    notes = []
    earlier = [attempt for attempt in attempts if chosen.is_after(attempt)]
    if earlier:
        notes.append(f"The later attempt was graded, and not {_file_names(earlier)}.")
    later = [attempt for attempt in attempts if attempt.is_after(chosen)]
    if later:
        notes.append(f"A later attempt has no work in it: {_file_names(later)}.")
    if chosen.sender.late:
        notes.append("Canvas marked it late.")
    return notes


def _file_names(attempts: list[Submission]) -> str:
    """All of them: a later run looks in the notes to see which files were already mentioned."""
    return listed([attempt.file for attempt in attempts], most=len(attempts), conjunction=False)


def _is_stub(source: str) -> bool:
    return CODE_STUB in source and not re.search(r"^\s*return\b", source, re.MULTILINE)
