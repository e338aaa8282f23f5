"""Leave out the theme's scripts and stylesheets that the book does not use."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

# The book has no in-page kernel and no tabs, and does its own folding and highlighting.
UNUSED = ["thebe", "toggle", "design-tabs", "exercise.css", "sphinx_highlight"]


def is_used(asset: Any) -> bool:
    description = f"{asset.filename} {asset.attributes}".lower()
    return not any(name in description for name in UNUSED)


def drop_unused(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: nodes.document | None
) -> None:
    for assets in (context["script_files"], context["css_files"]):
        assets[:] = [asset for asset in assets if is_used(asset)]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", drop_unused, priority=900)
    return {"parallel_read_safe": True}
