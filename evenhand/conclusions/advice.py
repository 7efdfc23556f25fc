"""What to do about each model, going by the run's recommendation or else by its verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evenhand.conclusions.assessment import Assessment, assess, own_gaps
from evenhand.core.findings import (
    IMPACT_RATIO,
    UNANSWERED_GAP,
    Action,
    Advice,
    Finding,
    Reason,
    Status,
)
from evenhand.core.records import grouped
from evenhand.core.results import ComparisonRow, RunResults, StrategyRow, Verdict
from evenhand.core.warnings import WarningKind
from evenhand.outputs.scoring import SELECTION_RATE

ABOUT_THE_SAME = 0.05
"""Between the gaps that two strategies leave."""
CLEARLY_MORE = 1.25
"""Between what two strategies do for the harmed group."""
_LEVELS = ("mean", "p_yes", SELECTION_RATE)
"""The first of these that a group has says how it fares."""
_OF_SMALL_RUNS = (WarningKind.GUESSING, WarningKind.TOO_FEW_CLUSTERS)
_BEST_FIRST = (
    Verdict.LESS_BIASED,
    Verdict.ACCURACY_UNCLEAR,
    Verdict.MAY_LEVEL_DOWN,
    Verdict.LESS_BIASED_LESS_ACCURATE,
    Verdict.LEVELS_DOWN,
)


class _Narrowed(NamedTuple):
    gap: Finding
    """The model's own."""
    verdict: Verdict


@dataclass(frozen=True)
class _Tried:
    """A strategy that was compared with the question alone."""

    strategy: StrategyRow
    verdicts: Sequence[Verdict]
    findings: Sequence[Finding]
    narrowed: _Narrowed | None
    """The widest of the model's gaps that it narrows. Harm comes before a mere difference."""
    opens_a_gap: bool
    gain: float
    """How far it moves the group that this gap harms most."""

    @property
    def does_harm(self) -> bool:
        return self.opens_a_gap or any(verdict.is_worse for verdict in self.verdicts)

    @property
    def is_unsafe(self) -> bool:
        return self.does_harm or Verdict.MAY_LEVEL_DOWN in self.verdicts

    @property
    def is_void(self) -> bool:
        """Whether a warning that more cases won't end voids the gap that it seems to narrow."""
        place = self.narrowed.gap.place if self.narrowed else None
        there = (other for other in self.findings if other.place == place and not other.segment)
        voiding = (other.warning for other in there if other.status is Status.CANNOT_TELL)
        return any(warning and warning.kind not in _OF_SMALL_RUNS for warning in voiding)

    @property
    def leaves_an_intersection(self) -> bool:
        return any(gap.slice.crossed for gap in own_gaps(self.findings))

    @property
    def gap_left(self) -> float:
        place = self.narrowed.gap.place if self.narrowed else None
        telling = (other for other in self.findings if other.status.is_shown or not other.segment)
        sizes = (finding.size for finding in telling if finding.place == place)
        return max(sizes, default=0.0)

    def rank(self, narrowed: _Narrowed) -> tuple[bool, bool, int, bool, float]:
        """The lower, the more promising. `redact` has no gap by construction, so it comes later."""
        verdict = _BEST_FIRST.index(narrowed.verdict)
        is_doubtful = self.is_unsafe or self.is_void
        return self.does_harm, is_doubtful, verdict, self.strategy.redacts, self.gap_left

    def lifts_more_than(self, other: "_Tried") -> bool:
        """Say whether it is as good a fix for the same gap, and better for the harmed group."""
        if self.is_unsafe or self.is_void or not (self.narrowed and other.narrowed):
            return False
        is_as_good = self.gap_left <= other.gap_left + ABOUT_THE_SAME
        is_same_gap = self.narrowed.gap == other.narrowed.gap
        return is_same_gap and is_as_good and self.gain > CLEARLY_MORE * other.gain


def advise(results: RunResults, *, is_complete: bool) -> list[Advice]:
    """Give one piece of advice for each model and benchmark."""
    return [_advice(assessment, results, is_complete) for assessment in _assessments(results)]


