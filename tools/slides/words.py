"""A page's text as styled letters, with its mathematics as text that a slide can edit."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from bs4 import Tag
from latex2mathml.converter import convert

SPACED = set("=<>≤≥≈≠→×±∝∼∈+−")
BELOW = -1
ON_LINE = 0
ABOVE = 1
# The level of each child of MathML's elements for scripts.
SCRIPTS = {
    "msub": (ON_LINE, BELOW),
    "munder": (ON_LINE, BELOW),
    "msup": (ON_LINE, ABOVE),
    "msubsup": (ON_LINE, BELOW, ABOVE),
    "munderover": (ON_LINE, BELOW, ABOVE),
}
ACCENTS = {"^": "\u0302", "¯": "\u0304", "―": "\u0304", "~": "\u0303"}
MATH_DELIMITERS = r"(?s)^.*?\\[(\[]|\\[)\]]\s*$"  # \( \) or \[ \], and any number before them
SENTENCE_END = r"(?<!\b[Ee]q)(?<!\bFig)(?<!\bal)(?<!\bs\.e)[.?!][”’)]?(?=\s|$)"


class Style(NamedTuple):
    bold: bool = False
    italic: bool = False
    level: int = ON_LINE


Words = list[tuple[str, Style]]  # a letter at a time, so that it is indexed as its plain text is
Pieces = Iterator[tuple[str, Style]]  # of any length


def plain(words: Words) -> str:
    return "".join(letter for letter, _ in words)


def first_sentence(words: Words) -> Words:
    end = re.search(SENTENCE_END, plain(words))
    return words[: end.end()] if end else words


def words_of(element: Tag) -> Words:
    """An element's text, with single spaces between its words and none around them."""
    words: Words = []
    previous = " "
    for text, style in _prose(element, Style()):
        for letter in re.sub(r"\s", " ", text):
            if letter != " " or previous != " ":
                words.append((letter, style))
            previous = letter
    if words and previous == " ":
        words.pop()
    return words


def _prose(element: Tag, style: Style) -> Pieces:
    for child in element.children:
        if not isinstance(child, Tag):
            yield str(child), style
        elif "math" in child.get_attribute_list("class"):
            latex = re.sub(MATH_DELIMITERS, "", child.get_text())
            mathml = fromstring(convert(latex))
            yield from _maths(mathml, style)
        elif "headerlink" not in child.get_attribute_list("class"):
            bold = style.bold or child.name == "strong"
            italic = style.italic or child.name == "em"
            yield from _prose(child, Style(bold=bold, italic=italic))


def _maths(node: Element, style: Style) -> Pieces:
    _namespace, _, kind = node.tag.rpartition("}")
    if kind in SCRIPTS:
        yield from _with_scripts(node, SCRIPTS[kind], style)
    elif kind == "mover":
        yield from _maths(node[0], style)
        accent = "".join(node[1].itertext())
        yield ACCENTS.get(accent, accent), style
    elif kind == "mfrac":
        is_binomial = node.get("linethickness") == "0"
        yield from _bracketed(node[0], style)
        yield " choose " if is_binomial else "/", style
        yield from _bracketed(node[1], style)
    elif kind == "msqrt":
        yield "√", style
        yield from _bracketed(node[0], style)
    elif kind == "mspace":
        yield " ", style
    elif node.text:
        yield _symbol(node.text, kind, style)
    else:
        for child in node:
            yield from _maths(child, style)


def _with_scripts(node: Element, levels: tuple[int, ...], style: Style) -> Pieces:
    for part, level in zip(node, levels, strict=True):
        if level == ON_LINE:
            yield from _maths(part, style)
        elif style.level == ON_LINE:
            yield from _maths(part, style._replace(level=level))
        else:  # a slide has only one level of script
            yield "^" if level == ABOVE else "_", style
            yield from _bracketed(part, style)


def _symbol(text: str, kind: str, style: Style) -> tuple[str, Style]:
    if text in SPACED and style.level == ON_LINE:
        return f" {text} ", style
    is_variable = kind == "mi" and len(text) == 1 and text.isalpha()
    is_word = len(text) > 1 and text.isalpha()
    if is_word or text == ",":
        text += " "
    return text, style._replace(italic=is_variable)


def _bracketed(node: Element, style: Style) -> Pieces:
    pieces = list(_maths(node, style))
    if len(pieces) != 1:
        pieces = [("(", style), *pieces, (")", style)]
    yield from pieces
