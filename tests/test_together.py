"""The script with which CI runs steps side by side."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parent.parent / ".ci/together.py"
pytestmark = pytest.mark.posix(reason="runs a shell")


def together(*commands, folder):
    command = [sys.executable, SCRIPT, *commands]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def test_the_commands_run_at_once(tmp_path):
    # Neither end of a named pipe opens until the other does.
    subprocess.run(["mkfifo", tmp_path / "pipe"], check=True)
    done = together("cat pipe", "echo $((6 * 7)) > pipe", folder=tmp_path)
    assert done.returncode == 0
    assert "42\n== Passed" in done.stdout


@pytest.mark.parametrize("step", [1, -1], ids=["first", "last"])
def test_one_failure_fails_them_all_and_every_output_is_shown(tmp_path, step):
    commands = ["echo $((6 * 7)) >&2; exit 3", "echo $((7 * 8))"]
    done = together(*commands[::step], folder=tmp_path)
    assert done.returncode == 1
    assert "42\n== FAILED" in done.stderr
    assert "56\n== Passed" in done.stdout
