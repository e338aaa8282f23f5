"""Links between pages, as a reader of paper can follow them."""

from docutils import nodes
from sphinx import addnodes

from _ext.pdf.markup import NO_BREAK_SPACE, insert_after, latex


def names_its_target_in_words(link: nodes.reference) -> bool:
    for part in link.findall(nodes.inline):
        if "doc" in part["classes"] or "std-ref" in part["classes"]:
            return True
    return False


def give_page_numbers(tree: nodes.document) -> None:
    """A link that names its target in words leads nowhere on paper."""
    for link in list(tree.findall(nodes.reference)):
        address = link.get("refuri", "")
        is_internal = address.startswith("%")
        in_table = isinstance(link.parent.parent, nodes.entry)
        if is_internal and not in_table and names_its_target_in_words(link):
            page, _, anchor = address.removeprefix("%").partition("#")
            label = f"{page}:{anchor}" if anchor else f"{page}::doc"
            insert_after(link, latex(rf" (p.~\pageref{{{label}}})"))


def tie_numbers(tree: nodes.document) -> None:
    """No line ends between "Figure" and its number."""
    for link in tree.findall(addnodes.number_reference):
        link["title"] = link["title"].replace(" ", NO_BREAK_SPACE)
        link[:] = [nodes.Text(link.astext().replace(" ", NO_BREAK_SPACE))]
