"""A pytest plugin: nbval runs a chapter as the build would, and the build reuses the outputs.

The tests only write to the store and never read it, so they run every chapter every time.
"""

from collections.abc import Generator, Iterator
from pathlib import Path

import pytest
from nbformat import NotebookNode
from nbval.plugin import IPyNbCell, IPyNbFile

from _ext.execute.kernels import BOOK_FORMATS, setup_lines
from _ext.execute.pictures import is_slider
from _ext.execute.store import Outputs, Store, code_cells, write_outputs

READERS_FORMAT = "png"  # of no use to the book, but a figure must draw in JupyterLab too


def as_saved(output: NotebookNode) -> NotebookNode:
    """The output without the pictures that the build adds, which no chapter saves."""
    if "data" not in output:
        return output
    pictures = {"image/svg+xml", "application/pdf"}
    if is_slider(output.data):
        pictures.add("text/html")
    forms = {kind: form for kind, form in output.data.items() if kind not in pictures}
    return NotebookNode(output, data=forms)


class Cell(IPyNbCell):
    def compare_outputs(self, test: Outputs, ref: Outputs) -> bool:
        agree = super().compare_outputs([as_saved(output) for output in test], ref)
        if agree:
            self.parent.agreed.append(self)
        return agree


class Chapter(IPyNbFile):
    def collect(self) -> Iterator[Cell]:
        for item in super().collect():
            yield Cell.from_parent(
                self, name=item.name, cell_num=item.cell_num, cell=item.cell, options=item.options
            )

    def setup(self) -> None:
        store = Store(self.config.rootpath)
        self.result_file = store.file_for(self.path, self.nb)
        self.agreed: list[Cell] = []  # the cells that gave their saved outputs, as they ran

        with pytest.MonkeyPatch.context() as patch:
            for name, value in store.settings.items():
                patch.setenv(name, value)
            super().setup()
        lines = setup_lines([*BOOK_FORMATS, READERS_FORMAT])
        lines.append(f"__import__('os').chdir({str(store.working_folder)!r})")
        request = self.kernel.execute_cell_input("\n".join(lines))
        self.kernel.await_reply(request, timeout=self.config.option.nbval_kernel_startup_timeout)

    def teardown(self) -> None:
        super().teardown()
        every_cell = list(range(len(code_cells(self.nb))))
        passed = [cell.cell_num for cell in self.agreed] == every_cell
        if passed and not self.result_file.exists():
            write_outputs(self.result_file, [cell.test_outputs for cell in self.agreed])


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    collectors = yield
    is_chapter = file_path.is_relative_to(parent.config.rootpath / "chapters")
    if is_chapter and any(isinstance(collector, IPyNbFile) for collector in collectors):
        return [Chapter.from_parent(parent, path=file_path)]
    return collectors
