"""The words for each caution. Options stay data, for each interface to spell in its own way."""

import warnings
from collections.abc import Iterable
from typing import assert_never

from dcx._engine.words import Message, Option, listed
from dcx.selection import _cautions as found

LOG = Option("transform", "log")
COUNTS = Option("transform", "counts")


def warn_of(cautions: Iterable[found.Caution]) -> None:
    """Give each caution as a warning, from the line that called `analyse` or `compare`."""
    for caution in cautions:
        warnings.warn(in_words(caution), stacklevel=3)


def in_words(caution: found.Caution) -> Message:
    """What was found, why it matters, and what to do."""
    match caution:
        case found.Copies():
            pairs = listed(f"{first} ≈ {second}" for first, second in caution.pairs)
            return Message(
                f"Some samples are identical or near copies, and are not in one group: {pairs}. "
                "A copy gives away the sample that is held out, so the errors and the p-value "
                "cannot be trusted. Drop the copies, or put each set in one group with ",
                Option("groups"),
                ".",
            )
        case found.RecodedLabel():
            return Message(
                f"The label can be read from {listed(caution.features)}: each class has a single "
                "value there. If that is the label under another name, drop it and run again."
            )
        case found.RawCounts():
            return Message(
                "These look like raw counts. Pass ",
                COUNTS,
                " if they are reads from sequencing, or ",
                LOG,
                " if they are intensities.",
            )
        case found.RawIntensities():
            advice = Message("These look like raw intensities or ratios: pass ", LOG)
            if caution.background:
                return Message(advice, " and a level of noise, such as ", caution.background, ".")
            return Message(advice, ".")
        case found.RoundedCounts():
            return Message(
                "Some counts were not whole numbers, and have been rounded. If these are "
                "logarithms or normalised values, give the raw counts instead, or leave out ",
                COUNTS,
                ".",
            )
        case found.DepthPredictsClass():
            fault = f"A sample's total count predicts its class ({_medians(caution.medians)}). "
            if caution.thinned:
                return Message(
                    fault,
                    "Thinning has removed the depth, but not whatever else differed when they "
                    "were read.",
                )
            return Message(
                fault, "Without ", COUNTS, ", neither the error nor the p-value can be trusted."
            )
        case found.ShallowSamples():
            return Message(
                f"Every sample was thinned to the shallowest one's {caution.depth:,.0f} reads, "
                f"though the median is {caution.median_depth:,.0f}. Drop {listed(caution.ids)} to "
                f"keep {caution.depth_without_them:,.0f}."
            )
        case found.GapsPredictClass():
            return Message(
                f"The number of missing values predicts the class ({_medians(caution.medians)}), "
                "so the rule may be learning the gaps. Find out why they differ, or keep only the "
                "complete features."
            )
        case found.BatchPredictsClass():
            return Message(
                "The batch predicts the class: alone it gives a balanced error of "
                f"{caution.error:.0%}. The error, the AUC and the classifier may owe much to it. "
                "Only the test, which shuffles within batches, allows for that."
            )
        case found.BatchIsClass():
            return Message(
                "Batch and class cannot be told apart, because too few batches hold more than one "
                "class. No test is possible until the classes are measured side by side."
            )
        case found.TooFewToTest():
            units = "groups" if caution.has_groups else "samples"
            return Message(
                f"There are too few {units} to test: their labels can be arranged in only "
                f"{caution.labellings} ways. Add more."
            )
        case _:
            assert_never(caution)  # so mypy finds a caution that has no words


def _medians(by_class: dict[str, float]) -> str:
    return "median " + listed(f"{median:,.0f} in {name}" for name, median in by_class.items())
