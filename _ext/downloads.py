"""What a reader can take from the site: the wheel, plain notebooks, and the PDF if it is built."""

from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from docutils import nodes
from hatchling.builders.wheel import WheelBuilder
from print_offer import PDF, publish_pdf, rewrite_if_the_offer_changed
from sphinx.application import Sphinx

from dcx._publish.folder import write_unless_changed
from dcx._publish.notebooks import readers_copy
from dcx._publish.sources import BOOK, PACKAGE, PARTS, contents

RUN_PAGE = "chapters/appendix/running"
WHEEL = f"dcx_book-{version('dcx-book')}-py3-none-any.whl"


def name_the_wheel(app: Sphinx, page: str, source: list[str]) -> None:
    if page == RUN_PAGE:
        source[0] = source[0].replace("WHEEL", WHEEL)
        app.env.note_reread()


def offer(app: Sphinx, tree: nodes.document, page: str) -> None:
    if app.builder.format != "html":
        return
    links, front = [], page == app.config.root_doc
    if page in app.env.results:
        how, notebook = app.builder.get_relative_uri(page, RUN_PAGE), f"../_sources/{page}.ipynb"
        links.append(f'<a href="{how}">Run it yourself</a>')
        links.append(f'<a href="{notebook}" download>Download this chapter</a>')
    if app.env.offers_pdf and (links or front):
        links.append(f'<a href="{"../" * page.count("/")}{PDF}">The book as a PDF</a>')
    if links:
        line = nodes.raw("", f'<p class="dcx-run">{" · ".join(links)}</p>', format="html")
        tree.next_node(nodes.section).insert(2 if front else 1, line)  # under any subtitle


def publish(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    publish_pdf(app)
    root, site = Path(app.srcdir), Path(app.outdir)
    # Sphinx has put the sources here, where the theme's download button points.
    for name, content in readers_copy(root).items():
        (site / "_sources/chapters" / name).parent.mkdir(exist_ok=True)
        (site / "_sources/chapters" / name).write_bytes(content)
    # Gathered anew, because a folder written by `dcx-book` has the book but not the package.
    package = {f"dcx/{name}": content for name, content in contents(PACKAGE, ["."]).items()}
    project = contents(BOOK, ["pyproject.toml", "README.md"]) | contents(root, PARTS) | package
    for older in site.glob("*.whl"):
        older.unlink()
    with TemporaryDirectory() as folder:
        write_unless_changed(project, Path(folder))
        next(WheelBuilder(folder).build(directory=str(site), versions=["standard"]))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", name_the_wheel)
    app.connect("env-get-updated", rewrite_if_the_offer_changed)
    app.connect("doctree-resolved", offer)
    app.connect("build-finished", publish)
    return {"parallel_read_safe": True}
