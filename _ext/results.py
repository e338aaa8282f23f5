"""Run each chapter once, and keep its outputs until something that it depends on changes."""

import json
import os
import platform
import re
import shutil
import sys
from hashlib import sha256
from importlib.metadata import requires, version
from pathlib import Path
from typing import Any

import nbformat
from packaging.requirements import Requirement
from pictures import COVER, PICTURES, keep_pictures
from running import NotebookFailed, side_by_side
from sphinx.application import Sphinx

from dcx._engine.checks import effort, seed
from dcx._publish.sources import PACKAGE, contents

# Sliders are drawn ahead, and a failed check stops the build.
SETTINGS = {"DCX_STATIC": "1", "DCX_STRICT": "1"}


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]


def software(root: Path) -> str:
    """A name for dcx as it is now, the pins, and the libraries that are really installed."""
    needs = [need for need in map(Requirement, requires("dcx-book")) if not need.marker]
    return digest(
        contents(PACKAGE, ["."]),
        contents(root, ["constraints.txt"]),
        {need.name: version(need.name) for need in needs},
        platform.python_version(),
    )


def code_cells(notebook: nbformat.NotebookNode) -> list[nbformat.NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def files_named(code: list[str], folder: Path) -> dict[str, str]:
    """The digest of each file that the code names in quotes, such as a reader's own data."""
    texts = {text for cell in code for q in "\"'" for text in re.findall(f"{q}(.*?){q}", cell)}
    paths = {text: folder / os.path.expanduser(text) for text in sorted(texts)}
    return {
        text: sha256(path.read_bytes()).hexdigest()
        for text, path in paths.items()
        if os.path.isfile(path)  # unlike Path.is_file, it takes any text
    }


def run_what_changed(app: Sphinx, env: Any, *changes: set[str]) -> list[str]:
    """Return the pages that were made from other results; the front page borrows from them all."""
    root = Path(app.srcdir)
    store = root / "_build" / "results" / software(root)
    for outdated in set(store.parent.glob("*")) - {store}:
        shutil.rmtree(outdated)
    store.mkdir(parents=True, exist_ok=True)

    files, missing = {}, {}
    for page in [*sorted(env.found_docs), COVER]:
        if (path := root / f"{page}.ipynb").exists():
            notebook = nbformat.read(path, as_version=4)
            code = [cell.source for cell in code_cells(notebook)]
            inputs = digest(code, files_named(code, root / "chapters"), effort(), seed(), SETTINGS)
            files[page] = store / f"{path.stem}-{inputs}.json"
            if not files[page].exists():
                missing[page] = notebook

    print(f"{len(missing)} of {len(files)} chapters must be run.", flush=True)
    # Numba's own cache would miss a change to a compiled helper in another file.
    settings = SETTINGS | {"NUMBA_CACHE_DIR": str(store / "compiled")}
    try:
        for page, notebook in side_by_side(missing, root / "chapters", settings):
            draft = files[page].with_suffix(".draft")
            keep_pictures(notebook, store / PICTURES)
            draft.write_text(json.dumps([cell.outputs for cell in code_cells(notebook)]))
            draft.replace(files[page])
    except NotebookFailed as error:
        sys.exit(str(error))  # an exception would bury the cell under the builder's tracebacks
    before, env.results = getattr(env, "results", {}), files
    changed = {page for page in files if files[page] != before.get(page)}
    return sorted(changed - {COVER} | {app.config.root_doc}) if changed else []


def insert_results(app: Sphinx, page: str, source: list[str]) -> None:
    if page in app.env.results:
        notebook = nbformat.reads(source[0], as_version=4)
        results = json.loads(app.env.results[page].read_bytes())
        for cell, outputs in zip(code_cells(notebook), results, strict=True):
            cell.outputs = nbformat.from_dict(outputs)
        source[0] = nbformat.writes(notebook)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("env-get-outdated", run_what_changed)
    app.connect("source-read", insert_results)
    return {"parallel_read_safe": True}
