"""The cells of Chapter 14 that take a reader's file, run out of order as readers run them."""

from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

CELLS = nbformat.read(Path(__file__).parents[2] / "chapters/14-from-file-to-report.ipynb", 4).cells
CODE = [cell.source for cell in CELLS if cell.cell_type == "code"]
FIRST = next(place for place, code in enumerate(CODE) if code.startswith("PATH ="))
SETTINGS, READ, ANALYSE, PLOT = CODE[FIRST : FIRST + 4]
GOOD = f"{SETTINGS}\nPATH, LABELS, SHUFFLES = 'study.csv', 'diagnosis', 19"


@pytest.fixture
def outputs_of(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).random((12, 3)), columns=["A", "B", "C"])
    table.assign(diagnosis=["ill", "well"] * 6).to_csv(tmp_path / "study.csv", index_label="id")

    def run(*cells):
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        NotebookClient(notebook, allow_errors=True).execute(cwd=tmp_path)
        return [cell.outputs for cell in notebook.cells]

    return run


def test_the_section_runs_alone_and_a_file_that_fails_leaves_no_verdict(outputs_of):
    steps = [READ, ANALYSE, PLOT]
    ran = outputs_of(GOOD, *steps, "PATH = 'missing.csv'", *steps)
    _, summary, verdict, figure, _, (failure,), (refusal,), no_figure = ran
    assert "ill (6), well (6)" in summary[0].data["text/plain"]
    assert "balanced error" in verdict[0].data["text/plain"]
    assert "image/png" in figure[0].data
    assert len(failure.traceback) == 1 and "missing.csv" in failure.traceback[0]
    assert refusal.traceback == ["No file has been read: mend the cells above."]
    assert no_figure == []


def test_a_misspelt_setting_gets_one_line_in_the_chapters_own_words(outputs_of):
    ran = outputs_of(
        GOOD, "LABELS = 'diagnosys'", READ, GOOD, "CLASSES = ['il', 'well']", READ, ANALYSE
    )
    (labels,), (classes,) = ran[2][0].traceback, ran[-1][0].traceback
    assert "LABELS='diagnosys'" in labels and "diagnosis" in labels and "labels=" not in labels
    assert classes == "CLASSES= names 'il', which is not a class: choose from 'ill', 'well'."
