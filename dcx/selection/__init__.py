"""Honest analysis of one small sample with many features: a report, or a comparison of rules."""

# The modules, in the order in which a study's data pass through them. Each imports only earlier
# ones, and tests/test_package.py holds them to it.
#
# _limits       the largest studies that are taken on
# _table        a user's X as numbers, with the names of its rows and columns
# _design       samples, classes, groups and batches; which labels may be exchanged
# _transforms   what can be done to each sample's values
# _gaps         missing values, and the one way in which they are filled
# _preparation  transforms and gaps: fitted on training rows, applied to any rows
# _copies       finding samples that repeat each other
# _cautions     what is wrong or doubtful in a study, as data
# _resampling   folds, and the one runner that trains and tests on them
# _learners     how the runner trains the rule of an analysis
# _metrics      pure functions of labels and held-out answers, with their intervals
# _permutation  the permutation test
# _features     ranking, tests and stability
# _findings     the numbers of an analysis
# _report       its words, figure and page
# _analyse      calls the above, in order
# _compare      the comparison of rules, on the same runner

from dcx.rules import LDA
from dcx.selection._analyse import Analysis, analyse
from dcx.selection._compare import Comparison, compare

__all__ = ["LDA", "Analysis", "Comparison", "analyse", "compare"]
