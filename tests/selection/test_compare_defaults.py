"""What `compare` settles unasked, as `analyse` does: the transform, the subjects, the classes."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from dcx.datasets import load, read
from dcx.selection import compare

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
Y = np.arange(24) % 2
PATIENT = np.arange(36) // 3
ILL = PATIENT % 2


def reads(rng, depths=(500, 10_000), changed=0):
    """Counts whose depth follows the class. So many of the common genes rise in class 1."""
    shares = np.sort(rng.dirichlet(np.full(100, 0.5)))[::-1] * rng.gamma(10, size=(24, 100))
    shares[Y == 1, 10 : 10 + changed] *= 3
    return rng.multinomial(np.take(depths, Y), shares / shares.sum(axis=1, keepdims=True))


def shares_of_reads(rng):
    counts = reads(rng)
    return counts / counts.sum(axis=1, keepdims=True)


def visits(rng, features=200, blur=1.0):
    """Three rows for each patient, which are alike without being copies. There is no signal."""
    return rng.normal(size=(12, features))[PATIENT] + blur * rng.normal(size=(36, features))


def alarms(make, y, studies, **options):
    rng = np.random.default_rng(0)
    results = [
        compare(make(rng), y, permutations=19, rules={}, random_state=rng, **options)
        for _ in range(studies)
    ]
    return sum(result.p_value <= 0.05 for result in results)


def same_numbers(one, other):
    return np.array_equal(one.table, other.table) and one.null.equals(other.null)


@pytest.mark.parametrize("make", [reads, shares_of_reads])
def test_depth_alone_is_no_signal_unless_the_values_are_taken_as_given(make):
    assert alarms(make, Y, 60) <= stats.binom.ppf(0.99, 60, 0.05)
    assert alarms(make, Y, 20, transform=None) > stats.binom.ppf(0.99, 20, 0.05)


def test_genes_that_do_change_are_found_though_the_depth_follows_the_class():
    result = compare(reads(np.random.default_rng(0), changed=5), Y, 5, 19)
    assert result.p_value == 0.05 and sorted(result.selected) == [10, 11, 12, 13, 14]
    assert "look like counts" in result.verdict and "depth has been removed" in result.verdict


@pytest.mark.parametrize("whole", [1, 100])
def test_one_share_that_grows_does_not_make_the_others_fall(whole):
    amounts = np.random.default_rng(0).lognormal(sigma=0.2, size=(24, 40))
    amounts[Y == 1, 0] *= 40
    shares = whole * amounts / amounts.sum(axis=1, keepdims=True)
    a_few_others = make_pipeline(make_column_transformer(("passthrough", [1, 2, 3])), GaussianNB())
    others = {"rules": {"rest": a_few_others}, "n_features": 40, "permutations": 0}
    result = compare(shares, Y, **others)
    assert "look like proportions" in result.verdict and result.selected[0] == 0
    assert result.table.error["rest"] > 0.3
    assert compare(shares, Y, transform=None, **others).table.error["rest"] == 0


def test_intensities_give_the_result_of_their_logarithms():
    logarithms = np.random.default_rng(0).normal(8, 1.5, size=(24, 60))
    logarithms[Y == 1, :3] += 1
    result = compare(np.exp2(logarithms), Y, 3, 19)
    assert "look like raw intensities" in result.verdict
    assert same_numbers(result, compare(logarithms, Y, 3, 19, transform=None))


@pytest.mark.parametrize(
    ("sign", "words"),
    [
        ("ids", "share an id"),
        ("stems", "share part of an id"),
        ("column", "'patient' names the subjects"),
        ("values", "as alike as if they came from one subject"),
    ],
)
def test_a_subjects_rows_are_left_out_together_whatever_shows_them(sign, words):
    values = visits(np.random.default_rng(0), features=200 if sign == "values" else 15)
    X = pd.DataFrame(values).add_prefix("g")
    if sign == "ids":
        X.index = [f"P{patient}" for patient in PATIENT]
    elif sign == "stems":
        X.index = [f"P{patient}_V{row % 3}" for row, patient in enumerate(PATIENT)]
    elif sign == "column":
        X["patient"] = PATIENT
    with pytest.warns(UserWarning, match=words):
        found = compare(X, ILL, permutations=19)
    assert found.shuffled == "among groups"
    assert same_numbers(found, compare(values, ILL, permutations=19, groups=PATIENT))


def test_rows_that_look_alike_are_no_signal_unless_they_are_declared_strangers():
    assert alarms(visits, ILL, 60) <= stats.binom.ppf(0.99, 60, 0.05)
    assert alarms(visits, ILL, 20, groups=np.arange(36)) >= 15


def test_a_class_of_one_subject_is_refused():
    X = pd.DataFrame(visits(np.random.default_rng(0)), index=[f"P{p}" for p in PATIENT])
    with pytest.raises(ValueError, match="class 'True' with a single subject.*groups="):
        compare(X, PATIENT == 0)


def test_a_dataset_brings_its_labels_groups_and_transform():
    alon = load("alon")
    by_hand = compare(np.log2(alon.X), alon.y, permutations=9, groups=alon.groups, transform=None)
    assert same_numbers(compare(alon, permutations=9), by_hand)


def test_what_the_reader_found_in_a_file_reaches_the_verdict(tmp_path):
    values = visits(np.random.default_rng(0), features=15)
    table = pd.DataFrame(values).add_prefix("g").add_prefix("s", axis=0)
    table = table.assign(patient=[f"P{p}" for p in PATIENT], ill=ILL, day=PATIENT // 6)
    table.to_csv(tmp_path / "study.csv", index_label="id")
    result = compare(read(tmp_path / "study.csv", "ill", ignore=["day"]), permutations=19)
    assert same_numbers(result, compare(values, ILL, permutations=19, groups=PATIENT))
    assert "'patient'" in result.verdict
    with pytest.raises(ValueError, match="has batches.*use analyse"):
        compare(read(tmp_path / "study.csv", "ill", batches="day"))


def test_quality_controls_and_classes_that_were_not_chosen_are_left_out():
    X = np.random.default_rng(0).normal(size=(30, 15))
    labels = np.where(Y, "ill", "well").tolist()
    expected = compare(X[:24], labels, permutations=9)
    assert same_numbers(compare(X, labels + ["QC"] * 6, permutations=9), expected)
    chosen = compare(X, labels + ["unsure"] * 6, permutations=9, classes=["ill", "well"])
    assert same_numbers(chosen, expected) and "6 labelled unsure" in chosen.verdict
