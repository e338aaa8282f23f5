"""Rerun chapters and save them as they are committed: counts and text, no images or widgets.

nbval compares the saved text with a new run, so a chapter that fails is left as it was.
"""

import os
import sys
from base64 import b64decode
from pathlib import Path

import nbformat

from _ext.execute.kernels import NotebookFailed, side_by_side
from dcx._publish.notebooks import METADATA

ROOT = Path(__file__).parent.parent
CHAPTERS = ROOT / "chapters"
README_FIGURE = "fig-two-chequerboard"  # the one image that is kept, renewed with its chapter
SETTINGS = {"DCX_EFFORT": "1", "DCX_SEED": "0", "DCX_STATIC": "", "DCX_STRICT": "1"}


def save(notebook: nbformat.NotebookNode, path: str) -> None:
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        if cell.metadata.get("mystnb", {}).get("figure", {}).get("name") == README_FIGURE:
            (ROOT / ".github/figure.png").write_bytes(b64decode(cell.outputs[0].data["image/png"]))
        for output in cell.get("outputs", []):
            if "data" in output:
                output.data = {
                    kind: v for kind, v in output.data.items() if kind.startswith("text/")
                }
                output.metadata = {}
    nbformat.write(notebook, path)


if __name__ == "__main__":
    every = [*sorted(CHAPTERS.glob("*.ipynb")), *CHAPTERS.glob("cover/*.ipynb")]
    paths = sys.argv[1:] or [os.path.relpath(path) for path in every]
    notebooks = {path: nbformat.read(path, as_version=4) for path in paths}
    try:
        for path, notebook in side_by_side(notebooks, CHAPTERS, SETTINGS):
            save(notebook, path)
    except NotebookFailed as error:
        sys.exit(str(error))
