"""What a built chapter gives its deck: the opening question, the figures and the summary."""

import re
from pathlib import Path
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag

from .words import SENTENCE_END, Words, plain, words_of

OPENING_PARAGRAPHS = ":scope > p:not(.dcx-run)"
SUMMARY_POINTS = "article #summary > :is(ul, ol) > li"
NUMBERED_FIGURES = "article figure:has(.caption-number):not(#solutions *)"
VISIBLE_IMAGE = 'img:not([style="display: none"])'  # of a slider's frames, the opening one


class Figure(NamedTuple):
    number: str
    picture: Path
    alt: str
    caption: Words
    has_sliders: bool


class Chapter(NamedTuple):
    number: str
    title: str
    question: list[Words]
    opening: list[Words]
    figures: list[Figure]
    summary: list[Words]


def read_chapter(page: Path) -> Chapter:
    html = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")
    heading = _first(html, "article h1")
    section = heading.parent
    assert section is not None  # it was found inside the article
    opening = [words_of(paragraph) for paragraph in section.select(OPENING_PARAGRAPHS)]
    summary = [words_of(point) for point in html.select(SUMMARY_POINTS)]
    if not opening or not summary:
        raise ValueError(
            f"{page.stem} needs prose under its title, and a list under the heading Summary."
        )
    number = _first(heading, ".section-number")
    number.extract()  # which leaves the title alone in the heading
    return Chapter(
        number=number.get_text().strip(),
        title=plain(words_of(heading)),
        question=_question(opening),
        opening=opening,
        figures=[_figure(figure, page) for figure in html.select(NUMBERED_FIGURES)],
        summary=summary,
    )


def _question(opening: list[Words]) -> list[Words]:
    """The opening as far as its first questions, or else its first paragraph."""
    for index, paragraph in enumerate(opening):
        if "?" in plain(paragraph):
            return [*opening[:index], _ending_in_bold_questions(paragraph)]
    return opening[:1]


def _ending_in_bold_questions(paragraph: Words) -> Words:
    text = plain(paragraph)
    before_first_mark = text[: text.index("?")]
    sentence_ends = [end.end() for end in re.finditer(SENTENCE_END, before_first_mark)]
    start = max(sentence_ends, default=0)
    stop = text.rindex("?") + 1
    questions = [(letter, style._replace(bold=True)) for letter, style in paragraph[start:stop]]
    return paragraph[:start] + questions


def _figure(figure: Tag, page: Path) -> Figure:
    image = _first(figure, VISIBLE_IMAGE)
    return Figure(
        number=_first(figure, ".caption-number").get_text().strip(),
        picture=page.parent / str(image["src"]),
        alt=str(image["alt"]),
        caption=words_of(_first(figure, ".caption-text")),
        has_sliders=figure.select_one(".dcx-explore") is not None,
    )


def _first(parent: Tag, selector: str) -> Tag:
    found = parent.select_one(selector)
    if found is None:
        raise ValueError(f"A chapter's page has no {selector}. Build it again with: make book")
    return found
