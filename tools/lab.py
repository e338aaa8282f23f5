"""Open the reader's copy in JupyterLab, with the students' copies of the assignments."""

import argparse
import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyterlab.labapp import main as jupyter_lab

from dcx._publish.folder import write_unless_changed
from dcx._publish.notebooks import FOLDER, START, readers_copy
from tools.coursework.assignments import read_sources, student_copies

ROOT = Path(__file__).parent.parent
# nbgrader's Validate button reports success for any notebook that has no graded cell.
OFF_FOR_AUTHORS = ["@jupyter/nbgrader:validate-assignment"]
OFF_FOR_READERS = ["@jupyter/nbgrader", "jupyterlab-myst"]


def refresh(folder: Path) -> None:
    copies = student_copies(read_sources())
    files = readers_copy(ROOT) | {f"assignments/{name}": copies[name] for name in copies}
    for path in write_unless_changed(files, folder):
        print(f"{path} is kept as you left it. For the book's newer version, rename yours.")


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m tools.lab", description=__doc__, epilog="Other options go to JupyterLab."
    )
    parser.add_argument("--sources", action="store_true", help="open the sources, as an author")
    parser.add_argument("--folder", type=Path, default=ROOT / FOLDER, help="where the copy is kept")
    options, others = parser.parse_known_args()
    if options.sources:
        opened, hidden = ROOT / "chapters", OFF_FOR_AUTHORS
    else:
        refresh(options.folder)
        opened, hidden = options.folder / START, OFF_FOR_READERS
    with TemporaryDirectory() as settings:
        page = Path(settings, "labconfig", "page_config.json")
        page.parent.mkdir()
        page.write_text(json.dumps({"disabledExtensions": dict.fromkeys(hidden, True)}))
        paths = filter(None, [settings, os.environ.get("JUPYTER_CONFIG_PATH")])
        os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(paths)
        jupyter_lab([str(opened), *others])


if __name__ == "__main__":
    main()
