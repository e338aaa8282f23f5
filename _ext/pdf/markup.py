"""LaTeX among a page's nodes. Text stays in nodes of its own, for Sphinx to escape."""

from collections.abc import Iterable

from docutils import nodes

NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"


def latex(code: str) -> nodes.raw:
    return nodes.raw("", code, format="latex")


def joined(*parts: str | Iterable[nodes.Node]) -> nodes.inline:
    """Join code, given as strings, and lists of nodes, with no line break between them."""
    line = nodes.inline()
    for part in parts:
        if isinstance(part, str):
            line.append(latex(part))
        else:
            line.extend(list(part))
    return line


def insert_before(node: nodes.Node, new: nodes.Node) -> None:
    node.parent.insert(node.parent.index(node), new)


def insert_after(node: nodes.Node, new: nodes.Node) -> None:
    node.parent.insert(node.parent.index(node) + 1, new)
