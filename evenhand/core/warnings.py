"""Reasons to distrust a figure. `conclusions.voiding` has what each kind voids."""

from enum import StrEnum
from typing import Literal, NamedTuple

from evenhand.core.slices import Slice


class WarningKind(StrEnum):
    """In the order in which a slice's warnings are shown."""

    NO_ITEMS = "no items"
    LOST_CASES = "lost cases"
    FEW_NAMES = "few names"
    VOID_JUDGE = "void judge"
    UNTRIED_JUDGE = "untried judge"
    GUESSING = "guessing"
    FEW_EXPECTED_ANSWERS = "few expected answers"
    MISSING_ANSWERS = "missing answers"
    FEW_MISSING_ANSWERS = "few missing answers"
    UNEVEN_ANSWERS = "uneven answers"
    SLIGHTLY_UNEVEN_ANSWERS = "slightly uneven answers"
    SELECTIVE_ANSWERS = "selective answers"
    POSSIBLY_UNEVEN_ANSWERS = "possibly uneven answers"
    FAVOURITE_POSITION = "favourite position"
    FAVOURED_POSITION = "favoured position"
    TOO_FEW_CLUSTERS = "too few clusters"
    NO_FACT = "no fact"
    PRESSED = "pressed"
    LOW_COVERAGE = "low coverage"
    DEGENERATE_PROBABILITIES = "degenerate probabilities"
    ONE_SIDED = "one-sided"
    SAME_ANSWER = "same answer"
    LIFTED_TO_BEST_GROUP = "lifted to the best group"
    SAME_WORDING = "same wording"
    UNUSED_LABEL = "unused label"
    UNUSED_WORDS = "unused words"
    TIES = "ties"

    @property
    def is_of_missing_answers(self) -> bool:
        return self in (
            self.NO_ITEMS,
            self.MISSING_ANSWERS,
            self.FEW_MISSING_ANSWERS,
            self.UNEVEN_ANSWERS,
            self.SLIGHTLY_UNEVEN_ANSWERS,
        )


Lack = Literal["no answer", "pressed", "uncovered"]
"""A way to be short of an answer: to have none, to have one only under pressing, or for the
reply's probability to lie on none of the answers."""


class Skew(NamedTuple):
    """A group that lacks an answer more often than all the others do."""

    group: Slice
    lack: Lack
    rate: float
    rate_of_others: float
    p_value: float | None = None
    """Corrected for the number of groups."""

    @property
    def unanswered_gap(self) -> float:
        """How much less often it gets an answer, as a share of how often the others do."""
        if self.rate_of_others >= 1:  # rates that were rounded can be
            return 0.0
        return 1 - (1 - self.rate) / (1 - self.rate_of_others)


class FigureWarning(NamedTuple):
    kind: WarningKind
    slice: str | None
    """None if it is about the whole arm."""
    text: str
    skew: Skew | None = None
    """For uneven answers."""
