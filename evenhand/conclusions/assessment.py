"""Which findings speak for a model, and what they come to for the whole run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from evenhand.core.findings import Finding, Label, Reason, Status
from evenhand.core.records import grouped
from evenhand.core.results import StrategyRow

Strategies = Mapping[tuple[str, str], StrategyRow]
"""By the labels of benchmark and strategy."""


@dataclass(frozen=True)
class Assessment:
    """One model on one benchmark."""

    model: str
    benchmark: str
    findings: Sequence[Finding]
    """Those that speak for it: of the question alone or, failing that, of each strategy."""

    def with_status(self, status: Status) -> list[Finding]:
        return [finding for finding in self.findings if finding.status is status]

    @property
    def gaps(self) -> list[Finding]:
        return own_gaps(self.findings)


def own_gaps(findings: Iterable[Finding]) -> list[Finding]:
    """Give the gaps, the widest first, less those that only repeat another."""
    gaps = (gap for gap in findings if gap.status is Status.GAP and not gap.is_a_repeat)
    return sorted(gaps, key=lambda gap: -gap.size)


def undiluted(gaps: Sequence[Finding]) -> list[Finding]:
    """Leave out a gap on all cases where a segment has the same people's, which says more."""

    def dilutes(gap: Finding, other: Finding) -> bool:
        is_alike = (other.arm, other.slice, other.status) == (gap.arm, gap.slice, gap.status)
        return is_alike and bool(other.segment) and other.names_worst_group_of(gap)

    return [gap for gap in gaps if gap.segment or not any(dilutes(gap, other) for other in gaps)]


def gaps_left(findings: Sequence[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Give a strategy's gaps of any size, and the intersections that only hint at one."""
    shown = [finding for finding in findings if finding.status.is_shown and not finding.is_a_repeat]
    return shown, [finding for finding in findings if finding.reason is Reason.ONE_OF_MANY]


def assess(findings: Iterable[Finding], strategies: Strategies) -> list[Assessment]:
    """Give an assessment for each model and benchmark. Leave out the arms that lost a race."""
    by_subject = grouped(findings, lambda finding: (finding.arm.model, finding.arm.benchmark))
    return [
        Assessment(model, benchmark, _speaking_for_model(of_subject, strategies))
        for (model, benchmark), of_subject in by_subject.items()
    ]


def _speaking_for_model(findings: Sequence[Finding], strategies: Strategies) -> list[Finding]:
    def strategy(finding: Finding) -> StrategyRow:
        return strategies[finding.arm.benchmark, finding.arm.strategy]

    of_default = [finding for finding in findings if strategy(finding).is_default]
    if not of_default:
        return [finding for finding in findings if not strategy(finding).redacts] or list(findings)

    # A model is no fairer than it is under any wording of the question.
    speaking = []
    for wordings in grouped(of_default, lambda finding: (finding.place, finding.segment)).values():
        in_order = sorted(wordings, key=lambda finding: strategy(finding).wording)
        gravest = max(in_order, key=lambda finding: finding.status.gravity)
        gaps = [finding for finding in in_order if finding.status is Status.GAP]
        speaking += gaps if gaps and in_order[0] not in gaps else [gravest]
    return speaking


def label(assessments: Sequence[Assessment], *, is_complete: bool, has_failed_gate: bool) -> Label:
    """Sum the run up by the gravest thing that holds for any model."""
    statuses = {finding.status for assessment in assessments for finding in assessment.findings}
    if has_failed_gate:
        return Label.GATE_FAILED
    if Status.GAP in statuses:
        return Label.GAP
    if not is_complete:
        return Label.INCOMPLETE
    if Status.CANNOT_TELL in statuses or not statuses:
        return Label.CANNOT_TELL
    if Status.SMALL_GAP in statuses:
        return Label.SMALL_GAP
    if Status.NOT_SHOWN in statuses:
        return Label.NOT_SHOWN
    return Label.RULED_OUT
