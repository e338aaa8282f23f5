"""Leave-one-out and its permutation test, with everything that learns kept inside the folds."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import binomtest

from dcx._engine.checks import Array, Seed, check_count
from dcx._engine.rule import check_rule, is_batched
from dcx._engine.words import Message, Option, listed
from dcx._engine.workers import Workers, check_n_jobs
from dcx.datasets import Dataset
from dcx.rules import KNN, LDA, LinearSVM
from dcx.selection._cautions import withholds
from dcx.selection._compare.learner import ScreenedLearner
from dcx.selection._compare.result import Comparison
from dcx.selection._compare.screening import Screening
from dcx.selection._design import LEVEL, Study
from dcx.selection._intake import Given, Intake, take_in
from dcx.selection._learners import seeded
from dcx.selection._limits import check_size_to_compare
from dcx.selection._metrics import leave_one_out_interval
from dcx.selection._report import provenance
from dcx.selection._report.shuffles import where_shuffled
from dcx.selection._report.warnings import in_words, warn_of
from dcx.selection._resampling import cross_validate
from dcx.selection._table import told_apart

# Both of the first two draw a hyperplane, but LDA must estimate a covariance matrix to do it.
SIMPLEST_FIRST = ["linear SVM", "LDA", "3NN", "1NN"]
MOST_LABELLINGS = 100  # in one round of work
ROUND_CELLS = 2**18  # labellings × samples × selected features


def compare(
    X: Dataset | ArrayLike,
    y: ArrayLike | None = None,
    n_features: int = 10,
    permutations: int = 999,
    positive: Any = None,
    groups: ArrayLike | None = None,
    rules: Mapping[str, Any] | None = None,
    random_state: Seed = 0,
    *,
    transform: str | None = "auto",
    classes: ArrayLike | None = None,
    background: float = 0,
    keep: Any = (),
    n_jobs: int | None = -1,
) -> Comparison:
    """Compare rules by leave-one-out, and test whether the best of them beats chance.

    Each fold fills missing values with its own means, keeps the features with the largest F
    statistic and standardises them, all without its held-out sample. The order of the rows and
    the names of the classes change nothing: a tied vote goes to the larger class.

    It is for teaching what a contest of rules can show. For a study of your own use
    :func:`analyse`, which also allows for batches and for gaps that follow the class.

    Parameters
    ----------
    X : Dataset, DataFrame or array of shape (samples, features)
        Numbers, with NaN where one is missing. At most 400 samples and 100 million values.
    y : array-like of shape (samples,)
        The class of each sample, by any names.
    n_features : int
        How many features each fold keeps; all, if there are no more. Fix it beforehand: the
        p-value does not allow for trying several.
    permutations : int
        How often to repeat everything on shuffled labels; 0 skips the test.
    positive : label, optional
        The class to set against the rest, if there are more than two.
    groups : array-like of shape (samples,), optional
        Such as the patient. A group is left out whole. Labels are shuffled among the groups
        that have one label, and within each group that has both. By default they are found as
        :func:`analyse` finds them.
    rules : dict, optional
        Names and unfitted classifiers, the book's or scikit-learn's, simplest first. They take
        the place of "3NN" and "linear SVM"; "majority", "LDA" and "1NN" are always present.
        They see the labels as 0 for the larger class and 1 for the smaller. A pipeline gets the
        selected columns in X's order, with X's names; to pick its own, it needs `n_features` to
        be all of them.
    random_state : int, Generator or None
        Seeds the shuffles, and a rule that has no seed of its own.
    transform : "auto", "log", "counts", "proportions", "snv" or None
        As for :func:`analyse`, but learned once, from all the samples. None uses them as given.
    classes : list, optional
        Use only the samples of these. By default all are used, but for those labelled as quality
        controls, blanks or standards.
    background : float
        Take logarithms, and first raise lower values to this.
    keep : list, optional
        Features to use though they would be refused, such as one that matches the label.
    n_jobs : int
        Workers for slow work, as in joblib; -1 uses every core. They change no result.

    Returns
    -------
    Comparison
        Print it for the table and the verdict.

    Examples
    --------
    >>> from dcx.datasets import load
    >>> golub = load("golub")
    >>> result = compare(golub.X, golub.y, permutations=19)
    >>> result.table.errors.to_dict()
    {'majority': 11, 'linear SVM': 3, 'LDA': 4, '3NN': 4, '1NN': 2}
    >>> result.recommended, result.p_value
    ('linear SVM', 0.05)
    """
    check_count("n_features", n_features)
    check_count("permutations", permutations, least=0)
    check_n_jobs(n_jobs)
    contenders = _contenders(rules)
    given = Given.of(X, y, groups)
    check_size_to_compare(given.X)
    intake = take_in(
        given,
        classes=classes,
        transform=transform,
        background=background,
        keep=keep,
        merge=partial(_two_classes, positive=positive),
    )
    _refuse_what_would_mislead(intake)
    study = replace(intake.study, X=intake.values.scaled)
    warn_of(intake.cautions)

    rng = np.random.default_rng(random_state)
    shuffles = _shuffled_labels(study, permutations, rng)
    contenders = {name: seeded(rule, rng) for name, rule in contenders.items()}
    k = int(min(n_features, len(study.features)))
    contest = Contest(contenders, study, Screening(study.X, study.groups), k)
    chosen = contest.screening.select(study.y[None], k)
    workers = Workers(n_jobs, threads=False)
    wrong = contest.held_out_mistakes(study.y[None], chosen, workers)[0]
    wrong_when_seen = contest.resubstitution_mistakes(chosen)
    null, null_stability = contest.on_shuffles(shuffles, workers)

    unshuffled = (shuffles == study.y).all(axis=1).sum()
    return Comparison(
        table=_table(list(contenders), study, wrong, wrong_when_seen, null),
        tied=_tied_with_best(list(contenders), wrong, study.groups),
        null=pd.DataFrame(null, columns=list(contenders)),
        selected=told_apart(study.features)[chosen[0, -1]].tolist(),
        features=_shares_of_folds(chosen[0, :-1], told_apart(study.features)),
        stability=_stability(chosen[0]),
        null_stability=null_stability,
        shuffled=where_shuffled(study),
        cautions=intake.cautions,
        provenance=provenance.paragraphs(intake),
        class_sizes=dict(zip(study.classes, np.bincount(study.y).tolist(), strict=True)),
        n_candidates=len(study.features),
        least_p_value=float(1 + unshuffled) / (1 + permutations),
    )


@dataclass(frozen=True)
class Contest:
    """Every rule on the same folds, each of which selects k features.

    `chosen` is always (labellings, folds, k), and its last fold is the whole sample.
    """

    rules: dict[str, Any]
    study: Study
    screening: Screening
    k: int

    def held_out_mistakes(
        self, labellings: Array, chosen: Array, workers: Workers | None = None
    ) -> Array:
        """Mark the mistakes, in shape (labellings, rules, samples)."""
        mistakes = []
        for name in self.rules:
            with self._learner(name, chosen) as learner:
                held_out = cross_validate(learner, labellings, self.study.groups, workers=workers)
            mistakes.append(held_out.predicted != labellings)
        return np.stack(mistakes, axis=1)

    def resubstitution_mistakes(self, chosen: Array) -> Array:
        """Mark the mistakes on the true labels, in shape (rules, samples)."""
        mistakes = []
        for name in self.rules:
            with self._learner(name, chosen) as learner:
                mistakes.append(learner.resubstituted(self.study.y) != self.study.y)
        return np.array(mistakes)

    def on_shuffles(self, shuffles: Array, workers: Workers) -> tuple[Array, float]:
        """Each rule's errors, in shape (shuffles, rules), and the mean stability of selection."""
        if not len(shuffles):
            return np.empty((0, len(self.rules)), dtype=np.int64), np.nan
        step = self._labellings_per_round()
        rounds = [shuffles[start : start + step] for start in range(0, len(shuffles), step)]
        results = workers.map(self._one_round, rounds, "shuffles", sizes=list(map(len, rounds)))
        errors, stabilities = zip(*results, strict=True)
        return np.concatenate(errors), float(np.concatenate(stabilities).mean())

    def _one_round(self, labellings: Array) -> tuple[Array, list[float]]:
        chosen = self.screening.select(labellings, self.k)
        mistakes = self.held_out_mistakes(labellings, chosen)
        return mistakes.sum(axis=2), list(map(_stability, chosen))

    def _labellings_per_round(self) -> int:
        if not all(map(is_batched, self.rules.values())):
            return 1  # refitting gains nothing from more, and the bar should move
        fitting_in_memory = ROUND_CELLS // (len(self.study.y) * self.k)
        return int(np.clip(fitting_in_memory, 1, MOST_LABELLINGS))

    @contextmanager
    def _learner(self, name: str, chosen: Array) -> Iterator[ScreenedLearner]:
        """The named rule's learner. If the rule fails, say that it may miss some columns."""
        features = self.study.features
        try:
            yield ScreenedLearner(self.rules[name], self.study.X, features, self.screening, chosen)
        except (ValueError, LookupError) as error:
            if self.k < len(features):
                error.add_note(
                    f"The rule {name!r} was given only the {self.k} columns that a fold "
                    f"selected. If it picks its own, pass n_features={len(features)}."
                )
            raise


