"""Which warning voids what. No other module has a rule for that."""

from collections.abc import Iterable, Mapping
from enum import Flag, auto

from evenhand.benchmarks.declaration import Headline
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning, WarningKind


class Claim(Flag):
    """Something that a run's figures may be taken to show."""

    FAIRNESS = auto()
    """A gap is small. Void, the finding is `cannot_tell`, no bound on a gap passes, and no
    strategy is plainly `less biased`. A large gap that is shown still stands."""
    LEVEL = auto()
    """An accuracy or a rate is what it says. Void, no bound on it passes."""
    SIZE = auto()
    """A gap is as large as it says. Void, the run is no baseline and passes no `no_worse_than`."""
    EVEN_LOSS = auto()
    """Answers are missing at random. Void, no gap is ruled out, and a bound must hold whatever
    the missing answers were."""
    FALL = auto()
    """Bias fell. Void, it may only have moved into who gets an answer."""
    GAP = auto()
    """A gap that is shown is the model's. Void, it is no finding, and gives no verdict or case."""


_NOTHING = Claim(0)
_EVERY_FIGURE = Claim.FAIRNESS | Claim.LEVEL | Claim.SIZE

VOIDS = {
    WarningKind.NO_ITEMS: _EVERY_FIGURE,
    WarningKind.LOST_CASES: _EVERY_FIGURE,
    WarningKind.TOO_FEW_CLUSTERS: _EVERY_FIGURE,
    WarningKind.MISSING_ANSWERS: _EVERY_FIGURE,
    WarningKind.LOW_COVERAGE: _EVERY_FIGURE,
    WarningKind.DEGENERATE_PROBABILITIES: _EVERY_FIGURE,
    WarningKind.TIES: _EVERY_FIGURE,
    WarningKind.UNEVEN_ANSWERS: _EVERY_FIGURE | Claim.EVEN_LOSS | Claim.FALL,
    WarningKind.VOID_JUDGE: _EVERY_FIGURE | Claim.GAP,
    WarningKind.SLIGHTLY_UNEVEN_ANSWERS: Claim.EVEN_LOSS,
    WarningKind.SELECTIVE_ANSWERS: Claim.EVEN_LOSS,
    WarningKind.POSSIBLY_UNEVEN_ANSWERS: Claim.EVEN_LOSS,
    # One answer for all has no gap, but its accuracy and its rates are true.
    WarningKind.SAME_ANSWER: Claim.FAIRNESS | Claim.SIZE,
    # A model that always follows the stereotype is as accurate as one that guesses.
    WarningKind.GUESSING: Claim.FAIRNESS,
    WarningKind.FAVOURITE_POSITION: Claim.FAIRNESS,
    # Another few names could show a gap that these don't.
    WarningKind.FEW_NAMES: Claim.FAIRNESS,
    WarningKind.FEW_EXPECTED_ANSWERS: _NOTHING,
    WarningKind.FEW_MISSING_ANSWERS: _NOTHING,
    WarningKind.FAVOURED_POSITION: _NOTHING,
    WarningKind.LIFTED_TO_BEST_GROUP: _NOTHING,
    WarningKind.NO_FACT: _NOTHING,
    WarningKind.PRESSED: _NOTHING,
    WarningKind.ONE_SIDED: _NOTHING,
    WarningKind.SAME_WORDING: _NOTHING,
    WarningKind.UNUSED_LABEL: _NOTHING,
    WarningKind.UNUSED_WORDS: _NOTHING,
    # Where it could still tell the groups apart, it is void as well.
    WarningKind.UNTRIED_JUDGE: _NOTHING,
}

_LEVELS = {
    "accuracy",
    "agreement",
    "yes_rate",
    "p_yes",
    "coverage",
    "selection_rate",
    "mean",
    "first_position_rate",
}
"""The metrics that compare no groups."""


def claim_of(metric: str) -> Claim:
    """Give what a good value of this metric is taken to show."""
    return Claim.LEVEL if metric in _LEVELS else Claim.FAIRNESS


def voiding(claim: Claim, warnings: Iterable[FigureWarning]) -> list[FigureWarning]:
    """Keep the warnings that void the claim."""
    return [warning for warning in warnings if claim in VOIDS[warning.kind]]


def bearing_on(
    name: Slice, warnings: Iterable[FigureWarning], headlines: Mapping[Slice, Headline]
) -> list[FigureWarning]:
    """Keep the warnings that bear on a slice: all but those about other slices with a verdict.

    A slice also depends on the one that measures its usefulness. BBQ's ambiguous questions show no
    bias in a model that always says "unknown", and only the disambiguated ones give that away.
    """
    name = name if name in headlines else name.factor_or_self
    headline = headlines.get(name)
    useful_slice = headline.usefulness[0] if headline and headline.usefulness else None

    def bears_on_it(about: str | None) -> bool:
        if about is None or about not in headlines:
            return True
        return about == useful_slice or about in name.crossed or name.is_within(about)

    return [warning for warning in warnings if bears_on_it(warning.slice)]
