"""One rule, fixed beforehand, and all that a study must report about it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline

from dcx._engine.checks import Seed, check_count
from dcx._engine.rule import check_rule
from dcx._engine.workers import check_n_jobs
from dcx.rules import ShrunkenLDA
from dcx.selection._cautions import can_be_tested, find_cautions
from dcx.selection._design import Study, make_study
from dcx.selection._findings import Findings
from dcx.selection._learners import RuleLearner, fitted_copy, seeded
from dcx.selection._limits import check_size_to_analyse
from dcx.selection._permutation import PermutationTest, permutation_test
from dcx.selection._preparation import Preparation, transformed
from dcx.selection._report import figure, methods, page, verdict
from dcx.selection._report.display import DisplaysVerdict
from dcx.selection._report.warnings import warn_of
from dcx.selection._resampling import FOLDS, cross_validate, stratified_folds
from dcx.selection._transforms import TRANSFORMS, Transform, check_transform

if TYPE_CHECKING:
    from matplotlib.figure import Figure

HALVINGS = 25  # for the stability of the leading features


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Analysis(Findings, DisplaysVerdict):
    """The result of :func:`analyse`. It displays as its verdict.

    Whatever is not listed here is internal, and may change.

    Attributes
    ----------
    classifier : Pipeline
        Fitted to all the samples. It takes untransformed rows, by feature name if they have names.
    """

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return methods.paragraph(self)

    def _paragraphs(self) -> list[str]:
        return verdict.warning_paragraphs(self) + verdict.conclusions(self)

    def plot(self) -> "Figure":
        """Draw the held-out scores, the test, the learning curve and the leading features."""
        return figure.plot(self)

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the report as one HTML file that needs no other, and no network."""
        page.save(self, Path(path), overwrite=overwrite)


def analyse(
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    batches: ArrayLike | None = None,
    transform: str | None = None,
    rule: Any = None,
    permutations: int = 999,
    random_state: Seed = 0,
    *,
    repeats: int = 10,
    background: float = 0,
    n_jobs: int | None = -1,
) -> Analysis:
    """Train one classifier, estimate its error, and test whether it beats chance.

    The estimate is stratified five-fold cross-validation, repeated. Each fold fills missing
    values with its own means and trains the rule afresh. The order of the rows changes nothing.

    Parameters
    ----------
    X : DataFrame or array of shape (samples, features)
        Numbers, with NaN where one is missing. At most 1,000 samples and 100 million values.
    y : array-like of shape (samples,)
        The class of each sample, of two or more.
    groups : array-like of shape (samples,), optional
        Such as the patient. A group is held out whole, also inside ``ShrunkenLDA``. The test
        compares samples within each group that has several labels, and shuffles the others whole.
    batches : array-like of shape (samples,), optional
        Such as the day or the machine. The test compares samples within batches.
    transform : "log", "snv" or "counts", optional
        "log" is for raw intensities, and "snv" centres and scales each spectrum. "counts" thins
        each sample's reads to the smallest total, and takes log2(1 + count).
    rule : scikit-learn classifier or pipeline, optional
        In place of ``ShrunkenLDA()``. Any other kind is refitted for every fold and shuffle,
        which is slower, and it must do its own scaling and selection.
    permutations : int
        The most shuffles to run; 0 skips the test. It stops once p cannot come to 0.05 or less.
    random_state : int, Generator or None
        Seeds the folds and the shuffles, and within them a rule that has no seed of its own.
    repeats : int
        Of the five folds, for the estimate.
    background : float
        With "log", lower values are first raised to this. Needed if any are 0 or less.
    n_jobs : int
        Workers, as in joblib; -1 uses every core. They change no result.

    Returns
    -------
    Analysis
        Print it for the verdict, or ``save`` it as a report.

    Examples
    --------
    >>> from dcx.datasets import load
    >>> golub = load("golub")
    >>> result = analyse(golub.X, golub.y, permutations=19)
    >>> round(result.auc, 1), result.p_value
    (1.0, 0.05)
    >>> result.classifier.predict(golub.X.tail(2)).tolist()
    ['AML', 'AML']
    """
    check_count("permutations", permutations, least=0)
    check_count("repeats", repeats)
    check_n_jobs(n_jobs)
    check_transform(transform, background)
    rule = ShrunkenLDA() if rule is None else rule
    check_rule(rule)
    check_size_to_analyse(X)

    study = make_study(X, y, groups, batches)
    row_transform = TRANSFORMS[transform].for_study(study.X, background=background)
    values = transformed(study, row_transform)
    classifier = _fit_classifier(study, row_transform, rule)
    cautions = find_cautions(study, row_transform)
    warn_of(cautions)

    rng = np.random.default_rng(random_state)
    test_rng = np.random.default_rng(rng.integers(2**63))  # so that `repeats` leaves the test alone
    halves = stratified_folds(study, 2, HALVINGS, rng)
    folds = stratified_folds(study, FOLDS, repeats, rng)
    learner = RuleLearner(
        seeded(rule, rng),
        values,
        groups=study.groups,
        features=study.features,
        labels=study.labels,
        n_jobs=n_jobs,
    )
    # Another rule may hold a copy of its training rows, and fifty of those are too many to keep.
    held_out = cross_validate(
        learner, study.y, folds, keep_fitted=learner.is_shrunken, workers=learner.workers
    )
    if permutations and can_be_tested(study):
        test = permutation_test(learner, study, permutations, test_rng)
    else:
        test = PermutationTest.not_run(permutations)

    return Analysis(
        study=study,
        transform=row_transform,
        cautions=cautions,
        classifier=classifier,
        learner=learner,
        held_out=held_out,
        halves=halves,
        test=test,
        random_state=random_state,
    )


def _fit_classifier(study: Study, transform: Transform, rule: Any) -> Pipeline:
    pipeline = Pipeline([("prepare", Preparation(transform)), ("rule", rule)])
    table = pd.DataFrame(study.X, index=study.ids, columns=study.features)
    return fitted_copy(pipeline, table, study.labels[study.y], study.groups)
