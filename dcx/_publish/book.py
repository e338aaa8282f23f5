"""The book's pages, and the number or name that the site gives to each labelled thing."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml
from pybtex.database import parse_file

HEADING = r"^(?:\((?P<label>\S+)\)=\n)?(?P<depth>#+) (?P<title>.+)$"
EQUATION = r"\$\$ \((?P<label>\S+)\)$"
EXERCISE = r"^:::\{exercise\} *(?P<title>.*)\n:label: (?P<label>\S+)$"


class Figure(NamedTuple):
    label: str
    caption: str


@dataclass(frozen=True)
class Cell:
    kind: str  # "markdown", "code" or "raw"
    source: str
    is_folded: bool = False
    is_check: bool = False  # of the prose's numbers, which readers never see
    figure: Figure | None = None


@dataclass
class Page:
    name: str  # its path below the folder of chapters, without a suffix
    number: int | None  # only chapters have one
    cells: list[Cell]

    @property
    def prose(self) -> str:
        return "\n\n".join(cell.source for cell in self.cells if cell.kind == "markdown")

    @property
    def title(self) -> str:
        return next(self.find(HEADING))["title"]

    def find(self, pattern: str) -> Iterator[re.Match[str]]:
        return re.finditer(pattern, self.prose, re.MULTILINE)


class Target(NamedTuple):
    """Something that the text can refer to."""

    page: str
    kind: Literal["Figure", "Exercise", "Equation", "Section"]
    number: str
    title: str = ""


class Book:
    def __init__(self, root: Path) -> None:
        self.folder = root / "chapters"
        self.bibliography = parse_file(self.folder / "references.bib", encoding="utf-8").entries
        contents = yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))
        self.pages: dict[str, Page] = {}
        for part in contents["parts"]:
            for entry in part["chapters"]:
                name = entry["file"].removeprefix("chapters/")
                number = len(self.chapters) + 1 if part.get("numbered") else None
                self.pages[name] = self.read(name, number)
        self.targets: dict[str, Target] = {}
        for page in self.pages.values():
            self.targets.update(_figures_equations_and_exercises(page))
            self.targets.update(_sections(page))

    @property
    def chapters(self) -> list[Page]:
        return [page for page in self.pages.values() if page.number]

    def read(self, name: str, number: int | None = None) -> Page:
        text_file = self.folder / f"{name}.md"
        if text_file.exists():
            cells = [markdown_cell(text_file.read_text(encoding="utf-8"))]
        else:
            notebook = json.loads((self.folder / f"{name}.ipynb").read_bytes())
            cells = [_read_cell(saved) for saved in notebook["cells"]]
        return Page(name, number, cells)


def markdown_cell(source: str) -> Cell:
    return Cell("markdown", source)


def code_cell(source: str, *, folded: bool = False) -> Cell:
    return Cell("code", source, is_folded=folded)


def heading_key(page: Page, heading: re.Match[str]) -> str:
    """A heading's key among the book's targets, since it need not have a label."""
    return f"{page.name}: {heading[0]}"


def _read_cell(saved: dict[str, Any]) -> Cell:
    tags = saved["metadata"].get("tags", [])
    figure = saved["metadata"].get("mystnb", {}).get("figure")
    return Cell(
        kind=saved["cell_type"],
        source="".join(saved["source"]),
        is_folded="hide-input" in tags,
        is_check="remove-cell" in tags,
        figure=Figure(figure["name"], figure["caption"]) if figure else None,
    )


def _figures_equations_and_exercises(page: Page) -> Iterator[tuple[str, Target]]:
    figures = [cell.figure for cell in page.cells if cell.figure]
    for count, figure in enumerate(figures, start=1):
        yield figure.label, Target(page.name, "Figure", f"{page.number}.{count}")
    for count, equation in enumerate(page.find(EQUATION), start=1):
        yield equation["label"], Target(page.name, "Equation", f"{page.number}.{count}")
    for count, exercise in enumerate(page.find(EXERCISE), start=1):
        target = Target(page.name, "Exercise", f"{page.number}.{count}", exercise["title"])
        yield exercise["label"], target


def _sections(page: Page) -> Iterator[tuple[str, Target]]:
    """Every heading. Only a chapter's title and its main sections have numbers."""
    count = 0
    for heading in page.find(HEADING):
        if page.number and heading["depth"] == "#":
            number = str(page.number)
        elif page.number and heading["depth"] == "##":
            count += 1
            number = f"{page.number}.{count}"
        else:
            number = ""
        target = Target(page.name, "Section", number, heading["title"])
        yield heading_key(page, heading), target
        if heading["label"]:
            yield heading["label"], target
