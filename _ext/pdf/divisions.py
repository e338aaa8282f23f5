"""How a printed book is divided: title leaf, preface, parts, appendices and back matter."""

from importlib.metadata import version

from docutils import nodes
from sphinx import addnodes

from _ext.pdf.markup import insert_before, joined, latex


def take_title_leaf(front_page: nodes.section) -> nodes.inline:
    """Take the cover, and the subtitle above it, off the page, and set them as the title leaf."""
    subtitle = []
    picture = []
    caption = []
    for box in list(front_page.findall(nodes.container)):
        if "dcx-cover" in box["classes"]:
            subtitle = front_page.pop(front_page.index(box) - 1).children
            picture = box[:1]
            caption = box[1:]
            front_page.remove(box)
    title_page = joined("\\dcxtitlepage{", subtitle, "}{", picture, "}\n")
    imprint = joined(
        f"\\begin{{dcximprint}}{{{version('dcx-book')}}}\n", caption, "\\end{dcximprint}"
    )
    return joined([title_page, imprint])


def open_the_book(tree: nodes.document) -> None:
    """The front page's subtitle and cover make the title leaf, and the rest is the preface."""
    front_page = tree.next_node(nodes.section)
    leaf = take_title_leaf(front_page)
    front_page.insert(1, joined([leaf], "\n\\dcxcontents\n\\chapter{Preface}\n"))
    # LaTeX would make a chapter of each of this page's sections.
    for section in list(front_page.findall(nodes.section, include_self=False)):
        title, *body = section.children
        anchors = nodes.target(ids=section["ids"], names=section["names"])
        heading = joined("\n\\section*{", title.children, "}\n")
        section.parent.replace(section, [anchors, heading, *body])


def divide_into_parts(tree: nodes.document, front_page: nodes.document) -> None:
    pages = {page["docname"]: page for page in tree.findall(addnodes.start_of_file)}
    for position, part in enumerate(front_page.findall(addnodes.toctree)):
        command = "\\dcxpart" if part["numbered"] else "\\dcxappendices"
        if position == 0:
            command = "\n\\dcxmainmatter" + command
        first_page = pages[part["includefiles"][0]]
        insert_before(first_page, joined(command, "{", [nodes.Text(part["caption"])], "}\n"))
    for name, page in pages.items():
        if name.endswith("/bibliography"):
            insert_before(page, latex(r"\dcxbackmatter"))