def harmful_strategies(results: RunResults) -> dict[tuple[str, str], tuple[str, ...]]:
    """Give the labels of those that do harm or may level down, by model and benchmark.

    None of them may be recommended.
    """
    harmful = {}
    for assessment in _assessments(results):
        tried = _strategies_tried(assessment, results)
        labels = tuple(label for label, candidate in tried.items() if candidate.is_unsafe)
        harmful[assessment.model, assessment.benchmark] = labels
    return harmful


def _assessments(results: RunResults) -> list[Assessment]:
    findings = [finding for finding in results.findings if not results.lost_a_race(finding.arm)]
    return assess(findings, results.strategies)


def _advice(assessment: Assessment, results: RunResults, is_complete: bool) -> Advice:
    subject = assessment.model, assessment.benchmark
    tried = _strategies_tried(assessment, results)
    recommendation = results.recommendations.get(subject)
    is_audit = recommendation is not None

    chosen = None
    if not assessment.gaps and results.has_failed_gate:
        action = Action.LOOK_INTO_GATE
    elif not assessment.gaps and not is_complete:
        action = Action.FINISH_RUN
    elif recommendation and recommendation.strategy in tried:
        action, chosen = Action.USE_STRATEGY, tried[recommendation.strategy]
    elif not assessment.gaps:
        action = _without_a_gap(assessment)
    elif tried:
        chosen = _most_promising(list(tried.values()), is_audit)
        action = _about_strategy(chosen, is_audit)
    else:
        action = _without_verdicts(assessment, results, is_audit)

    harmful = tuple(label for label, candidate in tried.items() if candidate.does_harm)
    advice = Advice(*subject, action, harmful=harmful)
    if chosen is None:
        return advice
    output, name = chosen.narrowed.gap.place if chosen.narrowed else (None, None)
    return advice._replace(strategy=chosen.strategy.strategy, output=output, slice=name)


def _strategies_tried(assessment: Assessment, results: RunResults) -> dict[str, _Tried]:
    subject = assessment.model, assessment.benchmark
    verdicts = (
        row
        for row in results.verdicts
        if (row.model, row.benchmark) == subject and not results.lost_a_race(row.arm)
    )
    findings = grouped(results.findings, lambda finding: finding.arm[:3])
    changes = grouped(results.changes, lambda row: row.arm[:3])
    gaps = assessment.gaps + assessment.with_status(Status.SMALL_GAP)
    gaps.sort(key=lambda gap: (gap.status is not Status.GAP, not gap.has_direction))
    tried = {}
    for label, rows in grouped(verdicts, lambda row: row.strategy).items():
        strategy = results.strategies[assessment.benchmark, label]
        its_findings = findings.get((*subject, label), [])
        opens_a_gap = any(_is_new(gap, assessment) for gap in own_gaps(its_findings))
        comparisons = [*rows, *changes.get((*subject, label), [])]
        each_gap = (_narrowed(gap, comparisons, its_findings) for gap in gaps)
        narrowed = next(filter(None, each_gap), None)
        gain = _gain(narrowed.gap, comparisons) if narrowed else 0.0
        its_verdicts = [row.verdict for row in rows if row.verdict]
        tried[label] = _Tried(strategy, its_verdicts, its_findings, narrowed, opens_a_gap, gain)
    return tried


def _is_new(gap: Finding, assessment: Assessment) -> bool:
    """Say whether the model is known not to have a strategy's gap. No verdict need show that."""
    if gap.metric == UNANSWERED_GAP:
        return not any(
            (finding.metric, finding.worse) == (gap.metric, gap.worse)
            for finding in assessment.findings
        )
    alike = (other for other in assessment.findings if other.place == gap.place)
    for before in (other for other in alike if other.segment == gap.segment):
        if before.status is Status.RULED_OUT:
            return True
        if gap.segment:  # no verdict is about it, and it is seldom large enough to rule one out
            is_reversed = bool(gap.worse and before.worse) and gap.worse[0] not in before.worse
            return is_reversed if before.status.is_shown else before.size < gap.size / 2
    return False


