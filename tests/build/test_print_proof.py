"""The check that stands between LaTeX and the finished PDF."""

import pytest

from _ext.pdf.proof import faults, misnumbered

LONG_LABEL = "chapters/appendix/a-page-with-a-long-name:a-label-with-a-longer-name"


@pytest.mark.parametrize(
    "message",
    [
        'Missing character: There is no 中 ("4E2D) in font ec-qplr!',
        r"Overfull \hbox (12.5pt too wide) in paragraph at lines 10--12",
        r"Overfull \vbox (40.0pt too high) has occurred while \output is active",
        f"LaTeX Warning: Reference `{LONG_LABEL}' on page 3 undefined on input line 7.",
        f"LaTeX Warning: Hyper reference `{LONG_LABEL}' on page 3 undefined on input line 7.",
        "LaTeX Font Warning: Font shape `T1/qpl/b/xx' undefined",
    ],
)
def test_a_fault_is_found_however_tex_broke_its_line(message):
    broken = "\n".join(message[start : start + 79] for start in range(0, len(message), 79))
    assert faults(f"[1] [2]\n{broken}\n\n[3]") == [message]


def test_what_would_not_show_is_no_fault():
    log = "Overfull \\hbox (0.8pt too wide) in paragraph\nUnderfull \\hbox (badness 10000)\n"
    assert faults(log) == []


def test_a_number_that_differs_from_the_sites_is_named():
    aux = r"\newlabel{a}{{1.1}{3}{}{}{}}" + "\n" + r"\newlabel{b}{{1.3}{4}{}{}{}}"
    assert misnumbered(aux, {"a": "1.1", "b": "1.2", "c": "1.3"}) == [
        "b is 1.2 on the site and 1.3 in the PDF",
        "c is 1.3 on the site and missing in the PDF",
    ]
