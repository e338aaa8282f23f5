"""Link each glossary term where a chapter first uses it, and leave the notebooks' text plain."""

import re
from pathlib import Path

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx

GLOSSARY = "chapters/appendix/notation.md"
ENTRY = re.compile(r"^(\w.*)\n((?: .*\n)+)", re.MULTILINE)  # a term, and its indented definition


def terms_of(chapter: int, glossary: str) -> list[str]:
    """The glossary's terms, less those whose entry gives this chapter another sense."""
    entries = ENTRY.findall(glossary.split("{glossary}")[1])
    terms = [term for term, definition in entries if chapter not in other_senses(definition)]
    # Longest first, so that "Bayes error" is not taken for a shorter term inside it.
    return sorted(terms, key=len, reverse=True)


def other_senses(definition: str) -> set[int]:
    """The chapters that an entry names as in "In Chapters 9 and 10, a kernel's diameter"."""
    lists = re.findall(r"In\s+Chapters?((?:[\s,]|and|\d)+),", definition)
    numbers = re.findall(r"\d+", " ".join(lists))
    return {int(number) for number in numbers}


def is_prose(text: nodes.Text) -> bool:
    holder = text.parent
    if isinstance(holder, nodes.strong):
        holder = holder.parent
    return isinstance(holder, nodes.paragraph)


def link_to_term(term: str, words: str, page: str) -> pending_xref:
    return pending_xref(
        "",
        nodes.inline("", words, classes=["xref", "std", "std-term"]),
        refdoc=page,
        refdomain="std",
        reftype="term",
        reftarget=term,
        refexplicit=True,
        refwarn=True,
    )


def link_first_use(term: str, tree: nodes.document, page: str) -> None:
    words = r"\s".join(re.escape(word) for word in term.split())
    pattern = re.compile(rf"(?<![\w-]){words}(?![\w-])", re.IGNORECASE)
    for text in filter(is_prose, tree.findall(nodes.Text)):
        use = pattern.search(text)
        if use:
            before = nodes.Text(text[: use.start()])
            after = nodes.Text(text[use.end() :])
            text.parent.replace(text, [before, link_to_term(term, use[0], page), after])
            return


def link_first_uses(app: Sphinx, tree: nodes.document) -> None:
    page = app.env.docname
    chapter = re.match(r"chapters/(\d+)", page)
    if chapter is None:
        return
    glossary = Path(app.srcdir, GLOSSARY).read_text(encoding="utf-8")
    for term in terms_of(int(chapter[1]), glossary):
        link_first_use(term, tree, page)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", link_first_uses)
    return {"parallel_read_safe": True}