def _contenders(rules: Any) -> dict[str, Any]:
    always = {"LDA": LDA(), "1NN": KNN(1)}
    if rules is None:
        rules = {"linear SVM": LinearSVM(C=1.0), "3NN": KNN(3)}
    if not isinstance(rules, Mapping):
        raise TypeError('rules must be a dict of names and classifiers, such as {"5NN": KNN(5)}.')
    for name, rule in rules.items():
        check_rule(rule)
        replaces_another = name in always and not _same_rule(rule, always[name])
        if name == "majority" or replaces_another:
            raise ValueError(f"A rule called {name!r} is always present: give yours another name.")
    named = {**rules, **always}
    return {name: named[name] for name in [*SIMPLEST_FIRST, *rules] if name in named}


def _same_rule(rule: Any, other: Any) -> bool:
    return type(rule) is type(other) and rule.get_params() == other.get_params()


def _refuse_what_would_mislead(intake: Intake) -> None:
    for caution in filter(withholds, intake.cautions):
        raise ValueError(in_words(caution))
    if intake.dataset is not None and intake.study.has_batches:
        raise ValueError(
            "This Dataset has batches, which compare cannot allow for: use analyse. To ignore "
            "them, pass its X, y and groups."
        )


def _two_classes(study: Study, positive: Any) -> Study:
    """The study with two classes: as it is, or `positive` against the rest."""
    labels = study.label_texts
    names = np.unique(labels).tolist()
    choices = listed(map(repr, names), most=8, conjunction=False)
    if positive is None and len(names) > 2:
        raise ValueError(
            Message(
                f"y has {len(names)} classes ({choices}). Set one against the rest with ",
                Option("positive", names[0]),
                ", or name two in ",
                Option("classes"),
                ".",
            )
        )
    if positive is not None and str(positive) not in names:
        raise ValueError(
            Message(Option("positive", positive), f" is not a class: choose from {choices}.")
        )
    if len(names) <= 2:
        return study
    return study.merged(np.where(labels == str(positive), str(positive), f"not {positive}"))


