"""The three recommended figures: projections, log-likelihoods and baselines."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity, KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dcx import plots
from dcx.density import KNNDensity, Mixture, Parzen, baselines, monitor
from dcx.rules import LDA

TRAIN, TEST = np.random.default_rng(0).normal(size=(2, 40, 3)) @ [[1, 1, 0], [0, 2, 1], [0, 0, 3]]
LABELS = np.where(TRAIN[:, 1] > 0, "up", "down")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize(
    "model",
    [
        *(
            GaussianMixture(2, covariance_type=kind, random_state=0).fit(TRAIN)
            for kind in ("full", "tied", "diag", "spherical")
        ),
        KernelDensity(bandwidth="scott").fit(TRAIN),
        KernelDensity().fit(TRAIN, sample_weight=np.arange(1.0, 41)),
    ],
    ids=str,
)
def test_scikit_learns_densities_are_projected_exactly(model):
    x, height = plots.projection(model, TRAIN, 1).lines[0].get_data()
    steps = np.arange(-20, 20, 0.5)
    for at in (40, 70):
        plane = np.stack(np.meshgrid(steps, x[at], steps), axis=-1).reshape(-1, 3)
        assert height[at] == pytest.approx(np.exp(model.score_samples(plane)).sum() / 4, rel=1e-3)


def test_the_baseline_is_the_books_lda_once_its_prior_vanishes():
    noisy = np.where(TRAIN[:, 0] + TEST[:, 0] > 0.5, "up", "down")
    errors = baselines({"plain": LDA()}, TRAIN, noisy, prior=1e-9).table["mean"].unstack()
    assert errors["LDA"].tolist() == errors["plain"].tolist() and errors["plain"].min() > 0


def test_outline_is_at_two_standard_deviations_of_the_chosen_columns():
    ax = plots.projection(Mixture(prior=1e-6).fit(TRAIN), TRAIN, (2, 1))
    (ellipse,) = ax.patches
    rim = ellipse.get_patch_transform().transform([[1, 0], [0, 1], [0.6, 0.8]])
    offsets = rim - TRAIN[:, [2, 1]].mean(0)
    covariance = np.cov(TRAIN[:, [2, 1]].T, ddof=0)
    assert (offsets @ np.linalg.inv(covariance) * offsets).sum(1) == pytest.approx(4, rel=1e-4)
    assert ax.get_xlabel() == "$x_{3}$"


def test_one_named_column_gives_its_marginal_and_its_name_stays_text():
    table = pd.DataFrame(TRAIN, columns=["a", r"$\b$", "c"])
    ax = plots.projection(Parzen(0.5).fit(table), table, r"$\b$")
    x, height = ax.lines[0].get_data()
    expected = Parzen(0.5).fit(TRAIN[:, [1]]).score_samples(x[:, None])
    assert np.log(height) == pytest.approx(expected)
    ax.figure.canvas.draw()
    assert ax.get_xlabel() == r"\$\b\$"


@pytest.mark.parametrize(
    "model, X, columns, message",
    [
        (KNNDensity(), TRAIN, (0, 1), "no exact marginals"),
        (KernelDensity(kernel="tophat"), TRAIN, (0, 1), "no exact marginals"),
        (Parzen(), TRAIN[:, :2], (0, 1), "all the columns"),
        (Parzen(), TRAIN, (0, 1, 2), "one or two"),
        (Parzen(), TRAIN, ("height", 1), "height"),
        (Parzen(), TRAIN * np.nan, (0, 1), "NaN"),
    ],
)
def test_bad_projection_is_named(model, X, columns, message):
    with pytest.raises((TypeError, ValueError), match=message):
        plots.projection(model.fit(TRAIN), X, columns)


def test_histograms_stay_readable_orders_of_magnitude_apart():
    report = monitor(Parzen(1e-3).fit(TRAIN), TEST)
    assert np.median(report.test_scores) < -1e5
    outlines = [patch for patch in report.plot().patches if patch.get_label()]
    assert [patch.get_label() for patch in outlines] == ["test", "synthetic"]
    for patch in outlines:
        shares = patch.get_data().values
        assert shares.sum() == pytest.approx(1) and np.count_nonzero(shares) >= 4


@pytest.mark.parametrize("bandwidth", [1e-3, 1.5])
def test_points_of_zero_density_have_their_own_bar(bandwidth):
    report = monitor(KernelDensity(kernel="tophat", bandwidth=bandwidth).fit(TRAIN), TEST)
    ax = report.plot()
    assert ax.containers[0][0].get_height() == np.isneginf(report.test_scores).mean() > 0
    assert "−∞" in [label.get_text() for label in ax.get_xticklabels()]


def test_baselines_share_folds_with_the_users_rule():
    own = make_pipeline(StandardScaler(), KNeighborsClassifier(1))
    result = baselines({"own": own}, TRAIN, LABELS, random_state=np.random.default_rng(0))
    errors = result.table["mean"].unstack()
    assert errors.index.tolist() == [1, 2, 3]
    assert errors["own"].tolist() == errors["1NN"].tolist() and errors["own"].nunique() > 1
    drawn = {line.get_label(): line.get_ydata().tolist() for line in result.plot().lines}
    assert drawn == errors.to_dict("list")


@pytest.mark.parametrize("folds, least", [(10, 0.8), (20, 1), (99, 1)])
def test_a_row_is_never_judged_by_its_twin(folds, least):
    # Labels alternate along a line, so every neighbour but a twin has the wrong one.
    pair = np.repeat(np.arange(20), 2)
    X = pair[:, None] ** 1.1
    y = pair % 2
    apart = baselines({}, X, y, groups=pair.astype(str), folds=folds).table
    assert apart.loc[(1, "1NN"), "mean"] >= least
    leaky = baselines({}, X, y, groups=range(40), folds=40).table
    assert leaky.loc[(1, "1NN"), "mean"] == 0


@pytest.mark.parametrize("shown_by", ["index", "copies"])
def test_baselines_hold_out_evident_groups_unasked(shown_by):
    rng = np.random.default_rng(0)
    subject = np.arange(20).repeat(3)
    X = rng.normal(size=(20, 8))[subject]
    if shown_by == "index":
        X = pd.DataFrame(X + rng.normal(size=X.shape), index=subject)
    unasked = baselines({}, X, subject % 2, [8])
    assert unasked.groups.tolist() == subject.tolist()
    assert unasked.table.equals(baselines({}, X, subject % 2, [8], groups=subject).table)


def test_baselines_ask_before_taking_an_index_of_classes_for_groups():
    with pytest.raises(ValueError, match=r"only 2 group.*groups=range\(40\)"):
        baselines({}, pd.DataFrame(TRAIN, index=LABELS), LABELS)


def test_standard_error_counts_groups_and_not_rows():
    once = baselines({}, TRAIN, LABELS, [1], groups=range(40), folds=40).table
    rows = np.repeat(np.arange(40), 3)
    thrice = baselines({}, TRAIN[rows], LABELS[rows], [1], groups=rows, folds=40).table
    error = once["mean"].to_numpy()
    assert thrice["mean"].to_numpy() == pytest.approx(error) and error.min() > 0
    assert once["se"].to_numpy() == pytest.approx(np.sqrt(error * (1 - error) / 40))
    assert thrice["se"].to_numpy() == pytest.approx(np.sqrt(error * (1 - error) / 39))


@pytest.mark.parametrize(
    "groups, message",
    [([1] * 40, "two or more groups"), ([1, 2], "each of the 40"), ([None] * 40, "missing")],
)
def test_bad_groups_are_named(groups, message):
    with pytest.raises(ValueError, match=message):
        baselines({}, TRAIN, LABELS, groups=groups)


@pytest.mark.parametrize(
    "rules, dimensions, message",
    [
        ({"LDA": DummyClassifier()}, None, "name of a baseline"),
        (DummyClassifier(), [2, 4], "from 1 to 3"),
        (DummyClassifier(), [0], "Each dimension"),
    ],
)
def test_bad_baselines_are_named(rules, dimensions, message):
    with pytest.raises(ValueError, match=message):
        baselines(rules, TRAIN, LABELS, dimensions)
