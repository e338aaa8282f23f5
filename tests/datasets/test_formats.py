"""GCT, CLS and GEO files, each read by its specification."""

import pytest

from dcx.datasets import read
from tests.datasets.study import GCT, GCT3, GENES, GEO, LABELS, assert_is_the_study

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def test_gct_that_describes_its_samples(save):
    assert_is_the_study(read(save(GCT3, "s.gct"), "diagnosis"))


def test_geo_series_matrix(save):
    data = read(save(GEO, "GSE1_series_matrix.txt.gz"), "diagnosis", "patient")
    assert_is_the_study(data)
    assert data.groups.tolist() == ["1", "1", "2", "3"]


@pytest.mark.parametrize(
    "names, line",
    [
        ("# ill well", "0 1 0 1"),
        ("# ill well", "T N T N"),
        ("# ill well", "1 2 1 2"),
        ("# well ill", "I W I W"),
        ("#well ill", "ill well ill well"),
        ("# well ill", "ILL Well ILL Well"),
        ("#\till well", "0\t1 0\n1"),
    ],
)
def test_cls_with_one_reading(save, names, line):
    assert_is_the_study(read(save(GCT, "s.gct"), save(f"4 2 1\n{names}\n{line}\n", "s.cls")))


@pytest.mark.parametrize(
    "names, line, reading",
    [
        ("well ill", "1 0 1 0", "as GenePattern does.*0 is well, 1 is ill"),
        ("ill well", "2 1 2 1", "as GSEA does: 2 is ill, 1 is well"),
        ("ill well", "W X W X", "as GSEA does: W is ill, X is well"),
    ],
)
def test_cls_with_two_readings_says_which_was_taken(save, names, line, reading):
    with pytest.warns(UserWarning, match=reading):
        data = read(save(GCT, "s.gct"), save(f"4 2 1\n# {names}\n{line}\n", "s.cls"))
    assert_is_the_study(data)


@pytest.mark.parametrize(
    "text, message",
    [
        ("5 2 1\n# ill well\n0 1 0 1\n", "declares 5 samples.*4 labels"),
        ("4 3 1\n# ill well\n0 1 0 1\n", "3 classes.*2 class names"),
        ("4 2 1\n# ill well\n0 1 2 1\n", "2 classes.*3 kinds"),
        ("4 2 1\n# very ill well\n0 1 0 1\n", "2 classes.*3 class names"),
        ("#numeric\n#age\n50 61 47 70\n", "not a CLS file of classes"),
    ],
)
def test_cls_that_disagrees_with_itself(save, text, message):
    with pytest.raises(ValueError, match=message):
        read(save(GCT, "s.gct"), save(text, "s.cls"))


@pytest.mark.parametrize(
    "text",
    [
        GCT.replace("7157", '"5 prime end'),
        GCT.replace("7157", '"a, b"'),
        GCT.replace("7157", "1;2;3;4;5;6;7;8;9").replace("3397", "1;2;3;4;5;6;7;8;9"),
        GCT.replace("#1.2\n3\t4\n", "#1.2\t\t\t\t\t\n3 4\t\t\t\t\t\n"),
        GCT.replace("\t", ","),
        "My study\n" + GCT + "Measured twice\n",
    ],
)
def test_gct_as_people_save_it(save, text):
    assert_is_the_study(read(save(text, "s.gct"), LABELS))


def test_gct_keeps_every_gene_that_it_declares(save):
    data = read(save(GCT.replace("3\t4\n", "4\t4\n") + "#7\t\t\t\t\t\n", "s.gct"), LABELS)
    assert data.X.columns.tolist() == [*GENES, "#7"]


@pytest.mark.parametrize("mark", ["-666", "-666.0"])
def test_gct_marks_a_missing_annotation_but_not_a_value(save, mark):
    text = GCT3.replace("ill\twell\n", f"ill\t{mark}\n").replace("\t0.5", f"\t{mark}")
    with pytest.warns(UserWarning, match="want of a label: d"):
        data = read(save(text, "s.gct"), "diagnosis")
    assert data.y.tolist() == LABELS[:3] and data.X.loc["a", "TP53"] == -666


def with_characteristic(channel, values):
    line = "\t".join([f"!Sample_characteristics_{channel}", *(f'"diagnosis: {v}"' for v in values)])
    return GEO.replace("!series_matrix_table_begin", f"{line}\n!series_matrix_table_begin")


@pytest.mark.parametrize("channel, first, second", [("ch1", "1", "2"), ("ch2", "ch1", "ch2")])
def test_geo_offers_both_meanings_of_a_name(save, channel, first, second):
    path = save(with_characteristic(channel, "xxyy"), "series.txt")
    with pytest.raises(ValueError, match=rf"offers diagnosis \({first}\), diagnosis \({second}\)"):
        read(path, "diagnosis")
    assert_is_the_study(read(path, f"diagnosis ({first})"))
    assert read(path, f"diagnosis ({second})").y.tolist() == list("xxyy")


def test_geo_that_says_the_same_twice_needs_no_choice(save):
    assert_is_the_study(read(save(with_characteristic("ch2", LABELS), "series.txt"), "diagnosis"))


def test_geo_characteristics_that_differ_only_in_case_are_one(save):
    text = GEO.replace('"diagnosis: ill"', '"Diagnosis: ill"').replace(
        "patient: 1", "PATIENT: 1", 1
    )
    data = read(save(text, "series.txt"), "diagnosis")
    assert_is_the_study(data)
    assert data.groups.tolist() == ["1", "1", "2", "3"]


def test_an_ignored_geo_sample_takes_its_characteristics_along(save):
    with pytest.warns(UserWarning, match="left out, as asked.*: c"):
        data = read(save(GEO, "series.txt"), "diagnosis", ignore="c")
    assert data.y.to_dict() == {"a": "ill", "b": "well", "d": "well"}
    assert data.groups.tolist() == ["1", "1", "3"]


SHARED = "label\tGroup\tnumOtus\tOtu1\tOtu2\n" + "".join(
    f"0.03\t{sample}\t2\t{reads}\t7\n" for sample, reads in zip("abcd", [5, 0, 9, 5], strict=True)
)


@pytest.mark.parametrize("count", ["numOtus", "numASVs"])
def test_mothurs_settings_are_not_reads(save, count):
    data = read(save(SHARED.replace("numOtus", count), "s.shared"), LABELS)
    assert data.X.Otu1.to_dict() == {"a": 5, "b": 0, "c": 9, "d": 5}
    assert data.X.columns.tolist() == ["Otu1", "Otu2"]
    assert data.set_aside == ("column 'label'", f"column {count!r}")


def test_mothurs_several_cutoffs_need_a_choice(save):
    with pytest.raises(ValueError, match=r"several cutoffs \(0.03, 0.05\)"):
        read(save(SHARED + "0.05\ta\t1\t12\n", "s.shared"), LABELS)
