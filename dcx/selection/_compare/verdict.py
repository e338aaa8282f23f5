"""The verdict of a comparison: a function for each paragraph."""

from dcx._engine.words import counted, listed
from dcx.selection._cautions import in_doubt
from dcx.selection._compare.standings import Standings
from dcx.selection._design import LEVEL
from dcx.selection._report.shuffles import WITHIN_GROUPS


def conclusions(standings: Standings) -> list[str]:
    """Whether there is a signal, which rule to use, and which features it rests on."""
    return [
        f"{_on_errors(standings)} {_on_chance(standings)}",
        _on_rules(standings),
        _on_features(standings),
    ]


def _on_errors(standings: Standings) -> str:
    errors = standings.table.errors.drop("majority")
    winners = errors.index[errors == errors.min()]
    larger_class, _ = standings.class_sizes
    return (
        f"The fewest errors were {errors.min()} of {sum(standings.class_sizes.values())}, by "
        f"{listed(winners)}; always answering “{larger_class}” makes "
        f"{standings.table.errors['majority']}."
    )


def _on_chance(standings: Standings) -> str:
    if standings.null.empty:
        return "This was not tested against chance: set permutations to do so."
    shuffles, rules = standings.null.shape
    evidence = (
        f"p = {standings.p_value:.2g} from {counted(shuffles, 'shuffle')} of the labels "
        f"{standings.shuffled}, allowing for the choice among {rules} rules"
    )
    if standings.least_p_value > LEVEL:
        needed = "more permutations or more samples"
        if standings.shuffled == WITHIN_GROUPS:
            needed += " in groups that hold both labels"
        return (
            f"The test cannot decide ({evidence}): too few shuffles differ from the true labels "
            f"for p to reach {LEVEL}. It needs {needed}."
        )
    if standings.p_value > LEVEL:
        return f"There is no evidence of a signal: chance can do as well ({evidence})."
    if in_doubt(standings.cautions):
        return f"That looks better than chance ({evidence}), but see the warning."
    return f"That beats chance ({evidence})."


def _on_rules(standings: Standings) -> str:
    name = standings.recommended
    tied = standings.tied
    if name == "majority":
        return "No rule has been shown to improve on naming the larger class."
    if len(tied) == 1:
        choice = f"Use {name}, which is clearly ahead of the other rules."
    else:
        which = "the simplest" if name == tied[0] else "the simplest that beats chance"
        choice = f"This sample cannot tell {listed(tied)} apart, so use {which}: {name}."
    row = standings.table.loc[name]
    return (
        f"{choice} Its estimated error is {row.error:.0%}, with a rough 95% interval of "
        f"{row.low:.0%} to {row.high:.0%}."
    )


def _on_features(standings: Standings) -> str:
    selected = standings.selected
    k = len(selected)
    if k == standings.n_candidates:
        return f"Every feature was used. Best first, they are {listed(selected)}."
    shares = standings.features[standings.features.index.isin(selected)]
    kept_by_all = (shares == 1).sum()
    kept_on_average = f"{k * standings.stability:.1f}"
    if not standings.null.empty:
        kept_on_average += f" ({k * standings.null_stability:.1f} with shuffled labels)"
    return (
        f"The whole sample selects {listed(selected)}, best first. Of these {k}, from "
        f"{standings.n_candidates:,} features, every fold kept {kept_by_all}, and the average "
        f"fold {kept_on_average}."
    )
