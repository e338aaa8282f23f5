"""Speed and memory of dcx.selection.compare, beside scikit-learn on the same pipeline.

Each measurement has one core and a fresh process, so that the peak memory is its own, and follows
a small call that loads the compiled code.
"""

import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import LeaveOneOut, permutation_test_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from dcx.rules import KNN
from dcx.selection import compare
from tests.benchmarks.timing import best_of, in_new_process, print_table

IMPORTS = (
    "from tests.benchmarks.compare import *; from tests.benchmarks.whole_analysis import golub"
)


def with_3nn(X, y, permutations):
    """The baseline, LDA and 1NN cannot be left out, so they are in the time too."""
    compare(X, y, permutations=permutations, rules={"3NN": KNN(3)}, n_jobs=1)


def with_defaults(X, y, permutations):
    compare(X, y, permutations=permutations, n_jobs=1)


def scikit_learn_3nn(X, y, permutations):
    pipeline = make_pipeline(SelectKBest(k=10), StandardScaler(), KNeighborsClassifier(3))
    permutation_test_score(pipeline, X, y, cv=LeaveOneOut(), n_permutations=permutations)


def noise(n, genes):
    return np.random.default_rng(0).normal(size=(n, genes)), np.arange(n) % 3 == 0


def print_seconds(method, data, permutations):
    with threadpool_limits(1):
        method(*noise(12, 20), 1)
        print(best_of(1, lambda: method(*data, permutations))[0])


def row(name, method, data, permutations, baseline_permutations):
    def measure(method, shuffles):
        call = f"print_seconds({method.__name__}, {data}, {shuffles})"
        seconds, peak = in_new_process(f"{IMPORTS}; {call}")
        return seconds, 1e3 * seconds / (shuffles + 1), peak  # the true labels are scored too

    seconds, our_ms, our_peak = measure(method, permutations)
    _, their_ms, their_peak = measure(scikit_learn_3nn, baseline_permutations)
    return (
        name,
        str(permutations),
        f"{seconds:.1f}",
        f"{our_ms:.1f} / {their_ms:,.0f}",
        f"{their_ms / our_ms:.0f}",
        f"{our_peak:.0f} / {their_peak:.0f}",
    )


def main():
    header = "Data and rules", "Shuffles", "Seconds", "ms per shuffle", "Times faster", "Peak MB"
    rows = [
        row("22 × 3,226, 3NN", with_3nn, "noise(22, 3226)", 999, 19),
        row("Golub, default rules", with_defaults, "golub()", 999, 9),
        row("40 × 12,500, 3NN", with_3nn, "noise(40, 12_500)", 999, 1),
        row("40 × 50,000, 3NN", with_3nn, "noise(40, 50_000)", 999, 1),
        # Shuffles are taken at most 100 at a time, so more would need no more memory.
        row("200 × 50,000, default rules", with_defaults, "noise(200, 50_000)", 100, 1),
    ]
    print_table(header, rows)
