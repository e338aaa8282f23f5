"""Tables with a row for each sample and feature."""

import numpy as np
import pandas as pd
import pytest

from dcx.datasets import read
from tests.datasets.study import GENES, IDS, LABELS, SHEET, VALUES, assert_is_the_study

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

LONG = pd.DataFrame(
    [
        (sample, label, gene, value)
        for sample, label, values in zip(IDS, LABELS, VALUES, strict=True)
        for gene, value in zip(GENES, values, strict=True)
    ],
    columns=["SampleID", "diagnosis", "Assay", "NPX"],
)
NOISE = np.random.default_rng(0).random(len(LONG))


@pytest.fixture
def read_long(save):
    def saved_and_read(table, labels="diagnosis", **options):
        return read(save(table.to_csv(index=False)), labels, **options)

    return saved_and_read


FORMS = {
    "plain": LONG,
    "by feature": LONG.iloc[np.argsort(LONG.index % 3, kind="stable")],
    "other columns first": LONG[["NPX", "Assay", "diagnosis", "SampleID"]],
    "other names": LONG.set_axis(["tube", "diagnosis", "what", "how much"], axis=1),
    "row numbers": LONG.reset_index(names=""),
    "a slip in a label": LONG.assign(diagnosis=["ill", "ILL.", *LONG.diagnosis[2:]]),
    "a line left out": LONG.dropna(),
    "annotated": LONG.assign(
        OlinkID=["O1", "O2", "O3"] * 4, Panel="Heart", LOD=[0.1, 0.2, 0.3] * 4, Deviation=NOISE
    ),
}


@pytest.mark.parametrize("table", FORMS.values(), ids=FORMS)
def test_a_long_table_is_made_wide(read_long, table):
    data = read_long(table)
    assert_is_the_study(data)
    assert "rearranged into a row for each sample" in data.notes[1]
    assert data.groups is None


def test_labels_from_elsewhere(read_long, save):
    for labels in (LABELS, save(SHEET, "y.csv")):
        assert_is_the_study(read_long(LONG.drop(columns="diagnosis"), labels))


def test_what_describes_a_sample_stays_with_it(read_long):
    table = LONG.assign(patient=np.repeat([7, 7, 8, 9], 3), age=np.repeat([50, 50, 47, 70], 3))
    data = read_long(table.assign(unit=["g", "mg", "g"] * 4))
    assert data.groups.tolist() == ["7", "7", "8", "9"]
    assert data.X.age.tolist() == [50, 50, 47, 70]
    assert data.set_aside == ("column 'patient'", "column 'unit'")


def test_a_persons_tissues_are_different_samples(read_long):
    table = LONG.assign(SampleID=np.repeat(list("ppqq"), 3))
    assert_is_the_study(read_long(table), list("ppqq"))


def test_replicates_become_samples_of_one_id(read_long):
    data = read_long(pd.concat([LONG, LONG.assign(NPX=LONG.NPX + 1)]))
    assert data.X.index.tolist() == IDS * 2
    np.testing.assert_array_equal(data.X, np.vstack([VALUES, np.add(VALUES, 1)]))


def test_non_detections_and_absent_lines_differ(read_long):
    data = read_long(LONG.assign(NPX=["Undetermined", *LONG.NPX[1:]]).dropna())
    assert data.undetected == {"TP53": "high"}
    assert "1 combination that it lacks" in data.notes[1]


def test_two_columns_of_values_need_a_choice(read_long):
    table = LONG.assign(Quantity=NOISE)
    with pytest.raises(ValueError, match="any of NPX, Quantity.*ignore="):
        read_long(table)
    assert_is_the_study(read_long(table, ignore="Quantity"))


@pytest.mark.parametrize(
    "table, options, message",
    [
        (pd.concat([LONG, LONG[:1]]), {}, "line 14 gives a another value of TP53"),
        (LONG.assign(NPX=[*LONG.NPX[:-1], "9x"]), {}, "line 13, column 'MYC': '9x'"),
        (LONG.assign(Assay=[*LONG.Assay[:-1], ""]), {}, "line 13 does not name both"),
        (LONG.assign(plate=[1, 1, 2] * 4), {"batches": "plate"}, "“plate” differs among the rows"),
    ],
)
def test_a_fault_is_named(read_long, table, options, message):
    with pytest.raises(ValueError, match=message):
        read_long(table, **options)


@pytest.mark.parametrize(
    "table, options, n_features",
    [
        (LONG, {"samples": "rows"}, 1),
        (LONG.rename(columns={"Assay": "visit"}), {}, 1),
        (LONG.rename(columns={"Assay": "site"}).assign(CRP=NOISE), {}, 2),
    ],
)
def test_repeated_measurements_are_not_long_form(read_long, table, options, n_features):
    assert read_long(table, **options).X.shape == (12, n_features)
