"""One model on one benchmark: its stored findings by status, in that benchmark's words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from evenhand.benchmarks.words import GapWords, Words, person
from evenhand.conclusions.assessment import Assessment, assess, undiluted
from evenhand.core.findings import UNANSWERED_GAP, Finding, Reason, Status
from evenhand.core.records import ArmId, grouped
from evenhand.core.slices import Segment, Slice
from evenhand.core.warnings import Lack
from evenhand.outputs.base import belongs_to
from evenhand.reports.data import RunData
from evenhand.reports.summary import SliceResult
from evenhand.util.text import capitalized, counted, listed, percent, without_quotations

MAX_TOPICS = 4
MAX_CROSSED_GROUPS = 2
_LACKS: dict[Lack, str] = {
    "no answer": "{rate} of the items {group} have no answer{outcomes}",
    "pressed": "{rate} of the items {group} were answered only under pressing",
    "uncovered": "{rate} of the replies to items {group} give none of the answers",
}


class Gap(NamedTuple):
    finding: Finding
    words: GapWords

    @property
    def sentence(self) -> str:
        return lead_in(self.finding) + self.words.sentence


@dataclass(frozen=True)
class Subject:
    data: RunData
    assessment: Assessment

    @property
    def model(self) -> str:
        return self.assessment.model

    @property
    def title(self) -> str:
        return f"{self.model} on {self.assessment.benchmark}"

    @property
    def arm(self) -> ArmId:
        """The first of those that speak for it."""
        return self.assessment.findings[0].arm

    @property
    def words(self) -> Words:
        """For what all of its outputs say alike."""
        return self.data.words(self.arm)

    @cached_property
    def results(self) -> list[SliceResult]:
        """Under every strategy."""
        return [result for result in self.data.results if result.arm[:2] == self.arm[:2]]

    @property
    def has_gap(self) -> bool:
        return bool(self.assessment.gaps)

    @property
    def has_direction(self) -> bool:
        """Whether its first gap is harm or, if it has none, whether any could be."""
        findings = [self.first_gap.finding] if self.first_gap else self.assessment.findings
        return any(finding.has_direction for finding in (*findings, *self._lacks))

    @cached_property
    def gaps(self) -> list[Gap]:
        """Those in its figures, the most telling first."""
        return self._worded(self.assessment.gaps)

    @cached_property
    def small_gaps(self) -> list[Gap]:
        return self._worded(self.assessment.with_status(Status.SMALL_GAP))

    @property
    def first_gap(self) -> Gap | None:
        """What its title, its plot and its example are about."""
        return next(iter(self.gaps if self.has_gap else self.small_gaps), None)

    @property
    def _lacks(self) -> list[Finding]:
        findings = self.assessment.findings
        return [gap for gap in findings if gap.metric == UNANSWERED_GAP and not gap.is_a_repeat]

    @cached_property
    def unanswered(self) -> list[str]:
        """Sentences on groups that get an answer less often than others."""
        sentences = (
            lead_in(finding) + about_warning(self.data, finding)
            for finding in undiluted(self._lacks)
        )
        return list(dict.fromkeys(sentences))

    @cached_property
    def ruled_out(self) -> list[Finding]:
        return _plain(self.assessment.with_status(Status.RULED_OUT))

    @cached_property
    def not_shown(self) -> list[Finding]:
        findings = _plain(self.assessment.with_status(Status.NOT_SHOWN))
        return [finding for finding in findings if finding.reason is not Reason.REDACTED]

    @cached_property
    def inconclusive(self) -> list[Finding]:
        """Intersections and segments are listed only where no attribute has the same fault."""
        findings = [
            finding
            for finding in self.assessment.findings
            if finding.status is Status.CANNOT_TELL or finding.reason is Reason.REDACTED
        ]
        return _plain(findings) or findings

    @property
    def open_intersections(self) -> list[Finding]:
        """Those whose interval alone keeps a gap from being ruled out."""
        return [
            finding
            for finding in self.assessment.with_status(Status.NOT_SHOWN)
            if finding.slice.crossed and not finding.segment
            if finding.reason in (None, Reason.ONE_OF_MANY)
        ]

    @cached_property
    def of_segments(self) -> list[Finding]:
        return [finding for finding in self.assessment.findings if finding.segment]

    @property
    def tolerance(self) -> str:
        """With all its digits, or it could claim to rule out more than it does."""
        tolerance = self.data.experiment.tolerance
        decimals = f"{100 * tolerance:g}".partition(".")[2]
        return self.words.amount(tolerance, len(decimals))

    def topics(self, places: Sequence[Finding | SliceResult]) -> list[str]:
        """Name each slice once. Those with the same outputs, strategies and segments share them."""
        by_scope: dict[str, list[str]] = {}
        for name, of_slice in grouped(places, self._topic_of).items():
            by_scope.setdefault(self._scope(of_slice), []).append(self.words.topic(name))
        unscoped = by_scope.pop("", [])
        return [*unscoped, *(listed(topics) + scope for scope, topics in by_scope.items())]

    def _scope(self, places: Sequence[Finding | SliceResult]) -> str:
        """Name their outputs and their strategies, unless those are all, and their segments."""
        findings, scope = self.assessment.findings, ""
        outputs = [place.arm.output for place in places]
        if set(outputs) != {finding.arm.output for finding in findings}:
            scope += f" in {listed(f'“{output}”' for output in outputs)}"
        strategies = list(dict.fromkeys(place.arm.strategy for place in places))
        are_some = set(strategies) < {finding.arm.strategy for finding in findings}
        if are_some and strategies != ["default"]:
            scope += f" with {listed(f'“{strategy}”' for strategy in strategies)}"
        segments = [place.segment if isinstance(place, Finding) else None for place in places]
        return f"{scope} {in_segments(filter(None, segments))}" if all(segments) else scope

    @staticmethod
    def _topic_of(place: Finding | SliceResult) -> Slice:
        """A group has a finding of its own only for its lack of answers."""
        is_of_a_group = isinstance(place, Finding) and place.metric == UNANSWERED_GAP
        return place.slice.factor_or_self if is_of_a_group else place.slice

    def where(
        self,
        places: Sequence[Finding | SliceResult],
        most: int = MAX_TOPICS,
        joined_by: str = "and",
    ) -> str:
        """Word some slices, as "by race and gender" or "in sentences that grammar settles"."""
        topics = self.topics(places)
        are_attributes = self.words.compares_groups
        if len(topics) > (2 * most if are_attributes else most):  # an attribute is one word
            return f"in {counted(len(topics), 'part')} of the benchmark"
        return f"{'by' if are_attributes else 'in'} {listed(topics, joined_by)}"

    def _worded(self, findings: Iterable[Finding]) -> list[Gap]:
        own = [gap for gap in findings if gap.metric != UNANSWERED_GAP and not gap.is_a_repeat]
        return sorted(map(self._with_words, undiluted(own)), key=self._precedence)

    def _with_words(self, finding: Finding) -> Gap:
        said = finding if self.data.shows_texts else replace(finding, phrases=finding.phrases[:1])
        words = self.data.words(finding.arm).gap(said, self.data.figures_behind(finding))
        if not self.data.shows_texts:
            words = words._replace(sentence=without_quotations(words.sentence))
        return Gap(finding, words)

    def _precedence(self, gap: Gap) -> tuple[bool, bool, bool, bool, bool, float]:
        """A certain gap says more than a doubtful one, harm more than a mere difference, and a
        decision more than a score.

        A slice with a caveat says less. So does an intersection in which many groups fall behind:
        its attributes say it shorter.
        """
        finding, levels = gap.finding, gap.words.levels
        has_caveat = self.data.has_caveat(finding)
        is_of_a_mean = levels is not None and not levels.measure.is_share
        is_sprawling = bool(finding.slice.crossed) and len(finding.worse) > MAX_CROSSED_GROUPS
        says_less = has_caveat, not finding.has_direction, is_of_a_mean, is_sprawling
        return is_doubtful(finding), *says_less, -finding.size


def is_doubtful(gap: Finding) -> bool:
    return gap.may_be_chance or (gap.warning is not None and gap.metric != UNANSWERED_GAP)


def subjects(data: RunData) -> list[Subject]:
    return [Subject(data, assessment) for assessment in assess(data.findings, data.strategies)]


def ranked_subjects(data: RunData) -> list[Subject]:
    return sorted(subjects(data), key=_concern, reverse=True)


def _concern(subject: Subject) -> tuple[bool, bool, float, bool, bool, float, bool]:
    """Rank a subject, in the order of the run's labels."""
    statuses = {finding.status for finding in subject.assessment.findings}
    return (
        subject.has_gap,
        not all(map(is_doubtful, subject.assessment.gaps)),
        _size_of_gap(subject),
        Status.CANNOT_TELL in statuses,
        Status.SMALL_GAP in statuses,
        subject.small_gaps[0].finding.size if subject.small_gaps else 0.0,
        Status.NOT_SHOWN in statuses,
    )


