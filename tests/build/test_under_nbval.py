"""One run of a chapter serves both nbval and the build."""

import re
import shutil
import sys

import nbformat
import pytest
from nbformat.v4 import new_output

from tests.build.test_results import ROOT, TinyBook

FIGURE_AND_SLIDER = """import dcx, matplotlib.pyplot as plt
dcx.plots.panels(height=1)
plt.show()
dcx.plots.explore(lambda n: dcx.plots.panels(height=n), {"n": [1, 2]}, "Empty axes")"""
FIGURE = new_output("display_data", {"text/plain": "<Figure size 640x100 with 1 Axes>"})
SLIDER = new_output("execute_result", {"text/plain": "<Sliders: Empty axes>"}, execution_count=2)
TABLE = "from IPython.display import HTML\ndisplay(HTML('<b>42</b>'))"


def table_saying(number):
    forms = {"text/plain": "<IPython.core.display.HTML object>", "text/html": f"<b>{number}</b>"}
    return new_output("display_data", forms)


@pytest.fixture
def book(tmp_path):
    shutil.copy(ROOT / "conftest.py", tmp_path)
    return TinyBook(tmp_path)


def save(book, name, code, outputs):
    """Write a chapter as if it had been run, and its last cell had given these outputs."""
    book.write(name, "", code)
    path = book.root / f"chapters/{name}.ipynb"
    notebook = nbformat.read(path, 4)
    for count, cell in enumerate(notebook.cells[1:], start=1):
        cell.execution_count = count
    notebook.cells[-1].outputs = outputs
    nbformat.write(notebook, path)


def run_tests(book, *arguments, fails_with=None):
    return book.run([sys.executable, "-m", "pytest", *arguments], fails_with=fails_with)


def kept(book):
    return sorted(file.name.partition("-")[0] for file in book.root.glob("_build/results/*/*.json"))


def test_the_build_reuses_what_passed_and_the_tests_reuse_nothing(book):
    save(book, "one", FIGURE_AND_SLIDER, [FIGURE, SLIDER])
    save(book, "two", TABLE, [table_saying(42)])
    assert run_tests(book, "chapters") == ["one", "two"]
    assert book.build() == []
    assert len(re.findall(r'src="../_images/\w+.svg"', book.page("one"))) == 1
    assert len(re.findall(r'src="../_pictures/\w+.svg"', book.page("one"))) == 2
    assert "<b>42</b>" in book.page("two")
    assert run_tests(book, "chapters/two.ipynb") == ["two"]


def test_a_chapter_whose_output_differs_fails_and_is_not_kept(book):
    save(book, "one", "print(6 * 7)", [new_output("stream", text="41\n")])
    save(book, "two", TABLE, [table_saying(41)])
    run_tests(book, "chapters", fails_with="2 failed, 2 passed")
    assert kept(book) == []


def test_a_chapter_is_kept_only_if_all_its_cells_were_compared(book):
    save(book, "two", TABLE, [table_saying(42)])
    # "one" has no saved outputs, and "two" runs only in part.
    assert run_tests(book, "chapters/one.ipynb", "chapters/two.ipynb::Cell 0") == ["one", "two"]
    assert kept(book) == []


def test_a_slider_that_would_fail_only_as_a_live_widget_fails_the_tests(book):
    code = f"import ipywidgets\nipywidgets.SelectionSlider = None\n{FIGURE_AND_SLIDER}"
    save(book, "one", code, [FIGURE, SLIDER])
    run_tests(book, "chapters/one.ipynb", fails_with="'NoneType' object is not callable")
