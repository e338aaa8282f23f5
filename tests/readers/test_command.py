import subprocess
import sys
from pathlib import Path

import pytest

from dcx._engine.files import DRAFT
from dcx._publish.command import main
from dcx._publish.notebooks import readers_copy
from dcx._publish.sources import PARTS, contents

ROOT = Path(__file__).parents[2]


def test_the_copy_has_every_chapter_and_no_assignment(tmp_path):
    main([str(tmp_path / "my book")])
    copied = {path.name: path.read_bytes() for path in tmp_path.glob("*/chapters/*.ipynb")}
    assert copied == {path.name: path.read_bytes() for path in ROOT.glob("chapters/*.ipynb")}
    assert (tmp_path / "my book/_toc.yml").is_file() and not list(tmp_path.rglob("coursework"))
    for name, content in readers_copy(ROOT).items():
        assert (tmp_path / "my book/notebooks" / name).read_bytes() == content


@pytest.mark.parametrize("target", [".", "notes.txt", "notes.txt/book"])
def test_nothing_is_overwritten(tmp_path, capsys, target):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SystemExit):
        main([str(tmp_path / target)])
    assert "Name a" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("room", [0, 1, 5])
def test_a_copy_that_was_cut_short_is_finished_by_the_same_command(
    tmp_path, full_disk, capsys, room
):
    (tmp_path / DRAFT.format("left by a kill")).touch()
    with full_disk(room), pytest.raises(SystemExit):
        main([str(tmp_path)])
    assert "Free some space" in capsys.readouterr().err
    main([str(tmp_path)])
    assert contents(tmp_path, PARTS) == contents(ROOT, PARTS)
    with pytest.raises(SystemExit):
        main([str(tmp_path)])
    assert "already exists" in capsys.readouterr().err


HELP = """
import contextlib, sys
before = set(sys.modules)
from dcx._publish.command import main
with contextlib.suppress(SystemExit):
    main(["--help"])
print(*set(sys.modules) - before, file=sys.stderr)
"""


def test_help_loads_only_the_standard_library():
    run = subprocess.run([sys.executable, "-c", HELP], capture_output=True, text=True, check=True)
    assert run.stdout.startswith("usage: dcx-book")
    packages = {module.partition(".")[0] for module in run.stderr.split()}
    assert packages - sys.stdlib_module_names == {"dcx"}
