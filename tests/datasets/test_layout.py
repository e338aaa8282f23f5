"""What is a sample, what is a feature, and what is neither."""

import re

import numpy as np
import pandas as pd
import pytest

from dcx.datasets import read
from tests.datasets.study import (
    COLUMNS,
    GENES,
    IDS,
    LABELS,
    ROWS,
    SHEET,
    assert_is_the_study,
    turned,
    with_column,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

either_way = pytest.mark.parametrize("turn", [str, turned])
COUNTS = "gene,a,b,c,d\nTP53,5,15,25,2\nID1,10,0,7,100\nMYC,3,7,4,9\n"


def assert_is_the_counts(data):
    assert data.X.to_dict("split") == {
        "index": IDS,
        "columns": GENES,
        "data": [[5, 10, 3], [15, 0, 7], [25, 7, 4], [2, 100, 9]],
    }
    assert data.y.tolist() == LABELS


@pytest.mark.parametrize("name", ["P5_NR", "Control_NR", "Length", "Total"])
@pytest.mark.parametrize("place", [0, 3])
def test_a_listed_sample_is_never_set_aside(save, name, place):
    ids = ["P1_R", "P2_R", "P3_R"]
    ids.insert(place, name)
    labels = dict(zip(ids, LABELS, strict=True))
    sheet = save("".join(f"{i},{label}\n" for i, label in labels.items()), "y.csv")
    for source in (labels, sheet):
        data = read(save(COUNTS.replace("a,b,c,d", ",".join(ids))), source)
        assert data.y.to_dict() == labels and data.set_aside == ()


@either_way
@pytest.mark.parametrize("mark", ["12%", "(2)", "failed"])
def test_a_laboratorys_marks_are_an_error_until_named(save, turn, mark):
    path = save(turn(COUNTS.replace("15", mark).replace(",0,", f",{mark},")))
    sheet = save(SHEET, "y.csv")
    with pytest.raises(ValueError, match=re.escape(f"missing=[{mark!r}]")):
        read(path, sheet)
    X = read(path, sheet, missing=[mark]).X
    assert X.index.tolist() == IDS and X.loc["b"].fillna(-1).tolist() == [-1, -1, 7]


def test_a_sample_labelled_in_the_table_is_never_set_aside(save):
    text = COUNTS.replace("15", "failed").replace(",0,", ",failed,") + "class,ill,well,ill,well\n"
    with pytest.raises(ValueError, match="column 'b': 'failed'"):
        read(save(text), "class")


def test_a_listed_sample_without_values_stays(save):
    text = turned(COUNTS).replace("2,100,9", ",,")
    assert read(save(text), save(SHEET, "y.csv")).X.loc["d"].isna().all()


def test_a_number_as_a_missing_mark(save):
    assert_is_the_study(read(save(ROWS.replace(",,", ",-999.0,")), "diagnosis", missing=[-999]))


@either_way
@pytest.mark.parametrize(
    "cells", [["NO", 3, 8, 3, 5], ["Copy number", 2, 2, 1, 4], ["Myosin Id", -20, 31, 7, 150]]
)
def test_a_name_alone_makes_no_id(save, turn, cells):
    data = read(save(turn(with_column(ROWS, cells))), "diagnosis")
    assert data.X.columns.tolist() == [*GENES, cells[0]] and cells[0] in data.notes[1]


def test_a_gene_among_counts_is_no_id(save):
    data = read(save(COUNTS + "Myosin Id,20,31,7,150\n"), LABELS, samples="columns")
    assert data.X.columns.tolist() == [*GENES, "Myosin Id"]


@either_way
def test_keep_restores_what_looks_like_an_id(save, turn):
    path = save(turn(with_column(ROWS, ["Copy number", 2, 7, 1, 4])))
    data = read(path, "diagnosis")
    assert_is_the_study(data)
    assert "Copy number" in data.set_aside[0]
    assert read(path, "diagnosis", keep=["copy number"]).X["Copy number"].tolist() == [2, 7, 1, 4]
    with pytest.raises(ValueError, match="no column or row copies: correct keep="):
        read(path, "diagnosis", keep="copies")


def test_whole_measurements_first_and_the_ids_later(save):
    text = "".join(
        f"{n},{line}\n" for n, line in zip(["CD4", 41, 90, 17, 66], ROWS.split(), strict=True)
    )
    data = read(save(text), "diagnosis")
    assert data.X.CD4.to_dict() == {"a": 41, "b": 90, "c": 17, "d": 66}
    assert "'CD4' was kept" in data.notes[1]
    unnamed = save(text.replace("sample", "tube"))
    assert read(unnamed, save(SHEET, "y.csv")).X.equals(data.X)
    with pytest.warns(UserWarning, match="'CD4' was kept.*ignore="):
        assert read(unnamed, "diagnosis").X.equals(data.X)
    by_number = dict(zip([41, 90, 17, 66], LABELS, strict=True))
    assert_is_the_study(read(unnamed, by_number), ["41", "90", "17", "66"])


def test_whole_numbers_first_and_no_other_ids(save):
    path = save("CD4,TP53\n41,0.5\n90,1.5\n17,2.5\n66,0.25\n")
    assert "'CD4' was taken for ids" in read(path, LABELS).notes[1]
    assert read(path, LABELS, keep="CD4").X.CD4.tolist() == [41, 90, 17, 66]


def test_a_heading_that_both_tables_share_is_no_sample(save):
    text = "name,a,b,c,d\n11,1,5,3,9\n12,4,4,8,2\n17,7,1,6,5\n"
    X = read(save(text), save(SHEET.replace("sample", "name"), "y.csv")).X
    assert X.index.tolist() == IDS and X.columns.tolist() == ["11", "12", "17"]


@pytest.mark.parametrize("exons", [1, 30])
def test_feature_counts_as_it_comes(save, exons):
    cells = [";".join([cell] * exons) for cell in ("chr1", "11869", "12227", "+")]
    header, *lines = (line.split(",") for line in COUNTS.splitlines())
    rows = [["Geneid", "Chr", "Start", "End", "Strand", "Length", *header[1:]]]
    rows += [[gene, *cells, "1735", *counts] for gene, *counts in lines]
    text = '# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "genes.gtf"\n'
    path = save(text + "".join("\t".join(row) + "\n" for row in rows), "counts.txt")
    for labels in (save(SHEET, "y.csv"), LABELS):
        data = read(path, labels)
        assert_is_the_counts(data)
        assert data.set_aside == (*(f"column {name!r}" for name in rows[0][1:6]), "line 1")


def test_other_annotations_before_the_listed_samples(save):
    text = turned(turned(COUNTS).replace("\na,", "\nGC,0.4,0.5,0.6\na,"))
    with pytest.warns(UserWarning, match="annotations.*GC"):
        assert_is_the_counts(read(save(text), save(SHEET, "y.csv")))


def test_a_first_sample_without_a_line_is_no_annotation(save):
    with pytest.raises(ValueError, match="has no line for a"):
        read(save(COUNTS), save(SHEET.replace("a,ill\n", ""), "y.csv"))


@either_way
@pytest.mark.parametrize(
    "lines",
    [
        ["__no_feature,90,80,70,60", "__alignment_not_unique,1,0,2,0"],
        ["N_unmapped,90,80,70,60", "N_noFeature,1,0,2,0"],
        ["Total,18,22,36,111"],
        ["Gesamt,18,22,36,111"],
        ["__ambiguous,1,1,2,1", "Total,18,22,36,111"],
        ["__ambiguous,1,1,2,1", "Total,19,23,38,112"],
    ],
)
def test_totals_and_uncounted_reads_are_set_aside(save, turn, lines):
    data = read(save(turn(COUNTS + "\n".join(lines))), save(SHEET, "y.csv"))
    assert_is_the_counts(data)
    assert all(line.split(",")[0] in name for line, name in zip(lines, data.set_aside, strict=True))


@either_way
def test_totals_on_both_margins(save, turn):
    text = with_column(COUNTS + "Sum,18,22,36,111\n", ["Total", 47, 117, 23, 187])
    assert_is_the_counts(read(save(turn(text)), save(SHEET, "y.csv")))


def test_a_rounded_total(save):
    text = with_column(ROWS, ["Total", 2.251, 8.499, 7.25, 1009.8])
    assert_is_the_study(read(save(text), "diagnosis"))


def test_a_small_feature_of_centred_samples_is_no_total(save):
    values = np.random.default_rng(0).normal(0, 100, (4, 50))
    values = np.c_[values - values.mean(axis=1, keepdims=True), [0.01, 0.02, -0.01, 0.03]]
    text = pd.DataFrame(values, IDS).add_prefix("g").to_csv()
    assert read(save(text), LABELS).X.shape == (4, 51)


def test_a_total_that_is_not_the_sum_stays_with_a_note(save):
    data = read(save(with_column(ROWS, ["Total", 5.1, 6.2, 4.4, 7])), "diagnosis")
    assert data.X.columns.tolist() == [*GENES, "Total"] and "Total" in data.notes[1]


@pytest.mark.parametrize("text", [ROWS, COLUMNS, COUNTS, turned(COUNTS)])
@pytest.mark.parametrize("labels", [None, LABELS, "diagnosis", dict(zip(IDS, LABELS, strict=True))])
def test_a_table_without_a_header_is_refused(save, text, labels):
    with pytest.raises(ValueError, match="line 1 should be the header"):
        read(save(text.split("\n", 1)[1]), labels)


def test_numbered_samples_over_counts(save):
    text = COUNTS.replace("gene,a,b,c,d", "Gene Symbol,101,7,205,30")
    assert read(save(text), LABELS).X.index.tolist() == ["101", "7", "205", "30"]


@pytest.mark.parametrize("corner", ["id", "", "spectrum"])
def test_numbers_can_be_a_header(save, corner):
    waves = [str(400.5 + step) for step in range(6)]
    text = "\n".join([",".join([corner, *waves]), *(f"{i},1,2.5,3,4,5,{ord(i) ** 2}" for i in IDS)])
    assert read(save(text), LABELS).X.columns.tolist() == waves


@pytest.mark.parametrize("corner, row", [("Filename", "Class,ill,well,ill,well\n"), ("m/z", "")])
def test_features_named_by_their_mass(save, corner, row):
    text = f"{corner},a,b,c,d\n{row}105.02,1.5,2,7,4\n156.87,3,9.5,1,8\n98.4,6,2,5.5,1\n"
    for labels in ["Class"] if row else [LABELS, save(SHEET, "y.csv")]:
        data = read(save(text), labels)
        assert data.X.columns.tolist() == ["105.02", "156.87", "98.4"]
        assert data.y.to_dict() == dict(zip(IDS, LABELS, strict=True))


def test_a_retention_time_is_no_sample(save):
    text = "m/z,RT,a,b,c,d\nClass,,ill,well,ill,well\n105.02,3.1,1.5,2,7,4\n156.8,0.4,3,9.5,1,8\n"
    data = read(save(text), "Class")
    assert data.X.index.tolist() == IDS
    assert data.set_aside == ("column 'RT'",)


def test_numbers_that_rise_down_the_first_column_are_no_feature(save):
    rows = [f"{100 + i * i},s{i},{'ill' if i < 4 else 'well'},{i % 3}.5\n" for i in range(8)]
    path = save("barcode,sample,diagnosis,TP53\n" + "".join(rows))
    data = read(path, "diagnosis")
    assert data.X.columns.tolist() == ["TP53"]
    assert data.X.index[0] == "s0"
    assert read(path, "diagnosis", keep="barcode").X.columns.tolist() == ["barcode", "TP53"]


@either_way
def test_an_ignored_sample_is_left_out_aloud(save, turn):
    for text, labels in (ROWS, "diagnosis"), (turned(COLUMNS), save(SHEET, "y.csv")):
        with pytest.warns(UserWarning, match="left out, as asked.*: b"):
            assert read(save(turn(text)), labels, ignore="b").X.index.tolist() == ["a", "c", "d"]


def test_a_labelled_column_without_numbers_is_left_out_aloud(save):
    text = turned(ROWS + "e,ill,failed,failed,failed\n")
    with pytest.warns(UserWarning, match="left out.*no measurements.*: e"):
        assert_is_the_study(read(save(text), "diagnosis"))
