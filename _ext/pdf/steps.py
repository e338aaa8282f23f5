"""The PDF: LaTeX's settings, and the steps that turn the site's pages into a printed book."""

import json
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

from _ext.pdf import cells, divisions, exercises, index, links, tables
from _ext.pdf.proof import NUMBERS
from _ext.pdf.stamp import write_stamp

STYLE = Path(__file__).parent / "latex"
ELEMENTS = {
    "papersize": "a4paper",
    "pointsize": "11pt",
    "extraclassoptions": "openany",
    "figure_align": "htbp",
    "polyglossia": "",
    "babel": r"\usepackage{babel}",
    "fontenc": "",
    "fontpkg": r"\usepackage{dcxfonts}",
    "preamble": r"\usepackage{dcxpages,dcxblocks}",
    # The packages above, and divisions.py, do these their own way.
    "cmappkg": "",
    "fncychap": "",
    "fvset": "",
    "maketitle": "",
    "tableofcontents": "",
}


def configure(app: Sphinx, config: Config) -> None:
    config.latex_engine = "xelatex"
    config.latex_elements = ELEMENTS.copy()
    config.latex_additional_files = [str(file) for file in sorted(STYLE.glob("*.sty"))]
    config.latex_domain_indices = False
    config.latex_use_xindy = False


def prepare_page(app: Sphinx, tree: nodes.document) -> None:
    if app.builder.format == "latex":
        cells.drop_folded_code(tree)
        cells.name_slider_settings(tree)
        cells.prefer_tables(tree)
        cells.leave_outputs_plain(tree)
        if app.env.docname == app.config.root_doc:
            divisions.open_the_book(tree)


def write_numbers(env: BuildEnvironment, folder: Path) -> None:
    """The site's numbers for figures and equations, by their labels in LaTeX."""
    numbers = {}
    for page, kinds in env.toc_fignumbers.items():
        for name, number in kinds.get("figure", {}).items():
            numbers[f"{page}:{name}"] = number
    for name, (page, _) in env.domaindata["math"]["objects"].items():
        anchor = nodes.make_id(f"equation-{name}")
        numbers[f"equation:{page}:{name}"] = env.toc_fignumbers[page]["displaymath"][anchor]
    dotted = {label: ".".join(map(str, number)) for label, number in numbers.items()}
    (folder / NUMBERS).write_text(json.dumps(dotted))


def prepare_book(app: Sphinx, tree: nodes.document, root: str) -> None:
    """All the pages are now one tree, with their references resolved."""
    if app.builder.format == "latex":
        divisions.divide_into_parts(tree, app.env.get_doctree(root))
        links.give_page_numbers(tree)
        links.tie_numbers(tree)
        index.make_index(tree)
        exercises.set_exercises(tree)
        tables.set_tables(tree)
        write_numbers(app.env, Path(app.outdir))
        write_stamp(app.env, Path(app.outdir))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", configure)
    app.connect("doctree-read", prepare_page, priority=400)
    app.connect("doctree-resolved", prepare_book, priority=900)
    return {"parallel_read_safe": True}
