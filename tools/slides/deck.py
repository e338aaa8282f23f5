"""A chapter as a PowerPoint file. Its text is in the layouts' placeholders, so themes apply."""

from io import BytesIO
from itertools import groupby
from math import ceil

from pptx import Presentation
from pptx.presentation import Presentation as Deck
from pptx.shapes.placeholder import SlidePlaceholder
from pptx.slide import Slide
from pptx.text.text import TextFrame
from pptx.util import Emu, Inches, Pt
from resvg_py import svg_to_bytes

from .pages import Chapter, Figure
from .words import ABOVE, BELOW, ON_LINE, Style, Words, first_sentence

# The layouts of python-pptx's template, and their placeholders.
COVER_LAYOUT = 0
BULLETS_LAYOUT = 1
TITLE_ONLY_LAYOUT = 5
TITLE = 0
BODY = 1

HEIGHT = Inches(7.5)  # the template's
WIDTH = Inches(40 / 3)  # 16:9
LABEL_TOP = Emu(HEIGHT - Inches(0.55))
LABEL_HEIGHT = Inches(0.4)
TEXT_MARGINS = Inches(0.6)  # of a placeholder, with its bullet
PICTURE_PIXELS = 2000

LARGEST_TYPE = 28  # points
LABEL_TYPE = 14  # points
LETTER_WIDTH = 0.55  # ems; wide enough for a substituted font
LINE_HEIGHT = 1.2  # ems
PARAGRAPH_GAP = 0.2  # lines
BASELINE_SHIFTS = {ABOVE: "30000", BELOW: "-25000"}  # thousandths of a per cent


def deck(chapter: Chapter) -> bytes:
    slides = _wide_deck()
    slides.core_properties.title = chapter.title
    slides.core_properties.last_modified_by = ""
    slides.core_properties.comments = ""
    _add_cover(slides, chapter)
    _add_question(slides, chapter)
    for figure in chapter.figures:
        _add_figure(slides, figure)
    _add_summary(slides, chapter)
    file = BytesIO()
    slides.save(file)
    return file.getvalue()


def _wide_deck() -> Deck:
    slides = Presentation()
    stretch = WIDTH / slides.slide_width
    slides.slide_width = WIDTH
    del slides.element.sldSz.attrib["type"]  # which says 4:3
    for layout in slides.slide_master, *slides.slide_layouts:
        for shape in layout.shapes:
            if shape.element.xpath(".//a:xfrm"):  # the others follow the master
                shape.left = round(shape.left * stretch)
                shape.width = round(shape.width * stretch)
    return slides


def _add_slide(slides: Deck, layout: int, title: str) -> Slide:
    slide = slides.slides.add_slide(slides.slide_layouts[layout])
    slide.placeholders[TITLE].text = title
    return slide


def _add_cover(slides: Deck, chapter: Chapter) -> None:
    slide = _add_slide(slides, COVER_LAYOUT, chapter.title)
    slide.placeholders[BODY].text = f"Twenty to Sixty, Chapter {chapter.number}"


def _add_question(slides: Deck, chapter: Chapter) -> None:
    slide = _add_slide(slides, BULLETS_LAYOUT, "To begin")
    body = slide.placeholders[BODY]
    _fill(body, chapter.question)
    _remove_bullets(body.text_frame)
    _write_notes(slide, chapter.opening)


def _add_figure(slides: Deck, figure: Figure) -> None:
    slide = _add_slide(slides, TITLE_ONLY_LAYOUT, "")
    _fill(slide.placeholders[TITLE], [first_sentence(figure.caption)])
    _add_picture(slide, figure)
    _add_label(slide, figure)
    number = [(letter, Style(bold=True)) for letter in f"{figure.number}. "]
    _write_notes(slide, [number + figure.caption])


def _add_summary(slides: Deck, chapter: Chapter) -> None:
    slide = _add_slide(slides, BULLETS_LAYOUT, "Summary")
    _fill(slide.placeholders[BODY], chapter.summary)


def _add_picture(slide: Slide, figure: Figure) -> None:
    """As large as fits between the title and the label, and centred there."""
    png = svg_to_bytes(
        svg_path=str(figure.picture),
        width=PICTURE_PIXELS,
        dpi=96,
        background="white",
        skip_system_fonts=True,  # matplotlib has drawn the letters as outlines
    )
    picture = slide.shapes.add_picture(BytesIO(png), left=Emu(0), top=Emu(0))
    title = slide.placeholders[TITLE]
    top = title.top + title.height
    scale = min(title.width / picture.width, (LABEL_TOP - top) / picture.height)
    picture.width = Emu(int(picture.width * scale))
    picture.height = Emu(int(picture.height * scale))
    picture.left = Emu((WIDTH - picture.width) // 2)
    picture.top = Emu((top + LABEL_TOP - picture.height) // 2)
    picture.element.xpath(".//p:cNvPr")[0].set("descr", figure.alt)


def _add_label(slide: Slide, figure: Figure) -> None:
    text = figure.number
    if figure.has_sliders:
        text += ", which has sliders in the book"
    title = slide.placeholders[TITLE]
    box = slide.shapes.add_textbox(
        left=title.left, top=LABEL_TOP, width=title.width, height=LABEL_HEIGHT
    )
    box.text_frame.word_wrap = True
    box.text_frame.text = text
    box.text_frame.paragraphs[0].runs[0].font.size = Pt(LABEL_TYPE)


def _remove_bullets(frame: TextFrame) -> None:
    for paragraph in frame.paragraphs:
        layout = paragraph._p.get_or_add_pPr()  # python-pptx has no call that removes a bullet
        layout.attrib.update({"marL": "0", "indent": "0"})
        layout.append(layout.makeelement(layout.tag.replace("pPr", "buNone")))


def _fill(box: SlidePlaceholder, paragraphs: list[Words]) -> None:
    """Write in the largest type that fits: PowerPoint shrinks text only once it is edited."""

    def fits(size: int) -> bool:
        letters_per_line = (box.width - TEXT_MARGINS) / Pt(size * LETTER_WIDTH)
        lines = sum(ceil(len(words) / letters_per_line) + PARAGRAPH_GAP for words in paragraphs)
        return lines * Pt(size * LINE_HEIGHT) <= box.height

    size = next(size for size in range(LARGEST_TYPE, 0, -1) if fits(size))
    _write(box.text_frame, paragraphs, size=size)


def _write_notes(slide: Slide, paragraphs: list[Words]) -> None:
    frame = slide.notes_slide.notes_text_frame
    assert frame is not None  # the template's page of notes has one
    _write(frame, paragraphs)


def _write(frame: TextFrame, paragraphs: list[Words], *, size: int | None = None) -> None:
    for index, words in enumerate(paragraphs):
        paragraph = frame.paragraphs[0] if index == 0 else frame.add_paragraph()
        for style, letters in groupby(words, key=lambda pair: pair[1]):
            run = paragraph.add_run()
            run.text = "".join(letter for letter, _ in letters)
            # What is left unset follows the theme.
            run.font.bold = True if style.bold else None
            run.font.italic = True if style.italic else None
            run.font.size = Pt(size) if size else None
            if style.level != ON_LINE:
                run._r.get_or_add_rPr().set("baseline", BASELINE_SHIFTS[style.level])