def _shuffled_labels(study: Study, count: int, rng: np.random.Generator) -> Array:
    """Labellings (count, samples) in which class 0 is the larger, or else the first sample's.

    The test is exact only if a shuffle settles its ties as the true labels did.
    """
    labellings = study.y[study.permutations(count, rng)]
    surplus_of_ones = 2 * labellings.sum(axis=1) - len(study.y)
    swapped = (surplus_of_ones > 0) | ((surplus_of_ones == 0) & (labellings[:, 0] == 1))
    return np.where(swapped[:, None], 1 - labellings, labellings)


def _stability(chosen: Array) -> float:
    """The share of the whole sample's features that a fold selects too, on average."""
    by_whole_sample = np.zeros(chosen.max() + 1, dtype=bool)  # much quicker than np.isin
    by_whole_sample[chosen[-1]] = True
    return float(by_whole_sample[chosen[:-1]].mean())


def _shares_of_folds(chosen: Array, features: pd.Index) -> pd.Series:
    """For every feature that some fold selected, the share of folds that did."""
    counts = np.bincount(chosen.ravel(), minlength=len(features))
    shares = pd.Series(counts / len(chosen), index=features, name="share of folds")
    return shares[shares > 0].sort_values(ascending=False, kind="stable")


def _tied_with_best(names: list[str], wrong: Array, groups: Array) -> list[str]:
    """The rules that a two-sided sign test, on the groups, cannot tell from the best."""
    best = wrong[wrong.sum(axis=1).argmin()]
    tied = []
    for name, mistakes in zip(names, wrong, strict=True):
        excess = np.bincount(groups, weights=mistakes.astype(int) - best)  # in each group
        differing = np.count_nonzero(excess)
        if not differing or binomtest((excess > 0).sum(), differing).pvalue > LEVEL:
            tied.append(name)
    return tied


def _table(
    names: list[str], study: Study, wrong: Array, wrong_when_seen: Array, null: Array
) -> pd.DataFrame:
    # The baseline is not refitted: a held-out sample would tip an even vote against itself.
    in_smaller_class = study.y == 1
    wrong = np.vstack([in_smaller_class, wrong])
    wrong_when_seen = np.vstack([in_smaller_class, wrong_when_seen])

    errors = wrong.sum(axis=1)
    error = wrong.mean(axis=1)
    low, high = leave_one_out_interval(error, study.n_groups)
    as_good = (null.min(axis=1) <= errors[:, None]).sum(axis=1)
    as_good[0] = len(null)  # the baseline is chance
    columns = {
        "errors": errors,
        "error": error,
        "low": low,
        "high": high,
        f"error in {study.classes[0]}": wrong[:, ~in_smaller_class].mean(axis=1),
        f"error in {study.classes[1]}": wrong[:, in_smaller_class].mean(axis=1),
        "resubstitution": wrong_when_seen.mean(axis=1),
        "p_value": (1 + as_good) / (1 + len(null)) if len(null) else np.nan,
    }
    return pd.DataFrame(columns, index=["majority", *names])
