"""A write that fails, or is killed, leaves what was there."""

import errno
import os
import signal
import subprocess
import sys

import pytest

from dcx._engine.files import is_draft, write_whole

needs_posix = pytest.mark.posix(reason="uses modes, links, pipes, limits or signals")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "report.html"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def write_in_a_child(path, *, after):
    script = (
        "import os, pathlib, resource, signal, sys; from dcx._engine.files import write_whole;"
        f"{after}; write_whole(pathlib.Path(sys.argv[1]), b'new' * 9999, overwrite=True)"
    )
    return subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)


def test_a_file_is_replaced_only_when_asked(path):
    write_whole(path, b"old", overwrite=False)
    with pytest.raises(FileExistsError, match="report.html, so it is left as it was"):
        write_whole(path, b"new", overwrite=False)
    assert contents(path.parent) == {"report.html": b"old"}
    write_whole(path, b"new", overwrite=True)
    assert contents(path.parent) == {"report.html": b"new"}


def test_a_file_that_appears_meanwhile_is_kept(path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: path.write_bytes(b"theirs"))
    with pytest.raises(FileExistsError):
        write_whole(path, b"ours", overwrite=False)
    assert contents(path.parent) == {"report.html": b"theirs"}


def test_a_disk_without_hard_links_serves_as_well(path, monkeypatch):
    def refuse(source, target):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    test_a_file_is_replaced_only_when_asked(path)


@pytest.mark.parametrize("before", [{}, {"report.html": b"old"}])
def test_a_full_disk_changes_nothing_and_says_what_to_do(path, full_disk, before):
    for name, content in before.items():
        path.with_name(name).write_bytes(content)
    words = "^Could not write .*report.html.* No space left on device. Free some space"
    with full_disk(), pytest.raises(OSError, match=words) as raised:
        write_whole(path, b"new", overwrite=True)
    assert raised.value.errno == errno.ENOSPC
    assert contents(path.parent) == before


@needs_posix
def test_a_write_that_is_cut_short_changes_nothing(path):
    path.write_bytes(b"old")
    child = write_in_a_child(path, after="resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))")
    assert "File too large. Raise the limit" in child.stderr
    assert contents(path.parent) == {"report.html": b"old"}


@needs_posix
def test_a_kill_spares_the_file_and_does_not_block_the_retry(path):
    kill = "os.fsync = lambda descriptor: signal.raise_signal(signal.SIGKILL)"
    assert write_in_a_child(path, after=kill).returncode == -signal.SIGKILL
    assert list(map(is_draft, path.parent.iterdir())) == [True]
    write_whole(path, b"old", overwrite=False)
    assert write_in_a_child(path, after=kill).returncode == -signal.SIGKILL
    assert path.read_bytes() == b"old"


@needs_posix
def test_a_link_and_the_permissions_behind_it_survive(path):
    path.write_bytes(b"old")
    path.chmod(0o640)
    link = path.with_name("latest.html")
    link.symlink_to(path.name)
    write_whole(link, b"new", overwrite=True)
    assert link.is_symlink() and path.read_bytes() == b"new"
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_new_file_has_the_usual_permissions(path):
    usual = path.with_name("usual")
    usual.touch()
    write_whole(path, b"new", overwrite=False)
    assert path.stat().st_mode == usual.stat().st_mode


def test_a_read_only_file_is_not_replaced(path, monkeypatch):
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write to any file
    with pytest.raises(PermissionError, match="read-only.*permissions"):
        write_whole(path, b"new", overwrite=True)
    assert contents(path.parent) == {"report.html": b"old"}


@needs_posix
def test_only_an_ordinary_file_is_replaced(path):
    os.mkfifo(path)
    with pytest.raises(OSError, match="not an ordinary file"):
        write_whole(path, b"new", overwrite=True)
    assert path.is_fifo()


def test_a_name_as_long_as_the_disk_allows_can_be_written(tmp_path):
    write_whole(tmp_path / ("n" * 255), b"new", overwrite=False)
    assert contents(tmp_path) == {"n" * 255: b"new"}
