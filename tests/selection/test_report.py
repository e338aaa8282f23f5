from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dcx.grid import GridModel, all_grids
from dcx.rules import KNN, LDA, LinearSVM
from dcx.selection import compare
from dcx.selection._metrics import leave_one_out_interval

Y = np.arange(24) < 10
RULES = {"linear SVM": LinearSVM(C=1), "LDA": LDA(), "3NN": KNN(3), "1NN": KNN(1)}


def shifted(shift):
    return np.random.default_rng(0).normal(size=(24, 30)) + shift * Y[:, None]


@pytest.fixture(scope="module")
def easy():
    return compare(shifted(4), np.where(Y, "<b>ill", "$\\well$"), 3, 39)


def test_rules_that_tie_give_way_to_the_simplest(easy):
    assert (easy.recommended, easy.p_value) == ("linear SVM", 1 / 40)
    assert "beats chance" in easy.verdict
    assert "cannot tell linear SVM, LDA, 3NN and 1NN apart" in easy.verdict


def test_a_simpler_rule_is_passed_over_if_it_fails_the_test(easy):
    result = replace(easy, table=easy.table.assign(p_value=[1, 0.2, 0.03, 0.03, 0.03]))
    assert "the simplest that beats chance: LDA" in result.verdict


def test_a_clear_winner_is_recommended_though_it_is_not_the_simplest():
    X, y = GridModel([[0, 1], [1, 0]], sigma=0.05).sample(40, random_state=0)
    result = compare(X, y, permutations=19, rules={})
    assert result.tied == ["1NN"] and "Use 1NN, which is clearly ahead" in result.verdict


def test_noise_leaves_the_baseline():
    result = compare(shifted(0), Y, 3, 39)
    assert result.recommended == "majority" and "no evidence of a signal" in result.verdict


def test_a_test_that_was_skipped_or_cannot_succeed_says_so():
    assert "not tested" in compare(shifted(4), Y, 3, 0).verdict
    assert "cannot decide" in compare(shifted(4), Y, 3, 9).verdict
    X, y, groups = shifted(4)[:12], Y[:12], np.r_[np.arange(10), 0, 1]
    assert "groups that hold both labels" in compare(X, y, 3, 39, groups=groups).verdict


def test_the_verdict_names_its_features(easy):
    first, second, third = easy.selected
    assert f"selects {first}, {second} and {third}, best first" in easy.verdict
    assert "they are 0." in compare(shifted(4)[:, :1], Y, permutations=0).verdict
    assert " and 20 more." in compare(shifted(4), Y, 30, permutations=0).verdict


def test_names_stay_text_in_the_page(easy):
    page = easy._repr_html_()
    assert "&lt;b&gt;ill" in page and "<b>" not in page and "mathjax_ignore" in page


@pytest.mark.parametrize("permutations", [0, 19])
def test_plot_shows_every_error_and_every_shuffle(permutations):
    result = compare(shifted(1), Y, 3, permutations, rules={"$\\odd$": KNN(5)})
    figure = result.plot()
    figure.canvas.draw()
    plt.close(figure)
    assert [line.get_xdata()[0] for line in figure.axes[0].lines[:4]] == result.table.error.tolist()
    assert sum(bar.get_height() for bar in figure.axes[-1].patches) == permutations


@pytest.mark.parametrize("errors", [0, 2, 9])
def test_the_interval_is_clopper_and_pearsons_to_both_ends(errors):
    exact = binomtest(errors, 9).proportion_ci()
    assert leave_one_out_interval(np.array(errors / 9), 36) == pytest.approx(tuple(exact))


def covered(X, y, true_errors):
    low, high = compare(X, y, permutations=0).table.loc[list(RULES), ["low", "high"]].to_numpy().T
    return (low <= true_errors) & (true_errors <= high)


def on_fresh_points(X, y, fresh, truth):
    prepare = make_pipeline(SelectKBest(k=min(10, X.shape[1])), StandardScaler())
    seen, unseen = prepare.fit_transform(X, y), prepare.transform(fresh)
    return np.array([np.mean(r.fit(seen, y).predict(unseen) != truth) for r in RULES.values()])


@pytest.mark.parametrize("n", [22, 40, 60])
def test_every_rules_interval_covers_one_half_when_genes_are_selected_from_noise(n):
    rng, y = np.random.default_rng(n), np.arange(n) % 2
    hits = [covered(rng.normal(size=(n, 1000)), y, 0.5) for _ in range(100)]
    assert np.mean(hits, axis=0).min() >= 0.93


@pytest.mark.parametrize("one_in", [2, 4], ids=["equal classes", "unequal classes"])
def test_every_rules_interval_covers_its_true_error_when_some_genes_carry_a_signal(one_in):
    rng, y = np.random.default_rng(one_in), np.arange(1040) % one_in == 0
    shift = 0.6 * np.outer(y, np.arange(500) < 20)
    fresh = rng.normal(size=(1000, 500)) + shift[40:]
    samples = (rng.normal(size=(40, 500)) + shift[:40] for _ in range(60))
    hits = [covered(X, y[:40], on_fresh_points(X, y[:40], fresh, y[40:])) for X in samples]
    assert np.mean(hits, axis=0).min() >= 0.93


def test_every_rules_interval_covers_its_true_error_on_the_grid_model():
    hits = []
    for seed, H in enumerate(all_grids((3, 3))[::8]):
        X, y = GridModel(H).sample(1030, seed)
        if 2 <= y[:30].sum() <= 28:
            hits.append(covered(X[:30], y[:30], on_fresh_points(X[:30], y[:30], X[30:], y[30:])))
    assert len(hits) > 55 and np.mean(hits, axis=0).min() >= 0.93
