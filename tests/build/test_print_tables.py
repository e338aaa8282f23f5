"""From a DataFrame's HTML to the table on paper."""

import re

import pandas as pd
from bs4 import BeautifulSoup
from docutils import nodes

from _ext.pdf.columns import GAP, MEASURE
from _ext.pdf.dataframes import from_html
from _ext.pdf.tables import typeset


def code(frame, **options):
    (table,) = from_html(BeautifulSoup(frame.to_html(**options), "html.parser"))
    return typeset(table).astext()


def rows(frame):
    plain = re.sub(r"\\dcxhead|[{}]", "", code(frame))
    found = re.findall(r"(?m)^(.*)\\tabularnewline", plain)
    return [[cell.strip() for cell in row.split("&")] for row in found]


def test_numbers_stand_to_the_right_under_one_row_of_headings():
    frame = pd.DataFrame({"gain": [-0.5, 12.25], "verdict": ["worse", "well-known"]})
    frame.index = pd.Index(["LDA", "3NN"], name="rule")
    assert r"\begin{dcxtable}{@{}lrl@{}}" in code(frame)
    assert rows(frame) == [
        ["rule", "gain", "verdict"],
        ["LDA", "−0.50", "worse"],
        ["3NN", "12.25", "well-known"],
    ]


def test_a_repeated_label_is_written_once_and_its_row_stays_in_line():
    index = pd.MultiIndex.from_product([[10, 20], ["LDA", "QDA"]], names=["n", "rule"])
    assert rows(pd.DataFrame({"errors": [1, 2, 3, 4]}, index)) == [
        ["n", "rule", "errors"],
        ["10", "LDA", "1"],
        ["", "QDA", "2"],
        ["20", "LDA", "3"],
        ["", "QDA", "4"],
    ]


def test_an_upper_heading_spans_its_columns_over_a_rule():
    columns = pd.MultiIndex.from_product([["line", "wave"], ["mean", "se"]])
    frame = pd.DataFrame([[1, 2, 3, 4]], ["LDA"], columns)
    assert r"\multicolumn{2}{c}{\dcxhead{line}} & \multicolumn{2}{c}{\dcxhead{wave}}" in code(frame)
    assert r"\cmidrule(lr){2-3}\cmidrule(l){4-5}" in code(frame)
    assert rows(frame)[1:] == [["", "mean", "se", "mean", "se"], ["LDA", "1", "2", "3", "4"]]


def test_the_columns_name_stands_over_them_and_the_indexs_over_it():
    frame = pd.DataFrame([[1, 2]], pd.Index([20], name="n"), pd.Index([3, 5], name="k"))
    assert r"\multicolumn{2}{c}{\dcxhead{k}}" in code(frame)
    assert rows(frame)[1:] == [["n", "3", "5"], ["20", "1", "2"]]


def test_long_text_wraps_within_the_measure_and_may_run_over_pages():
    claim = "the curves cross at a size that depends on the problem " * 3
    frame = pd.DataFrame(
        {"claim": claim, "found": claim, "verdict": ["Holds under conditions"] * 9}
    )
    start = re.search(r"\\begin\{dcxlongtable\}.*", code(frame, index=False))[0]
    widths = [float(width) for width in re.findall(r"P\{([\d.]+)em", start)]
    assert MEASURE - 0.2 < sum(widths) + 2 * GAP <= MEASURE + 0.02
    assert widths[0] > widths[2] > 4.6  # "conditions" is 4.6 em wide in Pagella


def test_a_table_too_wide_to_wrap_is_kept_whole_so_that_it_can_be_shrunk():
    assert r"\begin{dcxtable}" in code(pd.DataFrame([[0.125] * 20] * 30))


def test_paragraphs_beside_a_table_are_kept_in_order():
    html = f"<div>{pd.DataFrame([[1]]).to_html()}<p>Use 3NN.</p><p>p &lt; 0.05</p></div>"
    table, *paragraphs = from_html(BeautifulSoup(html, "html.parser"))
    assert isinstance(table, nodes.table)
    assert [paragraph.astext() for paragraph in paragraphs] == ["Use 3NN.", "p < 0.05"]
