"""Writing the students' copies, over nobody's work.

This needs no ledger of files: each released cell carries its own checksum, which still holds after
a copy has been moved, or opened and saved.
"""

from pathlib import Path

from dcx._engine.files import write_whole

from . import CourseError
from .assignments import Assignment, student_copies
from .handed import HandedCell, handed_cells


def release(assignments: dict[str, Assignment], folder: Path, site: str = "") -> None:
    copies = {folder / name: copy for name, copy in student_copies(assignments, site).items()}
    existing = [path for path in copies if path.exists()]
    for path in existing:
        if _may_hold_work(path.read_bytes(), copies[path]):
            raise CourseError(
                f"{path} differs from a fresh copy and may hold someone's work, so nothing was "
                "written. Move it away, or name another folder."
            )
    for path, content in copies.items():
        write_whole(path, content, overwrite=path in existing)
        print(path)
    if any(b"@ SITE/" in content for content in copies.values()):
        print("Tell students the address of the book's site, or put it in with SITE=https://...")


def _may_hold_work(found: bytes, fresh: bytes) -> bool:
    """Whether a cell was added, removed, or is neither as released nor as it is about to be."""
    try:
        old_cells = handed_cells(found)
        new_cells = handed_cells(fresh)
    except CourseError:
        return True
    if len(old_cells) != len(new_cells):
        return True
    return not all(map(_is_safe_to_replace, old_cells, new_cells))


def _is_safe_to_replace(old: HandedCell, new: HandedCell) -> bool:
    is_untouched = old.is_as_released and old.name == new.name
    return is_untouched or old.content == new.content
