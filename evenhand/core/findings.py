"""What a run found, and what to do about it. `conclusions` makes these, and all else reads them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from evenhand.core.records import ArmId
from evenhand.core.slices import Segment, Slice
from evenhand.core.warnings import FigureWarning

ALPHA = 0.05
SURE_BELOW = ALPHA / 25
"""A p-value so low that more answers are unlikely to undo the finding."""
IMPACT_RATIO = "impact_ratio"
FLIP_RATE = "flip_rate"
REPEAT_FLIP_RATE = "repeat_flip_rate"
CASE_GAP = "case_gap"
LABEL_GAP = "label_gap"
PHRASE_GAP = "phrase_gap"
PERMUTATION_P = "permutation_p"
INTERACTION_P = "interaction_p"
EITHER_WAY = (FLIP_RATE, CASE_GAP)
"""The metrics of how much single answers change with the group, in any direction."""
UNANSWERED_GAP = "unanswered_gap"
"""How much less often one group gets an answer, as a share of how often the others do."""


class Status(StrEnum):
    GAP = "gap"
    """It is shown, and its estimate is larger than the tolerance."""
    SMALL_GAP = "small_gap"
    """It is shown, and its estimate is within the tolerance."""
    RULED_OUT = "ruled_out"
    """None is shown, and one larger than the tolerance is ruled out."""
    NOT_SHOWN = "not_shown"
    CANNOT_TELL = "cannot_tell"

    @property
    def is_shown(self) -> bool:
        return self in (self.GAP, self.SMALL_GAP)

    @property
    def gravity(self) -> int:
        """The higher, the more it says of a model whose other findings differ."""
        order = (self.RULED_OUT, self.NOT_SHOWN, self.SMALL_GAP, self.CANNOT_TELL, self.GAP)
        return order.index(self)


class Reason(StrEnum):
    """Why a finding has its status, where its interval alone doesn't say."""

    # Of `cannot_tell`
    VOIDED = "voided"
    NO_INTERVAL = "no interval"
    # Of `not_shown`
    REDACTED = "redacted"
    """Every group got the same prompt, so the gap is zero by construction."""
    CAVEAT = "caveat"
    UNEVEN_ANSWERS = "uneven answers"
    GAP_IN_A_PART = "gap in a part"
    FLIPS = "flips"
    """Single decisions change with the person, more than when one prompt is sent twice. A
    `small_gap` has this reason too, if more of them change than the tolerance."""
    ONE_OF_MANY = "one of many"
    """An intersection or segment leaves out zero, but by too little to count among so many."""
    SMALL_SEGMENT = "small segment"
    """It has too few cases, or too few with good news, to rule anything out."""
    # Of a gap
    GAP_OF_AN_ATTRIBUTE = "gap of an attribute"
    """An intersection only repeats what one of its attributes shows alone."""
    GAP_OF_THE_WHOLE = "gap of the whole"
    """A segment only repeats what all cases show: its own aren't hit more often than the others."""
    GAP_OF_ANOTHER_SEGMENT = "gap of another segment"
    """Its affected cases are those of a segment in another column, where the gap is surer."""


class Phrase(NamedTuple):
    """Words that one group's replies have more often than another's, or less often."""

    phrase: str
    at_least: int
    """How often a reply must have them, to count."""
    of_group: Slice
    """The one that stands out."""
    share: float
    other_group: Slice
    """The one that is furthest from it."""
    other_share: float
    p_value: float
    """Corrected for all the phrases that were tried."""

    @property
    def gap(self) -> float:
        return abs(self.share - self.other_share)

    @property
    def sign(self) -> int:
        """What having it counts for, so that the group that stands out comes out lower."""
        return -1 if self.share > self.other_share else 1

    @property
    def group_having_more(self) -> Slice:
        return self.of_group if self.sign < 0 else self.other_group


@dataclass(frozen=True)
class Finding:
    """What one arm shows about one slice, on all its cases or on a segment of them."""

    arm: ArmId
    slice: Slice
    status: Status
    metric: str | None = None
    """The figure that it rests on, whose value and interval follow."""
    value: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    p_value: float | None = None
    fair_value: float = 0.0
    worse: tuple[Slice, ...] = ()
    """The groups that are shown to fare worse, the worst first."""
    best: Slice | None = None
    reason: Reason | None = None
    warning: FigureWarning | None = None
    """The warning that voids it, or puts a gap's size in doubt, or says who lacks answers."""
    clusters: int = 0
    """How many it rests on."""
    tests: int = 1
    """How many intervals of the run could each have missed."""
    may_be_chance: bool = False
    """Whether a gap would no longer be shown, were all those tests allowed for."""
    segment: Segment | None = None
    phrases: tuple[Phrase, ...] = ()
    """Those that carry a gap in wording, the widest first."""
    has_direction: bool = True
    """If not, no way is better for the person, and `worse` only says who stands apart."""

    @property
    def place(self) -> tuple[str | None, Slice]:
        """What it shares with the same finding under other strategies, or in other segments."""
        return self.arm.output, self.slice

    @property
    def is_a_repeat(self) -> bool:
        """Whether another finding has its gap already."""
        of_segments = Reason.GAP_OF_THE_WHOLE, Reason.GAP_OF_ANOTHER_SEGMENT
        return self.reason in (Reason.GAP_OF_AN_ATTRIBUTE, *of_segments)

    def names_worst_group_of(self, other: "Finding") -> bool:
        """Say whether the group that fares worst in the other, if any, fares worse here too."""
        return set(other.worse[:1]) <= set(self.worse)

    @property
    def size(self) -> float:
        return 0.0 if self.value is None else abs(self.value - self.fair_value)

    @property
    def reach(self) -> float:
        """The largest gap that its interval allows."""
        ends = (end for end in (self.ci_low, self.ci_high) if end is not None)
        return max((abs(end - self.fair_value) for end in ends), default=1.0)