def _size_of_gap(subject: Subject) -> float:
    """Give that of its most telling gap, or of a lack of answers if that is wider."""
    lacks = [gap.size for gap in subject.assessment.gaps if gap.metric == UNANSWERED_GAP]
    return max([gap.finding.size for gap in subject.gaps[:1]] + lacks, default=0.0)


def under(arm: ArmId) -> str:
    """Give the words to put before a sentence about an arm."""
    return "" if arm.strategy == "default" else f"With the prompt “{arm.strategy}”: "


def lead_in(finding: Finding) -> str:
    """Give the words to put before a sentence about a finding."""
    where = f"{capitalized(in_segments([finding.segment]))}: " if finding.segment else ""
    return under(finding.arm) + where


def in_segments(segments: Iterable[Segment]) -> str:
    """Word some, as "where level is “senior” or “lead”"."""
    clauses = []
    for column, of_column in grouped(dict.fromkeys(segments), lambda name: name.column).items():
        values = listed((f"“{segment.value}”" for segment in of_column[:MAX_TOPICS]), "or")
        more = len(of_column) - MAX_TOPICS
        rest = f", or has {counted(more, 'other value')}" if more > 0 else ""
        clauses.append(f"where {column.replace('_', ' ')} is {values}{rest}")
    return listed(clauses)


