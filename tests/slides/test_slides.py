"""Decks from a page laid out as the build lays it out. CI also makes them from the real site."""

from io import BytesIO
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from PIL import Image
from pptx import Presentation

from tools.slides.__main__ import main
from tools.slides.words import first_sentence, plain, words_of

SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="{0}pt" height="100pt" viewBox="0 0 {0} 100">
<rect width="{0}" height="100" fill="{1}"/></svg>"""
LINK = '<a class="headerlink" href="#">#</a>'
DECK = Path("course/slides/03-errors.pptx")


def figure(number, pictures, caption):
    return f"""<figure>{pictures}<figcaption><p><span class="caption-number">Figure {number} </span>
    <span class="caption-text">{caption}</span>{LINK}</p></figcaption></figure>"""


STILL = '<img alt="A wide &amp; red box" src="../red.svg">'
FRAMES = """<div class="dcx-explore"><label><span>n</span></label>
<img style="display: none" alt="" src="../red.svg"><img alt="A tall box (n = 20)" src="../blue.svg">
</div>"""
PAGE = f"""<nav><h1>Contents</h1></nav><article><section>
<h1><span class="section-number">3 </span>Errors{LINK}</h1>
<p class="dcx-run">Run it yourself</p><p>Two laboratories
disagree.</p><div class="admonition"><p>Try it?</p></div>
<p>One reports 0.1. Which is right? Why? You will see.</p>
{figure("3.1", STILL, "It is 0.5 when a &lt;b&gt; <em>wins</em>. Bands show the error.")}
<section>{figure("3.2", FRAMES, "It moves.")}</section>
<section id="summary"><h2>Summary</h2><ul><li><p>Take <span class="math">\\(x_1^2\\)</span>.</p>
</li><li><p>Stop.</p></li></ul><p>The next chapter goes on.</p></section>
<section id="solutions">{figure("3.3", STILL, "An answer.")}</section></section></article>"""


@pytest.fixture(autouse=True)
def page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (chapters := Path("_build/html/chapters")).mkdir(parents=True)
    (chapters / "../red.svg").write_text(SVG.format(400, "red"))
    (chapters / "../blue.svg").write_text(SVG.format(80, "blue"))
    (chapters / "preface.html").write_text("<article></article>")
    (chapters / "03-errors.html").write_text(PAGE)
    return chapters / "03-errors.html"


def texts(slide):
    return [shape.text_frame.text for shape in slide.shapes if shape.has_text_frame]


def runs(slide):
    return [run for line in slide.placeholders[1].text_frame.paragraphs for run in line.runs]


def test_a_deck_has_the_question_each_figure_and_the_summary():
    main([])
    assert list(DECK.parent.glob("*.pptx")) == [DECK]
    slides = list(Presentation(DECK).slides)
    assert list(map(texts, slides)) == [
        ["Errors", "Twenty to Sixty, Chapter 3"],
        ["To begin", "Two laboratories disagree.\nOne reports 0.1. Which is right? Why?"],
        ["It is 0.5 when a <b> wins.", "Figure 3.1"],
        ["It moves.", "Figure 3.2, which has sliders in the book"],
        ["Summary", "Take x12.\nStop."],
    ]
    assert [run.text.strip() for run in runs(slides[1]) if run.font.bold] == [
        "Which is right? Why?"
    ]
    shifts = {run.text: run._r.rPr.get("baseline") for run in runs(slides[4])}
    assert int(shifts["1"]) < 0 < int(shifts["2"]) and not shifts["x"]
    notes = slides[2].notes_slide.notes_text_frame.text
    assert notes == "Figure 3.1. It is 0.5 when a <b> wins. Bands show the error."


@pytest.mark.parametrize(
    ("place", "shape", "colour", "alt"),
    [(2, 4, (255, 0, 0), "A wide & red box"), (3, 0.8, (0, 0, 255), "A tall box (n = 20)")],
)
def test_a_picture_keeps_its_shape_and_alt_text_and_covers_nothing(place, shape, colour, alt):
    main([])
    deck = Presentation(DECK)
    title, picture, label = deck.slides[place].shapes
    assert Image.open(BytesIO(picture.image.blob)).getpixel((99, 99))[:3] == colour
    assert picture.element.xpath(".//@descr") == [alt]
    assert picture.width / picture.height == pytest.approx(shape, rel=0.01)
    assert title.top + title.height <= picture.top <= label.top - picture.height
    assert 0 < picture.left == pytest.approx(deck.slide_width - picture.left - picture.width, abs=1)


def test_long_text_gets_smaller_type(page):
    sizes = []
    for point in "Stop.", "Go on and on. " * 80:
        page.write_text(PAGE.replace("Stop.", point))
        main([])
        sizes.append(runs(Presentation(DECK).slides[4])[0].font.size.pt)
    assert sizes == [28, 18]


def test_an_edited_deck_is_kept(page, capsys):
    main([])
    DECK.write_bytes(b"mine")
    page.write_text(PAGE.replace("Stop.", "Go."))
    main([])
    assert DECK.read_bytes() == b"mine" and "kept as you left it" in capsys.readouterr().out


def test_what_is_missing_is_named(page):
    page.write_text(PAGE.replace('id="summary"', ""))
    with pytest.raises(SystemExit, match="03-errors needs .* the heading Summary"):
        main([])
    page.unlink()
    with pytest.raises(SystemExit, match="make book"):
        main([])
    assert not DECK.parent.exists()


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"n \to \infty", "n → ∞"),
        (r"d^* = \gamma D M^{-1/P}", "d^* = γDM^−^1^/^P"),
        (r"\frac{a+b}{2}", "(a + b)/2"),
        (r"\sqrt{2n}", "√(2n)"),
        (r"\hat\varepsilon_n", "ε\u0302_n"),
        (r"e^{x^2}", "e^x^^^2"),
        (r"\ln n", "ln n"),
    ],
)
def test_mathematics_becomes_text(latex, shown):
    words = words_of(BeautifulSoup(rf'<span class="math">\({latex}\)</span>', "html.parser"))
    assert "".join(["", "^", "_"][style.level] + letter for letter, style in words) == shown


@pytest.mark.parametrize(
    "first", ["Eq. 2.4 is high.", "Use .632+ here.", "Bars of 2 s.e. are wide.", "Is it “low?”"]
)
def test_a_sentence_does_not_end_at_every_full_stop(first):
    assert plain(first_sentence(words_of(BeautifulSoup(f"{first} More.", "html.parser")))) == first
