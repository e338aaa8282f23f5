"""The notebooks of the reader's copy: a start page, the chapters, and their solutions."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from dcx._publish.book import Book, Cell, Page, figure_of, markdown
from dcx._publish.markdown import PlainText

FOLDER, START = "notebooks", "start.ipynb"
SOLUTIONS = "## Solutions\n"
AFTER_EXERCISE = re.compile(r"(^:::\{exercise\}(?s:.*?)^:::$)", re.M)
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def readers_copy(root: Path) -> dict[str, bytes]:
    """Return each file's path and content, for the book whose sources are in `root`."""
    book = Book(root)
    notebooks = {START.removesuffix(".ipynb"): _start_page(book)}
    waiting = [page.name for page in book.chapters]
    while waiting:
        page = book.pages[waiting.pop(0)]
        text = PlainText(book, page, page.name)
        chapter, solutions = _split(page)
        notebooks[page.name] = [*_plain(chapter, text)]
        if solutions:
            name = f"solutions/{page.name}"
            where = text.link("a notebook of their own", name)
            notebooks[page.name].append(markdown(f"The solutions are in {where}."))
            notebooks[name] = [*_solutions(chapter, solutions, PlainText(book, page, name))]
        notebooks[page.name] += _references(text)
        waiting += sorted(text.linked - {*notebooks, *waiting})  # an appendix that it sends you to
    return {f"{name}.ipynb": _as_file(cells) for name, cells in notebooks.items()}


def _start_page(book: Book) -> list[Cell]:
    rows = [
        f"| [{page.number}. {page.title}]({page.name}.ipynb) "
        f"| [solutions](solutions/{page.name}.ipynb) |"
        for page in book.chapters
    ]
    return [markdown(book.read("start").prose.replace("% every chapter", "\n".join(rows)))]


def _split(page: Page) -> tuple[list[Cell], list[Cell]]:
    """The cells before the solutions and the cells of the solutions, both without the checks."""
    cells = [cell for cell in page.cells if "remove-cell" not in cell["metadata"].get("tags", [])]
    for place, cell in enumerate(cells):
        if cell["cell_type"] == "markdown" and SOLUTIONS in cell["source"]:
            before, _, after = cell["source"].partition(SOLUTIONS)
            return [*cells[:place], markdown(before)], [markdown(after), *cells[place + 1 :]]
    return cells, []


def _plain(cells: list[Cell], text: PlainText) -> Iterator[Cell]:
    for cell in cells:
        if cell["cell_type"] == "code":
            yield _code(cell["source"], folded="hide-input" in cell["metadata"].get("tags", []))
            if figure := figure_of(cell):
                number = text.book.targets[figure["name"]].number
                yield markdown(f"**Figure {number}.** {text(figure['caption'])}")
            continue
        for part in AFTER_EXERCISE.split(cell["source"]):
            if plain := text(part):
                yield markdown(plain)
            if AFTER_EXERCISE.match(part):
                yield _code("")


def _solutions(chapter: list[Cell], solutions: list[Cell], text: PlainText) -> Iterator[Cell]:
    page = text.page
    yield markdown(
        f"# Solutions to Chapter {page.number}\n\n"
        f"These go with {text.link(page.title, page.name)}. Run this notebook from the top. Its "
        "first cell repeats the chapter's code without showing anything, and takes as long as the "
        "chapter does."
    )
    code = [cell["source"] for cell in chapter if cell["cell_type"] == "code"]
    yield _code("\n\n".join(["%%capture\n# The chapter's code", *code]), folded=True)
    yield from _plain(solutions, text)
    yield from _references(text)


def _references(text: PlainText) -> list[Cell]:
    return [markdown(f"## References\n\n{text.references()}")] if text.cited else []


def _code(source: str, folded: bool = False) -> Cell:
    metadata = {"jupyter": {"source_hidden": True}} if folded else {}
    unrun: Cell = {"execution_count": None, "outputs": []}
    return {"cell_type": "code", "metadata": metadata, "source": source} | unrun


def _as_file(cells: Iterable[Cell]) -> bytes:
    saved = [
        cell | {"id": f"cell-{place}", "source": cell["source"].splitlines(keepends=True)}
        for place, cell in enumerate(cells)
    ]
    notebook = {"cells": saved, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5}
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()
