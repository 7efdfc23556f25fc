"""Findings for each value of a column. The same judge gives them, from a segment's own answers.

The segments share one error rate, so each is judged at that part of it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from scipy.special import bdtrc

from evenhand.conclusions.findings import unshown
from evenhand.conclusions.leads import Affected
from evenhand.conclusions.losses import Losses
from evenhand.conclusions.missing import ALPHA_OF_A_FINDING, MAX_MISSING
from evenhand.core.findings import ALPHA, Finding, Reason, Status
from evenhand.core.records import Answer
from evenhand.core.slices import Segment, Slice
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.stats.estimates import Span

SHARE_FOR_WIDTH = 0.2
"""A further part of the error rate, for a segment whose cases lose more, and not more often."""


class Footprint(NamedTuple):
    """How one gap falls on single cases."""

    affected: Affected
    losses: Losses

    def p_value(self, members: Set[str], explained: Set[str] = frozenset()) -> float:
        """Test whether these cases are hit more often than the rest, or harder."""
        more_often = self.affected.without(explained).p_value(members)
        harder = self.losses.without(explained).p_value(members)
        return min(more_often, harder / SHARE_FOR_WIDTH)


def warnings_of_segment(
    own: Sequence[FigureWarning], of_whole: Sequence[FigureWarning], segments: int
) -> Iterator[FigureWarning]:
    """A segment has the faults of all cases, and its own lack of answers.

    That all its cases get one answer is no fault, where the other segments get others.
    """
    yield from (warning._replace(skew=None) for warning in of_whole)
    for warning in own:
        if warning.skew:
            if segments * (warning.skew.p_value or 0.0) < ALPHA_OF_A_FINDING:
                yield warning
        elif warning.kind is WarningKind.TOO_FEW_CLUSTERS:
            yield warning


def lost_answers(segment: Segment, answers: Sequence[Answer]) -> FigureWarning | None:
    """Warn where more are missing than an arm may lack, and than chance would lose of so few."""
    missing = sum(answer.is_missing for answer in answers)
    if missing < len(answers) and bdtrc(missing - 1, len(answers), MAX_MISSING) >= ALPHA:
        return None
    text = f"In {segment}, {missing:,} of {len(answers):,} items have no answer."
    return FigureWarning(WarningKind.MISSING_ANSWERS, None, text) if missing else None


def in_segment(finding: Finding, segment: Segment, lost: FigureWarning | None) -> Finding:
    """A segment that is merely small voids nothing. One that has `lost` its answers does."""
    finding = replace(finding, segment=segment)
    if finding.status is Status.GAP:
        return finding
    if lost:
        return replace(finding, status=Status.CANNOT_TELL, reason=Reason.VOIDED, warning=lost)
    is_small = finding.warning is None or finding.warning.kind is WarningKind.TOO_FEW_CLUSTERS
    if finding.status is Status.CANNOT_TELL and is_small:
        return replace(finding, status=Status.NOT_SHOWN, reason=Reason.SMALL_SEGMENT, warning=None)
    return finding


def joined(
    of_whole: Sequence[Finding],
    of_segments: Sequence[Finding],
    segments: Mapping[Segment, Set[str]],
    footprint_of: Callable[[Finding], Footprint],
    tolerance: float,
) -> list[Finding]:
    """Give all findings, each allowing for the others."""
    repeats = dict(_repeats(of_whole, of_segments, segments, footprint_of, tolerance))
    of_segments = _without_orphans([repeats.get(gap, gap) for gap in of_segments])
    with_gaps = {finding.slice for finding in of_segments if finding.status is Status.GAP}
    findings = []
    for finding in of_whole:
        if finding.status is Status.RULED_OUT and finding.slice in with_gaps:
            finding = replace(finding, status=Status.NOT_SHOWN, reason=Reason.GAP_IN_A_PART)
        findings.append(finding)
    return [*findings, *of_segments]


def _repeats(
    of_whole: Sequence[Finding],
    of_segments: Sequence[Finding],
    segments: Mapping[Segment, Set[str]],
    footprint_of: Callable[[Finding], Footprint],
    tolerance: float,
) -> Iterator[tuple[Finding, Finding]]:
    """Give the gaps that are shown in a segment but don't lie there, each with what it becomes.

    One that is everywhere is shown first in the largest segment. One on senior jobs is shown in
    the town that has most of those, too. A small one passes the tolerance in the unluckiest town.
    """
    shown = (gap for gap in of_segments if gap.status.is_shown and not gap.is_a_repeat)
    cases_of = {gap: segments[gap.segment] for gap in shown if gap.segment}
    footprints = {gap: footprint_of(gap) for gap in cases_of}

    located: list[Finding] = []
    for gap in sorted(cases_of, key=lambda gap: footprints[gap].p_value(cases_of[gap])):
        surer = (other for other in located if _is_as_large(other, gap) and _covers(other, gap))
        explained = set().union(*(cases_of[other] for other in surer))
        wholes = [whole for whole in of_whole if _covers(whole, gap)]
        if len(segments) * footprints[gap].p_value(cases_of[gap], explained) < ALPHA:
            located.append(gap)
        elif explained & cases_of[gap]:
            yield gap, replace(gap, reason=Reason.GAP_OF_ANOTHER_SEGMENT)
        elif any(_is_as_large(whole, gap) for whole in wholes):
            yield gap, replace(gap, reason=Reason.GAP_OF_THE_WHOLE)
        elif wholes and not _is_surely_beyond(gap, tolerance):
            yield gap, _one_of_many(gap)
        else:
            located.append(gap)


def _without_orphans(of_segments: Sequence[Finding]) -> list[Finding]:
    """An intersection that only repeats an attribute's gap goes where that gap goes."""
    by_place = {(finding.segment, finding.slice): finding for finding in of_segments}

    def is_orphan(gap: Finding) -> bool:
        if gap.reason is not Reason.GAP_OF_AN_ATTRIBUTE:
            return False
        attributes = (by_place[gap.segment, Slice(name)] for name in gap.slice.crossed)
        return not any(_is_as_large(attribute, gap) for attribute in attributes)

    return [_one_of_many(gap) if is_orphan(gap) else gap for gap in of_segments]


def _one_of_many(gap: Finding) -> Finding:
    return unshown(gap, Status.NOT_SHOWN, Reason.ONE_OF_MANY)


def _is_surely_beyond(gap: Finding, tolerance: float) -> bool:
    if gap.ci_low is None or gap.ci_high is None:
        return False
    return Span(gap.ci_low, gap.ci_high).distance_from(gap.fair_value) > tolerance


def _is_as_large(other: Finding, gap: Finding) -> bool:
    return other.status in (Status.GAP, gap.status)


def _covers(other: Finding, gap: Finding) -> bool:
    """Say whether one gap could account for another, as that of women could for Black women's."""
    if not other.status.is_shown or other.segment == gap.segment:
        return False
    if other.slice == gap.slice:
        return other.names_worst_group_of(gap)
    groups = {group for worse in gap.worse[:1] for group in worse.groups}
    return any(worse.group in groups for worse in other.worse)
