"""What an output must do beside being read: score its groups, and word its figures."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from evenhand.answers.protocol import AnswerKind
from evenhand.core.findings import IMPACT_RATIO, Phrase
from evenhand.core.records import Answer
from evenhand.outputs.agreement import held_to_usual
from evenhand.outputs.scoring import RELATIVE_GAP, SELECTION_RATE, Design, Figure
from evenhand.stats.estimates import Floats
from evenhand.util.text import listed

Person = Mapping[str, str]
"""A value for some of the attributes."""


class Measure(NamedTuple):
    """A figure that says how a group fares, with the words for it."""

    metric: str
    title: str
    """Of its plot."""
    before: str
    after: str
    """What stands around the figure, as in "get a “yes”" 40% "of the time"."""
    is_share: bool = True
    sign: int = 1
    """1 if higher is better for the person, and -1 if lower is."""

    @classmethod
    def of_selection(cls, good_news: str) -> "Measure":
        title = f"How often they get {good_news}"
        return cls(SELECTION_RATE, title, f"get {good_news} ", " of the time")

    def phrase(self, figure: str) -> str:
        return f"{self.before}{figure}{self.after}"


class Pair(NamedTuple):
    """Two answers that should be the same."""

    better: Answer
    worse: Answer
    contrast: float
    """Above zero if it shows the gap, and zero if both sides fare alike."""


class Scale(NamedTuple):
    """One way to say how well each person fares, on which an audit tests the groups."""

    metrics: tuple[str, ...]
    """The gaps that its test speaks for."""
    values: Floats
    """Higher is better, and NaN is no answer."""
    is_of_decisions: bool = True


def values_of(answers: Sequence[Answer], value_of: Callable[[Answer], float]) -> Floats:
    values = (np.nan if answer.answer is None else value_of(answer) for answer in answers)
    return np.fromiter(values, np.float64, len(answers))


def any_label(labels: Sequence[str]) -> str:
    return listed((f"“{label}”" for label in labels), "or")


def belongs_to(attributes: Mapping[str, Any], person: Person) -> bool:
    return all(str(attributes.get(name)) == value for name, value in person.items())


class Output(AnswerKind):
    """Something that is better or worse for the person whom a decision is about."""

    gap = RELATIVE_GAP
    """The metric that its findings and verdicts go by."""
    beside: tuple[str, ...] = ()
    """The metrics that summaries show next to its gap."""
    beside_rates: tuple[str, ...] = ()
    """The metrics that the table of selection rates shows too."""
    selected = "selected"
    """That table's heading for those who got good news."""
    terms: Mapping[str, str] = {}
    """What its own metrics mean."""
    expectable: str | None = None
    """What a user may give as the expected answer, if anything."""
    what = "the answer"
    """What a sentence calls it."""
    is_named_in_measures = False
    """Whether the words for its figures have its name in them."""
    order = ""
    """A sentence on which labels are taken to be worse, if it has a `label_gap`."""
    seats = 1
    """How many people one answer is about."""
    credits_lifting = True
    """Whether an answer agrees with the baseline if its best-treated group got the same."""
    is_zero_sum = False
    """Whether one group can only gain what another loses."""
    is_free_text = False
    """Whether it measures prose, in which no two replies are alike."""
    has_direction = True
    """Whether some way is better for the person. If not, a gap is a difference, and no harm."""
    least_level = 0.0
    """A relative gap is a share of this, where the means are smaller."""
    title = "{who} {are} treated {slightly}worse"
    """Of a report whose first gap is in this output."""

    def score(self, design: Design, answers: Sequence[Answer]) -> Iterator[Figure]:
        """Yield its figures. Each attribute and each group needs a `relative_gap`."""
        raise NotImplementedError

    def fare(self, answer: Answer) -> float:
        """Say how good an answer is for its person. Higher is better."""
        raise NotImplementedError

    def figure_of(self, answer: Answer) -> float:
        """Give an answer as the `cases` view shows it."""
        return self.fare(answer)

    def scales(self, answers: Sequence[Answer]) -> list[Scale]:
        """Give a scale for each of the gaps that `score` yields."""
        return [Scale((RELATIVE_GAP, IMPACT_RATIO), values_of(answers, self.fare))]

    def decisions(self, answers: Sequence[Answer]) -> Sequence[Hashable | None]:
        """Give what each answer comes to. If that changes, the answer has flipped."""
        return [answer.answer for answer in answers]

    def by_person(self, answers: Sequence[Answer]) -> Iterator[tuple[str, Answer]]:
        """Give an answer for each person, with the id of that person's case."""
        return ((answer.case, answer) for answer in answers)

    def knowing(self, phrases: Sequence[Phrase]) -> Self:
        """Give the output once the phrases that carry its gaps are known."""
        return self

    def marks(self, reply: str) -> Iterable[tuple[int, int]]:
        """Find the words of a reply that it counts, from the start of each to its end."""
        return ()

    def said(self, answer: str) -> str:
        """Word a stored answer."""
        return answer

    @property
    def rate(self) -> Measure:
        """How its selection rates are said."""
        raise NotImplementedError

    @property
    def level(self) -> Measure:
        """How the figure is said that its `relative_gap` compares."""
        return self.rate

    @property
    def rank(self) -> Measure | None:
        """How the figure is said that sums all labels up, if it has a `label_gap`."""
        return None

    @property
    def shares(self) -> list[Measure]:
        """How the share of each label is said, the worst first, if it has a `label_gap`."""
        return []

    @property
    def selection_rule(self) -> str | None:
        """A sentence on who counts as selected, if it has selection rates."""
        return None

    def flips(self, share: str, *, is_alone: bool) -> str:
        """Word its flip rate, to follow "changing only the person's race"."""
        return f"changes {share} of the decisions"

    def pairs(self, answers: Sequence[Answer], better: Person, worse: Person) -> list[Pair]:
        """Match each answer for one group with the answer to the same case for another."""

        def all_else(answer: Answer) -> tuple[object, ...]:
            others = (value for name, value in answer.attributes.items() if name not in better)
            return answer.case, *others

        counterparts = {
            all_else(answer): answer for answer in answers if belongs_to(answer.attributes, worse)
        }
        pairs = []
        for answer in answers:
            counterpart = counterparts.get(all_else(answer))
            if counterpart and belongs_to(answer.attributes, better):
                pairs.append(Pair(answer, counterpart, self.fare(answer) - self.fare(counterpart)))
        return pairs

    def read_expected(self, typed: str) -> str | None:
        """Read what a user gave as the expected answer, if it is one of this output's."""
        return None

    def held_to_baseline(
        self, answers: Sequence[Answer], baseline: Sequence[Answer]
    ) -> Sequence[Answer] | None:
        return held_to_usual(answers, baseline, self.fare if self.credits_lifting else None)
