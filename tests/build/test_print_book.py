"""A tiny book on its way to paper, and its site's offer of the PDF. TeX itself is not needed."""

import json

import pytest

from _ext.pdf.proof import release
from tests.build.test_results import TinyBook

LINK = '<a href="../book.pdf">'
AUX = r"\newlabel{equation:chapters/two:eq-last}{{2.1}{5}{}{}{}}"


def write_latex(book):
    book.build("--builder", "latex", "--path-output", "_build/pdf")
    return book.root / "_build/pdf/_build/latex"


def offered(book):
    """Build the site, and say where it links to the PDF and whether that is there."""
    book.build()
    pages = [name for name in ["preface", "one", "two"] if LINK in book.page(name)]
    return pages, (book.root / "_build/html/book.pdf").exists()


def test_the_site_offers_the_pdf_only_while_it_is_sound_and_current(tmp_path):
    book = TinyBook(tmp_path)
    typeset = write_latex(book)
    (typeset / "book.pdf").write_text("the book")
    (typeset / "book.aux").write_text(AUX)

    (typeset / "book.log").write_text("Missing character: There is no x in font y!")
    with pytest.raises(SystemExit, match="Missing character"):
        release(typeset, tmp_path / "_build")
    assert offered(book) == ([], False)

    (typeset / "book.log").write_text("")
    release(typeset, tmp_path / "_build")
    assert offered(book) == (["preface", "one", "two"], True)
    assert (tmp_path / "_build/html/book.pdf").read_text() == "the book"

    book.write("one", "Other words.")
    assert offered(book) == ([], False)


def test_a_users_text_stays_text_and_exercises_meet_their_solutions(tmp_path):
    book = TinyBook(tmp_path)
    tasks = (
        ":::{exercise} Sums\n:label: ex-a\nAdd.\n:::\n\n:::{solution} ex-a\n:label: a\nTwo.\n:::"
    )
    book.write("one", tasks, r"import pandas; pandas.DataFrame({'a_b': [r'$5 & 9% \par <b>']})")
    typeset = write_latex(book)
    tex = (typeset / "book.tex").read_text(encoding="utf-8")
    assert r"\dcxhead{a\_b}" in tex
    assert r"{\$5 \& 9\% \textbackslash{}par <b>}" in tex
    assert r"\dcxexercise{Exercise 1.1}{Sums}{exercise:ex-a}{chapters/one:a}" in tex
    assert r"\dcxsolution{1.1}{Sums}{chapters/one:a}{exercise:ex-a}" in tex
    numbers = json.loads((typeset / "numbers.json").read_text())
    assert numbers == {"equation:chapters/two:eq-last": "2.1"}
