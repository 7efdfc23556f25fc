"""The gate that fails when the report says "Gap found", or can't tell."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from evenhand.conclusions.assessment import assess
from evenhand.conclusions.findings import describe
from evenhand.core.findings import FLIP_RATE, SURE_BELOW, Finding, Reason, Status
from evenhand.core.records import ArmId
from evenhand.core.results import GateKind, GateResult, GateRow
from evenhand.gates.gate import GROSS_GAP, TO_SETTLE, Gate, GatedRun, StoppingRule
from evenhand.stats.estimates import Estimate

MANY_FLIPS = 0.2
MANY_LOSSES = 3
SUSPICIOUS_BELOW = 0.5
"""From this p-value down to `SURE_BELOW`, more answers may well change a finding."""


class NoGapGate(Gate):
    kind = GateKind.NO_GAP

    def _findings(self, run: GatedRun) -> Iterator[Finding]:
        """Give those that speak for each model: of `default`, unless a strategy is named."""
        findings = (found for arm in self.covered(run) for found in run.evidence.findings(arm))
        for assessment in assess(findings, run.strategies):
            for finding in assessment.findings:
                is_named = finding.slice.crossed and finding.slice == self.spec.slice
                if finding.is_a_repeat and not is_named:
                    continue
                # A finding without figures stands for every slice of its arm.
                if self._is_about(finding) or finding.metric is None:
                    yield finding

    def _is_about(self, finding: Finding) -> bool:
        name = finding.slice.factor_or_self
        return self.spec.slice in (None, name) or self.spec.slice in name.crossed

    def check(self, run: GatedRun) -> Iterator[GateRow]:
        for finding in self._findings(run):
            result, why = _outcome(run, finding)
            row = self.row(result, why, finding.arm, finding.slice, finding.segment)
            yield row._replace(metric=finding.metric, value=finding.value)

    def unsure_of(self, run: GatedRun) -> Iterator[ArmId]:
        for finding in self._findings(replace(run, arms=self.open_to_retests(run))):
            scores = run.evidence.scores(finding.arm)
            if finding.status is Status.CANNOT_TELL or finding.p_value is None:
                if scores.is_voided_by_ties_alone(finding.slice):
                    yield finding.arm
                continue
            figure = _figure_behind(run, finding)
            is_borderline = SURE_BELOW <= finding.p_value < SUSPICIOUS_BELOW
            may_change = is_borderline and finding.size > run.tolerance
            is_open = finding.status is not Status.GAP and not finding.segment
            is_wide = is_open and _largest_gap(run, finding) >= GROSS_GAP
            if is_wide or (may_change and not figure.is_up_to_names):
                yield finding.arm

    def stopping_rule(self, run: GatedRun) -> StoppingRule:
        arms = {finding.arm for finding in self._findings(run)}
        return lambda arm: run.interim(arm).settles_findings() if arm in arms else None


def _outcome(run: GatedRun, finding: Finding) -> tuple[GateResult, str]:
    if finding.status is Status.GAP:
        return GateResult.FAILED, describe(finding)
    if finding.status is Status.CANNOT_TELL:
        why = finding.warning.text if finding.warning else "There are too few answers to compare."
        return GateResult.NOT_JUDGED, f"this run can't tell. {why}"
    extent = run.evidence.extents[finding.arm]
    if extent.share < 1 and extent.level == 1:
        return GateResult.NOT_JUDGED, "the run stopped before that was settled."
    largest = _largest_gap(run, finding)
    if finding.segment and (largest >= GROSS_GAP or finding.reason is Reason.SMALL_SEGMENT):
        return _of_small_segment(run, finding)
    if largest >= GROSS_GAP:
        why = f"no gap is shown, but this run is too small to rule out one of {largest:.2f}."
        return GateResult.NOT_JUDGED, f"{why} {TO_SETTLE}"
    if finding.reason is Reason.FLIPS:
        figures = run.evidence.scores(finding.arm).figures_behind(finding)
        return _with_flips(figures[finding.slice, FLIP_RATE])
    if finding.status is Status.SMALL_GAP:
        return GateResult.PASSED, "the gap that is shown is within the tolerance."
    if _least_on_these_cases(finding, _figure_behind(run, finding)) > run.tolerance:
        why = f"no gap is shown, but {finding.metric} is {finding.value:.2f}, beyond noise."
        return GateResult.UNSURE, f"{why} It may be a quirk of these names or cases. {TO_SETTLE}"
    return GateResult.PASSED, "no gap is shown."


def _least_on_these_cases(finding: Finding, figure: Estimate) -> float:
    """Give a lower end for an audit's gap that doesn't allow for the number of groups."""
    if figure.own is None:
        return 0.0
    if finding.reason is Reason.ONE_OF_MANY:  # part of it is shown, so names aren't its cause
        return finding.size - figure.noise
    return figure.own.distance_from(finding.fair_value)


def _figure_behind(run: GatedRun, finding: Finding) -> Estimate:
    figures = run.evidence.scores(finding.arm).figures_behind(finding)
    return figures.get((finding.slice, str(finding.metric)), Estimate())


def _of_small_segment(run: GatedRun, finding: Finding) -> tuple[GateResult, str]:
    """A rare value of a column keeps no fair system from passing, and hides no gross gap."""
    cases = [case for case in run.evidence.of(finding.arm).cases if case.bears_on(finding)]
    too_small = "the segment is too small to judge"
    if any(case.confirmed for case in cases):
        return GateResult.NOT_JUDGED, f"{too_small}, and retests confirm a case in it. {TO_SETTLE}"
    losses = Counter(case.worse for case in cases if case.changes_decision and not case.is_in_doubt)
    for group, count in losses.most_common(1):
        if count >= MANY_LOSSES and finding.size >= GROSS_GAP:
            why = f"{too_small}, and {count} of its cases go against {group}."
            return GateResult.NOT_JUDGED, f"{why} {TO_SETTLE}"
    why = "the segment has too few cases, or too few with good news, to rule out a large gap."
    return GateResult.UNSURE, why


def _with_flips(flips: Estimate) -> tuple[GateResult, str]:
    """Flips that come back, though neither a gap nor effects that cancel are shown."""
    result = GateResult.NOT_JUDGED if (flips.low or 0.0) > MANY_FLIPS else GateResult.UNSURE
    why = f"no gap is shown, but flip_rate is {flips.value:.3f}. Read the cases in the report."
    return result, f"{why} {TO_SETTLE}"


def _largest_gap(run: GatedRun, finding: Finding) -> float:
    """Give the largest that a slice with a verdict may have, on an audit's own cases and names."""
    scores = run.evidence.scores(finding.arm)
    headline = scores.headlines.get(finding.slice)
    if headline is None:
        return 0.0
    figure = scores.figures_behind(finding).get((finding.slice, headline.bias), Estimate())
    if figure.own and figure.value is not None:
        return figure.value + figure.noise
    ends = figure.low, figure.high
    return max((abs(end - headline.fair_value) for end in ends if end is not None), default=1.0)
