"""The files in a folder of submissions, with every zip opened as if it were a folder."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

MOST_NESTED_ZIPS = 3
UNREADABLE = b""


class File(NamedTuple):
    path: PurePosixPath  # within the folder
    content: bytes | None  # None if, by its name, it is not a notebook


def files_in(folder: Path) -> Iterator[File]:
    """An empty folder or zip counts as a file too, so that its owner is not overlooked."""
    if folder.is_file():
        yield from _unzip(PurePosixPath(), folder.read_bytes(), depth=1)
    for entry in sorted(folder.rglob("*")):
        if entry.is_dir() and any(entry.iterdir()):
            continue
        path = PurePosixPath(entry.relative_to(folder).as_posix())
        yield from _open(path, entry.read_bytes, depth=0)


def only_zip(folder: Path) -> Path | None:
    """The zip that is all there is to grade, if there is one: the folder, or its only entry."""
    entries = [entry for entry in folder.glob("*") if not _is_litter(PurePosixPath(entry.name))]
    if len(entries) > 1:
        return None
    only = entries[0] if entries else folder
    return only if only.suffix.lower() == ".zip" else None


def _open(path: PurePosixPath, read: Callable[[], bytes], depth: int) -> Iterator[File]:
    if _is_litter(path):
        return
    try:
        if path.suffix.lower() == ".zip" and depth < MOST_NESTED_ZIPS:
            yield from _unzip(path.with_suffix(""), read(), depth + 1)
        elif ".ipynb" in path.name.lower():  # a browser may have added .json or .txt
            yield File(path, read())
        else:
            yield File(path, None)
    except (OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error):
        yield File(path, UNREADABLE)


def _unzip(path: PurePosixPath, content: bytes, depth: int) -> Iterator[File]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        if not members:
            yield File(path / "nothing", None)
        for member in members:
            inner = member.filename.replace("\\", "/").lstrip("/")
            yield from _open(path / inner, partial(archive.read, member), depth)


def _is_litter(path: PurePosixPath) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in path.parts)
