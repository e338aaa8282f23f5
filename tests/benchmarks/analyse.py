"""Speed and memory of dcx.selection.analyse, beside scikit-learn's permutation test.

Each measurement has a fresh process and every core. scikit-learn is timed on a few shuffles, with
as many folds in each. BASELINE may name a git revision, whose analyse is timed on the main studies.
"""

import os
import subprocess
import tempfile
from math import ceil

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import VotingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import RepeatedStratifiedKFold, permutation_test_score
from sklearn.pipeline import make_pipeline

from dcx.rules import ShrunkenLDA
from dcx.selection._permutation import TEST_SCORES
from tests.benchmarks.timing import in_new_process, print_table
from tests.benchmarks.whole_analysis import timed

STUDIES = {
    "Golub": "golub()",
    "40 × 1,000": "study(40, 1000)",
    "60 × 3,000": "study(60, 3000)",
    "60 × 3,000, a tenth missing": "study(60, 3000, gaps=0.1)",
    "60 × 20,000, counts": "counts(60, 20_000)",
    "600 × 3,000": "study(600, 3000)",
    "200 × 20,000": "study(200, 20_000)",
    "200 × 20,000, a tenth missing": "study(200, 20_000, gaps=0.1)",
    "40 × 450,000": "study(40, 450_000)",
}
# The shuffles that a revision is given. Where they are too few, its time is extrapolated.
MAIN_STUDIES = {"Golub": 999, "200 × 20,000": 999, "40 × 450,000": 49}
WARM_UP = "ours(study(40, 1000, gaps=0.1), 19)"  # compiles, which is paid for only once


def theirs(data, shuffles, sizes):
    """Shrunken LDA on each number of genes, averaged; or, for none, the book's rule refitted."""
    lda = LinearDiscriminantAnalysis("lsqr", "auto", [0.5, 0.5])
    members = [(str(k), make_pipeline(SelectKBest(k=k), lda)) for k in sizes]
    rule = VotingClassifier(members, voting="soft") if sizes else ShrunkenLDA()
    folds = RepeatedStratifiedKFold(n_repeats=ceil(TEST_SCORES / len(data[1])), random_state=0)
    options = {"cv": folds, "scoring": "roc_auc", "n_permutations": shuffles}
    timed(lambda: permutation_test_score(rule, *data, **options))


def measure(call, first=""):
    return in_new_process(f"{first}\nfrom tests.benchmarks.whole_analysis import *\n{call}")


def whole_calls():
    rows, seconds = [], {}
    for name, data in STUDIES.items():
        seconds[name], cpu, peak = measure(f"ours({data})")
        rows.append((name, f"{seconds[name]:.1f}", f"{cpu:.1f}", f"{peak:,.0f}"))
    print_table(("analyse on", "Seconds", "CPU seconds", "Peak MB"), rows)
    return seconds


def beside_scikit_learn(seconds):
    rows = []
    for name, rule, shuffles, sizes in [
        ("40 × 1,000", "10, 50, 300 and all genes", 1, [10, 50, 300, 1000]),
        ("Golub", "10, 50 and 300 genes only", 2, [10, 50, 300]),
        ("Golub", "`ShrunkenLDA`, refitted", 9, []),
    ]:
        call = f"theirs({STUDIES[name]}, {shuffles}, {sizes})"
        total, _, _ = measure(call, first="from tests.benchmarks.analyse import theirs")
        their_each = total / (shuffles + 1)  # the true labels are scored too
        our_each = seconds[name] / 1000
        times = f"{1e3 * our_each:.1f} / {1e3 * their_each:,.0f}"
        rows.append((f"{name}: {rule}", str(shuffles), times, f"{their_each / our_each:,.0f}"))
    print_table(("scikit-learn on", "Its shuffles", "ms per shuffle", "Times faster"), rows)


def own_rule():
    rows = []
    for n_jobs in (1, -1):
        call = f"ours(golub(), 199, rule=LogisticRegression(), n_jobs={n_jobs})"
        seconds, _, peak = measure(call, "from sklearn.linear_model import LogisticRegression")
        rows.append((str(n_jobs), f"{seconds:.1f}", f"{peak:,.0f}"))
    print_table(("Logistic regression on Golub, n_jobs", "Seconds", "Peak MB"), rows)


def beside_revision(revision, seconds):
    archive = subprocess.run(["git", "archive", revision, "dcx"], check=True, capture_output=True)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        first = f"import sys; sys.path.insert(0, {folder!r})"
        measure(WARM_UP, first)
        for name, shuffles in MAIN_STUDIES.items():
            old, _, peak = measure(f"ours({STUDIES[name]}, {shuffles})", first)
            if shuffles < 999:
                without, _, _ = measure(f"ours({STUDIES[name]}, 0)", first)
                old = without + (old - without) * 1000 / (shuffles + 1)
            ratio = f"{old / seconds[name]:.1f}"
            rows.append((name, str(shuffles), f"{old:.1f}", f"{peak:,.0f}", ratio))
    header = f"{revision} on", "Shuffles run", "Seconds for 999", "Peak MB", "We are faster by"
    print_table(header, rows)


def main():
    measure(WARM_UP)
    seconds = whole_calls()
    print()
    beside_scikit_learn(seconds)
    print()
    own_rule()
    if revision := os.environ.get("BASELINE"):
        print()
        beside_revision(revision, seconds)
