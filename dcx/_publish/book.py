"""The book's pages, and the number or name that the site gives to each labelled thing."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from pybtex.database import parse_file

Cell = dict[str, Any]

HEADING = r"^(?:\((?P<label>\S+)\)=\n)?(?P<depth>#+) (?P<title>.+)$"
EQUATION = r"\$\$ \((\S+)\)$"
EXERCISE = r"^:::\{exercise\} *(.*)\n:label: (\S+)$"


@dataclass
class Page:
    name: str  # its path below the folder of chapters, without a suffix
    number: int | None  # only chapters have one
    cells: list[Cell]

    @property
    def prose(self) -> str:
        return "\n\n".join(c["source"] for c in self.cells if c["cell_type"] == "markdown")

    @property
    def title(self) -> str:
        return next(re.finditer(HEADING, self.prose, re.M))["title"]


class Target(NamedTuple):
    page: str
    kind: str  # "Figure", "Exercise", "Equation" or "Section"
    number: str
    title: str = ""


class Book:
    def __init__(self, root: Path) -> None:
        self.folder = root / "chapters"
        self.works = parse_file(self.folder / "references.bib", encoding="utf-8").entries
        contents = yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))
        self.pages: dict[str, Page] = {}
        for part in contents["parts"]:
            for entry in part["chapters"]:
                name = entry["file"].removeprefix("chapters/")
                number = len(self.chapters) + 1 if part.get("numbered") else None
                self.pages[name] = self.read(name, number)
        self.targets = {
            label: target for page in self.pages.values() for label, target in _targets(page)
        }

    @property
    def chapters(self) -> list[Page]:
        return [page for page in self.pages.values() if page.number]

    def read(self, name: str, number: int | None = None) -> Page:
        if (path := self.folder / f"{name}.md").exists():
            return Page(name, number, [markdown(path.read_text(encoding="utf-8"))])
        cells = json.loads((self.folder / f"{name}.ipynb").read_bytes())["cells"]
        return Page(name, number, [cell | {"source": "".join(cell["source"])} for cell in cells])


def markdown(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def figure_of(cell: Cell) -> dict[str, str]:
    return cell["metadata"].get("mystnb", {}).get("figure", {})


def _targets(page: Page) -> Iterator[tuple[str, Target]]:
    numbered = {
        "Figure": [("", figure["name"]) for figure in map(figure_of, page.cells) if figure],
        "Equation": [("", label) for label in re.findall(EQUATION, page.prose, re.M)],
        "Exercise": re.findall(EXERCISE, page.prose, re.M),
    }
    for kind, found in numbered.items():
        for count, (title, label) in enumerate(found, start=1):
            yield label, Target(page.name, kind, f"{page.number}.{count}", title)
    sections = 0
    for heading in re.finditer(HEADING, page.prose, re.M):
        sections += heading["depth"] == "##"
        number = {"#": f"{page.number}", "##": f"{page.number}.{sections}"}.get(heading["depth"])
        target = Target(page.name, "Section", page.number and number or "", heading["title"])
        yield f"{page.name}: {heading[0]}", target  # a heading need not have a label
        if heading["label"]:
            yield heading["label"], target
