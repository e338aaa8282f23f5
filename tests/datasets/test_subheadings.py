"""Tables with several rows of headings."""

import pytest

from dcx.datasets import read
from tests.datasets.study import COLUMNS, LABELS, ROWS, SHEET, assert_is_the_study, turned

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def headed(table, *headings):
    return "\n".join([*headings, table.split("\n", 1)[1]])


@pytest.mark.parametrize(
    "headings",
    [
        ["Panel,Heart,Heart,Heart", "Assay,TP53,ID1,MYC", "Uniprot ID,Q1,Q2,Q3"],
        ["Uniprot ID,Q1,Q2,Q3", "Assay,TP53,ID1,MYC"],
        ["sample,TP53,ID1,MYC", "unit,pg/mL,pg/mL,ng/mL"],
        ["Panel,Heart,Heart,Heart", "Assay,TP53,ID1,MYC", "sample,,,"],
    ],
)
def test_the_row_that_names_the_features_is_the_header(save, headings):
    path = save(headed(turned(COLUMNS), *headings))
    for labels in (LABELS, save(SHEET, "y.csv")):
        data = read(path, labels)
        assert_is_the_study(data)
        assert len(data.set_aside) == len(headings) - 1


@pytest.mark.parametrize(
    "headings",
    [
        [",,Q1,Q2,Q3", "sample,diagnosis,TP53,ID1,MYC"],
        ["sample,diagnosis,TP53,ID1,MYC", ",,pg/mL,pg/mL,ng/mL"],
        ["Panel,,Heart,Heart,Heart", "Assay,,TP53,ID1,MYC", "SampleID,diagnosis,,,"],
    ],
)
def test_the_labels_may_be_headed_in_any_row(save, headings):
    assert_is_the_study(read(save(headed(ROWS, *headings)), "diagnosis"))


def test_the_row_that_names_the_samples_is_the_header(save):
    path = save(headed(COLUMNS, "diagnosis,ill,well,ill,well", "sample,a,b,c,d"))
    assert_is_the_study(read(path, "diagnosis"))
    path = save(headed(COLUMNS, "file,w.raw,x.raw,y.raw,z.raw", "sample,a,b,c,d"))
    assert_is_the_study(read(path, save(SHEET, "y.csv")))


def test_a_first_sample_that_failed_is_no_heading(save):
    path = save(ROWS.replace("0.5,-1.25,3", "failed,failed,failed"))
    for labels in ("diagnosis", save(SHEET, "y.csv")):
        with pytest.raises(ValueError, match="line 2, column 'TP53': 'failed'"):
            read(path, labels)
