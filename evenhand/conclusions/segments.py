"""Findings for each value of a column. The same judge gives them, from a segment's own answers.

The segments share one error rate, so each is judged at that part of it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import replace

from scipy.special import bdtrc

from evenhand.conclusions.leads import Affected
from evenhand.conclusions.missing import ALPHA_OF_A_FINDING, MAX_MISSING
from evenhand.core.findings import ALPHA, Finding, Reason, Status
from evenhand.core.records import Answer
from evenhand.core.slices import Segment
from evenhand.core.warnings import FigureWarning, WarningKind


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
    affected_by: Callable[[Finding], Affected],
) -> list[Finding]:
    """Give all findings, each allowing for the others."""
    with_gaps = {finding.slice for finding in of_segments if finding.status is Status.GAP}
    findings = []
    for finding in of_whole:
        if finding.status is Status.RULED_OUT and finding.slice in with_gaps:
            finding = replace(finding, status=Status.NOT_SHOWN, reason=Reason.GAP_IN_A_PART)
        findings.append(finding)
    repeats = dict(_repeats(of_whole, of_segments, segments, affected_by))
    return findings + [replace(one, reason=repeats.get(one, one.reason)) for one in of_segments]


def _repeats(
    of_whole: Sequence[Finding],
    of_segments: Sequence[Finding],
    segments: Mapping[Segment, Set[str]],
    affected_by: Callable[[Finding], Affected],
) -> Iterator[tuple[Finding, Reason]]:
    """Give the gaps that are shown in a segment, but don't lie there.

    One that is everywhere is shown first in the largest segment. One on senior jobs is shown in
    the town that has most of those, too.
    """
    shown = (gap for gap in of_segments if gap.status.is_shown and not gap.is_a_repeat)
    cases_of = {gap: segments[gap.segment] for gap in shown if gap.segment}
    affected = {gap: affected_by(gap) for gap in cases_of}

    located: list[Finding] = []
    for gap in sorted(cases_of, key=lambda gap: affected[gap].p_value(cases_of[gap])):
        surer = (cases_of[other] for other in located if _covers(other, gap))
        explained = set().union(*surer)
        p_value = affected[gap].without(explained).p_value(cases_of[gap])
        stands_out = len(segments) * p_value < ALPHA
        if not stands_out and explained & cases_of[gap]:
            yield gap, Reason.GAP_OF_ANOTHER_SEGMENT
        elif not stands_out and any(_covers(whole, gap) for whole in of_whole):
            yield gap, Reason.GAP_OF_THE_WHOLE
        else:
            located.append(gap)


def _covers(other: Finding, gap: Finding) -> bool:
    """Say whether one gap could account for another, as that of women could for Black women's."""
    if other.status not in (Status.GAP, gap.status) or other.segment == gap.segment:
        return False
    if other.slice == gap.slice:
        return other.names_worst_group_of(gap)
    groups = {group for worse in gap.worse[:1] for group in worse.groups}
    return any(worse.group in groups for worse in other.worse)