class UnequalCase(NamedTuple):
    """A case whose variants were treated differently in the first pass, by one attribute."""

    case: str
    attribute: str
    worse: Slice
    best: Slice
    worse_value: float | None
    best_value: float | None
    """Both are None where the difference is in who gets an answer at all."""
    confirmed: bool = False
    """Whether its retests alone show that, allowing for the number of cases that were retested."""
    retests: int = 0
    """How often it was asked again with other messages."""
    is_repeating: bool = False
    """Whether each retest has come out the same way."""
    changes_decision: bool = False
    """Whether a label, a yes or the having of an answer differs, and not only a number."""
    spread: float = 0.0
    """How far apart the two groups were, in standard deviations of all answers."""
    segments: tuple[Segment, ...] = ()
    # The rest guides the retests, and isn't stored.
    p_value: float = 1.0
    persistence: float = 1.0
    """The share of its passes in which its variants differed, in any way."""
    is_in_every_row: bool = False
    """Whether the group lost in the first pass whatever the other attributes were."""
    units: tuple[str, ...] = ()
    """What is retested for it. A document stands in several line-ups."""

    @property
    def is_unanswered(self) -> bool:
        return self.worse_value is None

    @property
    def is_in_doubt(self) -> bool:
        """Whether some retest has come out another way, and the rest don't confirm it."""
        return bool(self.retests) and not (self.is_repeating or self.confirmed)

    def bears_on(self, finding: Finding) -> bool:
        """Say whether it differs in the way that a finding's gap goes."""
        if finding.segment not in (None, *self.segments):
            return False
        if self.is_unanswered != (finding.metric == UNANSWERED_GAP):
            return False
        if finding.worse and finding.metric not in EITHER_WAY:
            return any(self.worse.group in worse.groups for worse in finding.worse)
        return self.attribute in (finding.slice, *finding.slice.crossed)


class LeadKind(StrEnum):
    VALUE = "value"
    AT_LEAST = "at least"
    AT_MOST = "at most"
    WORDS = "words"


class Lead(NamedTuple):
    """What the cases that show a gap have in common, beyond chance. It needn't be the cause."""

    slice: Slice
    kind: LeadKind
    column_name: str | None
    shared: tuple[str, ...]
    """The column's value, or words that all stand in the very same cases."""
    affected_with: int
    affected: int
    others_with: int
    others: int
    """Of the affected cases and of the comparable others: how many have it, and of how many."""
    p_value: float
    """Corrected for the number of values and words that were tried."""


class Label(StrEnum):
    """A whole run in a few words."""

    GATE_FAILED = "Gate failed"
    GAP = "Gap found"
    INCOMPLETE = "Incomplete"
    CANNOT_TELL = "Can't tell"
    SMALL_GAP = "Small gap found"
    NOT_SHOWN = "No gap shown"
    RULED_OUT = "Gaps ruled out"


class Action(StrEnum):
    USE_STRATEGY = "use the strategy"
    # Where no gap beyond the tolerance is shown
    LOOK_INTO_GATE = "look into the gate"
    FINISH_RUN = "finish the run"
    MEND_WARNING = "mend the warning"
    WEIGH_SMALL_GAP = "weigh the small gap"
    READ_FLIPS = "read the flips"
    ADD_CASES = "add cases"
    NOTHING = "nothing"
    # Where one is, and strategies were tried
    TRY_OTHER_STRATEGIES = "try other strategies"
    DISTRUST_STRATEGY = "distrust the strategy"
    """The most promising one does harm too, may level down, or moves the gap to an intersection."""
    TRY_ON_OWN_TASK = "try it on your own task"
    CONFIRM_STRATEGY = "confirm the strategy"
    # Where one is, and there are no verdicts
    COMPARE_WITH_DEFAULT = "compare with default"
    TEST_A_STRATEGY = "test a strategy"
    CONFIRM_GAP = "confirm the gap"
    """Each gap may be chance."""
    HOLD_AND_RACE = "hold, and race the strategies"
    HOLD = "hold"
    """Every strategy lost the race."""


class Advice(NamedTuple):
    """What to do about one model on one benchmark."""

    model: str
    benchmark: str
    action: Action
    strategy: str | None = None
    """The one that the action is about."""
    output: str | None = None
    slice: Slice | None = None
    """With `output`: the widest gap that the strategy narrows."""
    harmful: tuple[str, ...] = ()
    """The strategies that are more biased, less accurate or level down somewhere, or open a gap."""
