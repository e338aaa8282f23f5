"""What a built chapter gives its deck: the opening question, the figures and the summary."""

import re
from pathlib import Path
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag

from .words import SENTENCE_END, Words, plain, words_of

NUMBERED = "article figure:has(.caption-number):not(#solutions *)"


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


def read(page: Path) -> Chapter:
    html = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")
    heading = html.select_one("article h1")
    opening = list(map(words_of, heading.parent.select(":scope > p:not(.dcx-run)")))
    points = html.select("article #summary > :is(ul, ol) > li")
    if not opening or not points:
        raise ValueError(
            f"{page.stem} needs prose under its title, and a list under the heading Summary."
        )
    number = heading.select_one(".section-number").extract().get_text().strip()
    figures = [_figure(figure, page) for figure in html.select(NUMBERED)]
    summary = list(map(words_of, points))
    return Chapter(number, plain(words_of(heading)), _question(opening), opening, figures, summary)


def _question(opening: list[Words]) -> list[Words]:
    """The opening as far as its first questions, or else its first paragraph."""
    for place, words in enumerate(opening):
        text = plain(words)
        if "?" in text:
            ends = [end.end() for end in re.finditer(SENTENCE_END, text[: text.index("?")])]
            start, stop = max(ends, default=0), text.rindex("?") + 1
            asked = [(letter, style._replace(bold=True)) for letter, style in words[start:stop]]
            return [*opening[:place], words[:start] + asked]
    return opening[:1]


def _figure(figure: Tag, page: Path) -> Figure:
    image = figure.select_one('img:not([style="display: none"])')  # a slider's opening frame
    return Figure(
        figure.select_one(".caption-number").get_text().strip(),
        page.parent / image["src"],
        image["alt"],
        words_of(figure.select_one(".caption-text")),
        bool(figure.select_one(".dcx-explore")),
    )
