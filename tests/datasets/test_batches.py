"""A column that is named for batches gives them without being asked."""

import numpy as np
import pandas as pd
import pytest

from dcx.datasets import read
from dcx.selection import analyse
from tests.datasets.study import GEO, turned
from tests.datasets.test_people import GENES, IDS, LABELS, PAIRS, coded, sets, study

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

either_way = pytest.mark.parametrize("turn", [str, turned])
BALANCED = ["1", "2"] * 8
QUARTERS = ["1", "2", "3", "4"] * 4
LEANING = ["1"] * 7 + ["2", "1"] + ["2"] * 7
AS_THE_LABEL = ["1"] * 8 + ["2"] * 8
NAMES = (
    "batch|Batch ID|RNA extraction batch|Plate no.|run|SeqRun|chip|slide_id|flow cell|Lane"
    "|scan date|RunDate|site|Study centre|center_id|cohort"
).split("|")


@either_way
@pytest.mark.parametrize("cells", [QUARTERS, coded(range(4), "B{}") * 4])
@pytest.mark.parametrize("name", NAMES)
def test_a_column_named_for_batches(save, turn, name, cells):
    data = read(save(turn(study(**{name: cells}))), "diagnosis")
    assert data.batches.to_dict() == dict(zip(IDS, cells, strict=True))
    assert data.groups is None
    assert data.X.columns.tolist() == GENES
    assert f"4 batches by “{name}”" in data.notes[-1]
    assert "batches='none'" in data.notes[-1]


@pytest.mark.parametrize(
    "name, cells",
    [
        ("batch", [3] * 16),
        ("Run", coded(range(16), "SRR{}")),
        ("tumour site", ["colon", "rectum"] * 8),
        ("growth plate", ["open", "closed"] * 8),
    ],
)
def test_what_gives_no_batches(save, name, cells):
    data = read(save(study(**{name: cells})), "diagnosis")
    assert data.batches is None
    assert data.X.columns.tolist() == GENES
    assert len(data.notes) == 1


def test_dates_that_few_samples_share_are_neither_batches_nor_a_feature(save):
    dates = [20200101, *range(20200101, 20200131, 2)]
    data = read(save(study(scan_date=dates)), "diagnosis")
    assert data.batches is None
    assert data.X.columns.tolist() == GENES
    assert "“scan_date” gives no batches" in data.notes[-1]


@either_way
@pytest.mark.parametrize("cells", [np.linspace(0.1, 2.3, 16), np.arange(16) ** 2 % 97])
def test_a_gene_with_such_a_name_stays(save, turn, cells):
    data = read(save(turn(study(age=[50] * 16, CHIP=cells))), "diagnosis")
    assert data.batches is None
    assert "CHIP" in data.X


@either_way
@pytest.mark.parametrize("place, is_gene", [(0, False), (10, True)])
def test_among_counts_only_its_place_tells_a_run_from_a_gene(save, turn, place, is_gene):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(50, (16, 20)), IDS).add_prefix("g")
    counts.insert(place, "run", BALANCED)
    data = read(save(turn(counts.assign(diagnosis=LABELS).to_csv())), "diagnosis")
    assert ("run" in data.X) == is_gene
    assert (data.batches is None) == is_gene


def test_blanks_are_one_batch_and_spellings_are_merged(save):
    data = read(save(study(batch=["A", "B", "A", ""] * 3 + ["a", "B", "A", "NA"])), "diagnosis")
    assert data.batches.tolist() == ["A", "B", "A", "unknown"] * 4
    assert "holds the 4 for which it is blank" in data.notes[-1]


def test_batch_comes_before_plate_and_plate_before_site(save):
    others = {"site": ["x", "x", "y", "y"] * 4, "plate": QUARTERS}
    assert read(save(study(**others)), "diagnosis").batches.tolist() == QUARTERS
    data = read(save(study(**others, batch=BALANCED)), "diagnosis")
    assert data.batches.tolist() == BALANCED
    assert data.notes[-1] == "Batches could also be given by “site” and “plate”."


def test_another_column_that_goes_with_the_class_is_a_warning(save):
    with pytest.warns(UserWarning, match="spread unevenly over “site”"):
        read(save(study(batch=BALANCED, site=LEANING)), "diagnosis")
    assert read(save(study(batch=LEANING, site=LEANING)), "diagnosis").batches.tolist() == LEANING


@pytest.mark.parametrize("name, cells", [("plate", AS_THE_LABEL), ("site", sorted(QUARTERS))])
def test_batches_that_keep_the_classes_apart_withhold_the_verdict(save, name, cells):
    with pytest.warns(UserWarning, match="Each holds only one class"):
        data = read(save(study(batch=BALANCED, **{name: cells})), "diagnosis")
    assert data.batches.tolist() == cells
    with pytest.warns(UserWarning, match="Batch and class cannot be told apart"):
        result = analyse(data, permutations=19)
    assert np.isnan(result.p_value)
    assert "batches='none'" in result.verdict


@pytest.mark.parametrize("cells", [AS_THE_LABEL, ["patients"] * 8 + ["controls"] * 8])
def test_a_cohort_that_restates_the_label_is_only_a_warning(save, cells):
    with pytest.warns(UserWarning, match="Each class has one value of “cohort”"):
        data = read(save(study(cohort=cells)), "diagnosis")
    assert data.batches is None
    assert data.X.columns.tolist() == GENES


def test_batches_that_are_given_declined_or_kept_stand(save):
    path = save(study(plate=QUARTERS))
    assert read(path, "diagnosis", batches=BALANCED).batches.tolist() == BALANCED
    assert read(path, "plate").batches is None
    declined = read(path, "diagnosis", batches="none")
    assert (declined.batches, declined.groups) == (None, None)
    assert declined.X.columns.tolist() == GENES
    kept = read(path, "diagnosis", keep="plate")
    assert kept.batches is None
    assert kept.X.columns.tolist() == ["plate", *GENES]


def test_batches_and_people_in_the_sheet_of_labels(save):
    columns = {"sample": IDS, "status": LABELS, "lane": BALANCED, "donor": coded(PAIRS)}
    sheet = save(pd.DataFrame(columns)[::-1].to_csv(index=False), "y.csv")
    data = read(save(study()), (sheet, "status"))
    assert data.batches.tolist() == BALANCED
    assert sets(data) == PAIRS
    assert read(save(study()), (sheet, "lane"), (sheet, "donor")).batches is None


def test_batches_among_geo_characteristics(save):
    series = GEO.replace("patient: 3", "patient: 2").replace("patient", "batch")
    assert read(save(series, "series.txt"), "diagnosis").batches.tolist() == ["1", "1", "2", "2"]


def test_batches_need_no_labels(save):
    data = read(save(study(site=BALANCED, lane=QUARTERS)), samples="rows")
    assert data.batches.tolist() == QUARTERS
