from pathlib import Path

import pytest

from tests.coursework.tiny import write_source
from tools.coursework.assignments import MARKED_BY_HAND
from tools.coursework.running import Outcome


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """An instructor's folder, with the tiny assignment's source."""
    monkeypatch.chdir(tmp_path)
    Path("sources").mkdir()
    write_source()


@pytest.fixture
def no_kernel(monkeypatch):
    """Run the cells in this process: a class of kernels would take a second each."""

    def run(cells, timeout):
        outcomes = [Outcome(*cell) for cell in cells]
        namespace = {}
        for outcome in outcomes:
            if outcome.role in MARKED_BY_HAND:
                continue
            try:
                exec(outcome.source, namespace)
            except Exception as error:
                outcome.error = repr(error)
            if outcome.role == "test":
                outcome.source = ""
        return outcomes, []

    monkeypatch.setattr("tools.coursework.grading.run", run)