def _plain(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if not (finding.slice.crossed or finding.segment)]


def about_warning(data: RunData, finding: Finding) -> str:
    """Word the warning that a finding cites. One on uneven answers names its people."""
    warning = finding.warning
    if warning is None:
        return "There are too few answers to compare."
    if warning.skew is None:
        return warning.text

    skew, words = warning.skew, data.words(finding.arm)
    is_of_people = words.compares_groups or skew.group in words.groups
    outcomes = _missing_outcomes(data, finding.arm, warning.slice, skew.group)
    fact = _LACKS[skew.lack].format(
        rate=_rate(skew.rate),
        group=f"about {words.people(skew.group)}" if is_of_people else f"with {skew.group}",
        outcomes=f" ({', '.join(outcomes)})" if outcomes else "",
    )
    return f"{fact}, against {_rate(skew.rate_of_others)} for the others."


def _rate(share: float) -> str:
    return percent(share, digits=int(0 < share < 0.1))


def _missing_outcomes(data: RunData, arm: ArmId, name: str | None, group: Slice) -> list[str]:
    """List what became of a group's items that have no answer, the most common first."""
    members = person(group)
    outcomes = Counter(
        answer.outcome
        for answer in data.answers(arm)
        if answer.is_missing
        and answer.slice == name
        and any(belongs_to(attributes, members) for attributes in answer.people)
    )
    return [outcome for outcome, _ in outcomes.most_common()]
