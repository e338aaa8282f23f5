"""The chapters' outputs, kept under names that change whenever the outputs might."""

import json
import os
import platform
import re
import shutil
from hashlib import sha256
from importlib.metadata import requires, version
from pathlib import Path

from nbformat import NotebookNode, from_dict
from packaging.requirements import Requirement

from _ext.execute.pictures import PICTURES, is_slider, link_frames
from dcx._engine.checks import effort, seed
from dcx._engine.files import write_whole
from dcx._publish.sources import PACKAGE, contents

Outputs = list[NotebookNode]  # of one cell


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]


def software_digest(root: Path) -> str:
    """A name for dcx, the code that runs chapters, the pins and the installed libraries."""
    requirements = [Requirement(line) for line in requires("dcx-book") or []]
    libraries = [requirement.name for requirement in requirements if not requirement.marker]
    return digest(
        contents(PACKAGE, ["."]),
        contents(Path(__file__).parent, ["."]),
        contents(root, ["constraints.txt"]),
        {name: version(name) for name in libraries},
        platform.python_version(),
    )


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def named_file_digests(code: list[str], folder: Path) -> dict[str, str]:
    """The digest of each file that the code names in quotes, such as a reader's own data."""
    quoted = set()
    for source in code:
        quoted.update(re.findall('"(.*?)"', source))
        quoted.update(re.findall("'(.*?)'", source))
    digests = {}
    for text in sorted(quoted):
        path = folder / os.path.expanduser(text)
        if os.path.isfile(path):  # unlike Path.is_file, it takes any text
            digests[text] = sha256(path.read_bytes()).hexdigest()
    return digests


class Store:
    """The results of the book at `root`. Opening it deletes those that other software made.

    Attributes
    ----------
    working_folder : Path
        Where a chapter runs, if its outputs are to be kept.
    settings : dict
        The environment variables with which it runs.
    """

    def __init__(self, root: Path) -> None:
        self.folder = root / "_build" / "results" / software_digest(root)
        self.working_folder = root / "chapters"
        self.settings = {
            "DCX_STATIC": "1",  # sliders are drawn ahead
            "DCX_STRICT": "1",  # a failed check is an error
            # Numba's own cache would miss a change to a compiled helper in another file.
            "NUMBA_CACHE_DIR": str(self.folder / "compiled"),
        }
        self.folder.mkdir(parents=True, exist_ok=True)
        for other in self.folder.parent.iterdir():
            if other != self.folder:
                shutil.rmtree(other, ignore_errors=True)  # another test process may be at it too

    def file_for(self, path: Path, notebook: NotebookNode) -> Path:
        """Where the outputs of the notebook at `path` belong. It exists once they are kept."""
        code = [cell.source for cell in code_cells(notebook)]
        inputs = digest(code, named_file_digests(code, self.working_folder), effort(), seed())
        return self.folder / f"{path.stem}-{inputs}.json"


def write_outputs(file: Path, cells: list[Outputs]) -> None:
    """Keep each code cell's outputs, less what the book does not show."""
    for outputs in cells:
        for output in outputs:
            forms = output.get("data", {})
            if "application/pdf" in forms:
                forms.pop("image/png", None)
            if is_slider(forms):
                forms["text/html"] = link_frames(forms["text/html"], file.parent / PICTURES)
    write_whole(file, json.dumps(cells).encode(), overwrite=True)


def read_outputs(file: Path) -> list[Outputs]:
    return from_dict(json.loads(file.read_bytes()))
