"""Finding the formulas that a workbook saved without their values.

A reader of cells shows these as blanks or zeros, so they are looked for in the workbook's XML.
That is a zip archive of parts, which name one another through relationships (ECMA-376, part 2).
"""

import io
import posixpath
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import BadZipFile, ZipFile


@dataclass(frozen=True)
class Relationship:
    kind: str
    part: str


def uncalculated_cells(path: Path, sheet: str) -> list[str]:
    """The cells of a sheet, such as "D3", whose formula has no value or only a placeholder."""
    with ZipFile(path) as archive:
        try:
            workbook_part = _workbook_part(archive)
            workbook = fromstring(archive.read(workbook_part))
            links = _relationships(archive, workbook_part)
            values = _saved_values(archive.read(links[_link_ids(workbook)[sheet]].part))
        except (LookupError, ValueError) as error:  # a lost part, or an encoding that is not read
            raise BadZipFile(error.args[0]) from None
    # XlsxWriter saves 0 for every formula, and asks Excel to calculate them on opening.
    if _calculates_on_opening(workbook) and set(values.values()) == {"0"}:
        return list(values)
    return [cell for cell, value in values.items() if value is None]


def _relationships(archive: ZipFile, part: str) -> dict[str, Relationship]:
    """What a part refers to, by id. The part "" is the archive itself."""
    folder, name = posixpath.split(part)
    listing = fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    relationships = {}
    for link in listing:
        target = posixpath.normpath(posixpath.join(folder, link.attrib["Target"]))
        kind = posixpath.basename(link.attrib["Type"])
        relationships[link.attrib["Id"]] = Relationship(kind=kind, part=target.lstrip("/"))
    return relationships


def _workbook_part(archive: ZipFile) -> str:
    parts = {link.kind: link.part for link in _relationships(archive, "").values()}
    return parts["officeDocument"]


def _link_ids(workbook: Element) -> dict[str, str]:
    """Each sheet's relationship, by name. Its namespace differs in a Strict workbook."""
    return {
        sheet.attrib["name"]: value
        for sheet in workbook.iterfind("{*}sheets/{*}sheet")
        for attribute, value in sheet.attrib.items()
        if attribute.endswith("}id")
    }


def _calculates_on_opening(workbook: Element) -> bool:
    settings = workbook.find("{*}calcPr")
    return settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")


def _saved_values(sheet_xml: bytes) -> dict[str, str | None]:
    """The value saved with each formula, if any, by cell."""
    values: dict[str, str | None] = {}
    if b"f>" not in sheet_xml:  # no formula ends, and parsing is slow
        return values
    for _, node in iterparse(io.BytesIO(sheet_xml)):
        if node.tag.endswith("}c"):
            if any(child.tag.endswith("}f") for child in node):
                values[node.get("r", "?")] = _saved_value(node)
            node.clear()
    return values


def _saved_value(cell: Element) -> str | None:
    value = cell.findtext("{*}v")
    if value:
        return value
    gives_text = cell.get("t") == "str"
    return "" if gives_text else None