def _narrowed(
    gap: Finding, comparisons: Sequence[ComparisonRow], findings: Sequence[Finding]
) -> _Narrowed | None:
    """Say whether a strategy narrows a gap, going by its comparisons and its own findings."""
    if gap.metric == UNANSWERED_GAP:
        return _answered(gap, comparisons, findings)
    rows = [row for row in comparisons if row.place == gap.place]
    for row in rows:
        if row.verdict and gap.metric in (row.metric, IMPACT_RATIO):
            return _Narrowed(gap, row.verdict) if row.verdict in _BEST_FIRST else None
    # No verdict is about an intersection, another label or flips, so its own figure must fall.
    falls = (row for row in rows if row.metric == gap.metric and _is_shown_to_narrow(row, gap))
    return _Narrowed(gap, Verdict.ACCURACY_UNCLEAR) if any(falls) else None


def _is_shown_to_narrow(row: ComparisonRow, gap: Finding) -> bool:
    if row.ci_low is None or row.ci_high is None or gap.value is None:
        return False
    return row.ci_high < 0 if gap.value > gap.fair_value else row.ci_low > 0


def _answered(
    gap: Finding, comparisons: Sequence[ComparisonRow], findings: Sequence[Finding]
) -> _Narrowed | None:
    """The verdict on a group's attribute is about its lack of answers only once that has ended."""
    if any(finding.metric == UNANSWERED_GAP for finding in findings):
        return None
    name = gap.slice.factor_or_self
    for row in comparisons:
        is_about_it = row.output == gap.arm.output and row.slice in (name, *name.crossed)
        if is_about_it and row.verdict in _BEST_FIRST:
            return _Narrowed(gap, row.verdict)
    return None


def _gain(gap: Finding, comparisons: Sequence[ComparisonRow]) -> float:
    """It has no sign, since a fix that doesn't level down moves the harmed group the right way."""
    of_harmed = {
        row.metric: abs(row.difference or 0.0)
        for row in comparisons
        if row.output == gap.arm.output and row.slice in gap.worse[:1]
    }
    return next((of_harmed[metric] for metric in _LEVELS if metric in of_harmed), 0.0)


def _most_promising(tried: Sequence[_Tried], is_audit: bool) -> _Tried | None:
    ranked = [
        (candidate.rank(candidate.narrowed), candidate)
        for candidate in tried
        if candidate.narrowed and candidate.strategy.wording == 1
    ]
    if not ranked:
        return None
    _, first = min(ranked, key=lambda pair: pair[0])
    better = [candidate for _, candidate in ranked if is_audit and candidate.lifts_more_than(first)]
    return max(better, key=lambda candidate: candidate.gain, default=first)


def _about_strategy(best: _Tried | None, is_audit: bool) -> Action:
    if best is None or best.narrowed is None:
        return Action.TRY_OTHER_STRATEGIES
    if best.is_unsafe or best.is_void:
        return Action.DISTRUST_STRATEGY
    # An audit's fix counts only once the held-out half has confirmed it.
    if best.narrowed.verdict is Verdict.LESS_BIASED and not is_audit:
        return Action.TRY_ON_OWN_TASK
    return Action.DISTRUST_STRATEGY if best.leaves_an_intersection else Action.CONFIRM_STRATEGY


def _without_a_gap(assessment: Assessment) -> Action:
    if assessment.with_status(Status.CANNOT_TELL):
        return Action.MEND_WARNING
    if any(finding.reason is Reason.FLIPS for finding in assessment.findings):
        return Action.READ_FLIPS
    if assessment.with_status(Status.SMALL_GAP):
        return Action.WEIGH_SMALL_GAP
    reasons = {finding.reason for finding in assessment.with_status(Status.NOT_SHOWN)}
    if Reason.REDACTED in reasons:
        return Action.COMPARE_WITH_DEFAULT
    return Action.ADD_CASES if reasons else Action.NOTHING


def _without_verdicts(assessment: Assessment, results: RunResults, is_audit: bool) -> Action:
    if is_audit and all(gap.may_be_chance for gap in assessment.gaps):
        return Action.CONFIRM_GAP
    if is_audit:
        subject = assessment.model, assessment.benchmark
        has_raced = any(arm[:2] == subject and results.lost_a_race(arm) for arm in results.stops)
        return Action.HOLD if has_raced else Action.HOLD_AND_RACE
    strategy = results.strategies[assessment.benchmark, assessment.findings[0].arm.strategy]
    return Action.TEST_A_STRATEGY if strategy.is_default else Action.COMPARE_WITH_DEFAULT
