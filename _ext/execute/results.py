"""Give each chapter its outputs from the store, after running those that have none there."""

import shutil
import sys
from pathlib import Path

import nbformat
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from _ext.execute.kernels import NotebookFailed, side_by_side
from _ext.execute.pictures import PICTURES
from _ext.execute.store import Store, code_cells, read_outputs, write_outputs

COVER = "chapters/cover/cover"  # a notebook that is run, but is no page


def result_files(env: BuildEnvironment) -> dict[str, Path]:
    """Each notebook's file in the store, by page. Sphinx remembers them from build to build."""
    return vars(env).get("result_files", {})


def pictures_folder(env: BuildEnvironment) -> Path:
    any_result = next(iter(result_files(env).values()))
    return any_result.parent / PICTURES


def run_what_is_missing(root: Path, pages: list[str]) -> dict[str, Path]:
    """Return the file of results for each page that is a notebook."""
    store = Store(root)
    files = {}
    missing = {}
    for page in pages:
        path = root / f"{page}.ipynb"
        if path.exists():
            notebook = nbformat.read(path, as_version=4)
            files[page] = store.file_for(path, notebook)
            if not files[page].exists():
                missing[page] = notebook

    print(f"{len(missing)} of {len(files)} chapters must be run.", flush=True)
    try:
        for page, notebook in side_by_side(missing, store.working_folder, store.settings):
            write_outputs(files[page], [cell.outputs for cell in code_cells(notebook)])
    except NotebookFailed as error:
        sys.exit(str(error))  # an exception would bury the cell under the builder's tracebacks
    return files


def update_results(app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
    """Return the pages that were made from other results, for Sphinx to read again."""
    before = result_files(env)
    files = run_what_is_missing(Path(app.srcdir), [*sorted(env.found_docs), COVER])
    vars(env)["result_files"] = files

    changed = {page for page in files if files[page] != before.get(page)}
    if changed:
        changed.add(app.config.root_doc)  # the front page borrows figures from them all
    return sorted(changed - {COVER})


def insert_results(app: Sphinx, page: str, source: list[str]) -> None:
    file = result_files(app.env).get(page)
    if file is None:
        return
    notebook = nbformat.reads(source[0], as_version=4)
    for cell, outputs in zip(code_cells(notebook), read_outputs(file), strict=True):
        cell.outputs = outputs
    source[0] = nbformat.writes(notebook)


def publish_pictures(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    folder = pictures_folder(app.env)
    if folder.is_dir():
        shutil.copytree(folder, Path(app.outdir, PICTURES), dirs_exist_ok=True)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("env-get-outdated", update_results)
    app.connect("source-read", insert_results)
    app.connect("build-finished", publish_pictures)
    return {"parallel_read_safe": True}
