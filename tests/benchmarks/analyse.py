"""Speed and memory of dcx.selection.analyse, beside scikit-learn's permutation test.

Each measurement has a fresh process and every core. The made-up studies hold a signal, so that no
test stops early. scikit-learn is timed on one or two shuffles, with as many folds in each.
"""

import time
from math import ceil

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import VotingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import RepeatedStratifiedKFold, permutation_test_score
from sklearn.pipeline import make_pipeline

from dcx.rules import ShrunkenLDA
from dcx.selection import analyse
from dcx.selection._permutation import TEST_SCORES
from tests.benchmarks.compare import golub
from tests.benchmarks.timing import in_new_process, print_table

__all__ = ["golub", "ours", "study", "theirs"]


def study(n, genes):
    y = np.arange(n) % 2
    X = np.random.default_rng(0).normal(size=(n, genes))
    X[:, :20] += 2 * y[:, None]
    return X, y


def timed(work):
    start = time.perf_counter(), time.process_time()
    work()
    print(time.perf_counter() - start[0], time.process_time() - start[1])


def ours(data, shuffles):
    def work():
        result = analyse(*data, permutations=shuffles)
        assert len(result.null) == shuffles and result.verdict

    timed(work)


def theirs(data, shuffles, sizes):
    """Shrunken LDA on each number of genes, averaged; or, for none, the book's rule refitted."""
    lda = LinearDiscriminantAnalysis("lsqr", "auto", [0.5, 0.5])
    members = [(str(k), make_pipeline(SelectKBest(k=k), lda)) for k in sizes]
    rule = VotingClassifier(members, voting="soft") if sizes else ShrunkenLDA()
    folds = RepeatedStratifiedKFold(n_repeats=ceil(TEST_SCORES / len(data[1])), random_state=0)
    options = {"cv": folds, "scoring": "roc_auc", "n_permutations": shuffles}
    timed(lambda: permutation_test_score(rule, *data, **options))


def measure(call):
    return in_new_process(f"from tests.benchmarks.analyse import *; {call}")


def main(largest_shuffles=999):
    rows, per_shuffle = [], {}
    for name, data, shuffles in [
        ("Golub", "golub()", 999),
        ("40 × 1,000", "study(40, 1000)", 199),
        ("40 × 5,000", "study(40, 5000)", 199),
        ("40 × 20,000", "study(40, 20_000)", 199),
        ("200 × 20,000", "study(200, 20_000)", largest_shuffles),
    ]:
        seconds, cpu, peak = measure(f"ours({data}, {shuffles})")
        per_shuffle[data] = seconds / (shuffles + 1)  # the true labels are scored too
        rows.append((name, str(shuffles), f"{seconds:.1f}", f"{cpu:.1f}", f"{peak:.0f}"))
    print_table(("analyse on", "Shuffles", "Seconds", "CPU seconds", "Peak MB"), rows)

    rows = []
    for name, data, shuffles, sizes in [
        ("40 × 1,000: 10, 50, 300 and all genes", "study(40, 1000)", 1, [10, 50, 300, 1000]),
        ("Golub: 10, 50 and 300 genes only", "golub()", 2, [10, 50, 300]),
        ("Golub: `ShrunkenLDA`, refitted", "golub()", 9, []),
    ]:
        each = measure(f"theirs({data}, {shuffles}, {sizes})")[0] / (shuffles + 1)
        times = f"{1e3 * per_shuffle[data]:.0f} / {1e3 * each:,.0f}"
        rows.append((name, str(shuffles), times, f"{each / per_shuffle[data]:.0f}"))
    print()
    print_table(("scikit-learn on", "Its shuffles", "ms per shuffle", "Times faster"), rows)
