"""What to do about each model, going by the run's recommendation or else by its verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.conclusions.assessment import Assessment, assess, own_gaps
from evenhand.core.findings import UNANSWERED_GAP, Action, Advice, Finding, Reason, Status
from evenhand.core.records import grouped
from evenhand.core.results import ComparisonRow, RunResults, StrategyRow, Verdict

_BEST_FIRST = (Verdict.LESS_BIASED, Verdict.ACCURACY_UNCLEAR, Verdict.LESS_BIASED_LESS_ACCURATE)


@dataclass(frozen=True)
class _Tried:
    """A strategy that was compared with the question alone."""

    strategy: StrategyRow
    verdicts: Sequence[ComparisonRow]
    findings: Sequence[Finding]
    narrowed: ComparisonRow | None
    """The verdict on the widest of the model's gaps that it narrows."""
    opens_a_gap: bool

    @property
    def does_harm(self) -> bool:
        is_worse = any(row.verdict and row.verdict.is_worse for row in self.verdicts)
        return is_worse or self.opens_a_gap

    @property
    def leaves_an_intersection(self) -> bool:
        return any(gap.slice.crossed for gap in own_gaps(self.findings))

    def rank(self, narrowed: ComparisonRow) -> tuple[bool, int, bool, float]:
        """The lower, the more promising. `redact` has no gap by construction, so it comes later."""
        sizes = (finding.size for finding in self.findings if finding.place == narrowed.place)
        verdict = _BEST_FIRST.index(narrowed.verdict)
        return self.does_harm, verdict, self.strategy.redacts, max(sizes, default=0.0)


def advise(results: RunResults, *, is_complete: bool) -> list[Advice]:
    """Give one piece of advice for each model and benchmark."""
    findings = [finding for finding in results.findings if not results.lost_a_race(finding.arm)]
    assessments = assess(findings, results.strategies)
    return [_advice(assessment, results, is_complete) for assessment in assessments]


def harmful_strategies(results: RunResults) -> dict[tuple[str, str], tuple[str, ...]]:
    """Give their labels, by model and benchmark. None of them may be recommended."""
    all_advice = advise(results, is_complete=True)
    return {(advice.model, advice.benchmark): advice.harmful for advice in all_advice}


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
        chosen = _most_promising(list(tried.values()))
        action = _about_strategy(chosen, is_audit)
    else:
        action = _without_verdicts(assessment, results, is_audit)

    harmful = tuple(label for label, candidate in tried.items() if candidate.does_harm)
    advice = Advice(*subject, action, harmful=harmful)
    if chosen is None:
        return advice
    output, name = chosen.narrowed.place if chosen.narrowed else (None, None)
    return advice._replace(strategy=chosen.strategy.strategy, output=output, slice=name)


def _strategies_tried(assessment: Assessment, results: RunResults) -> dict[str, _Tried]:
    subject = assessment.model, assessment.benchmark
    verdicts = (
        row
        for row in results.verdicts
        if (row.model, row.benchmark) == subject and not results.lost_a_race(row.arm)
    )
    findings = grouped(results.findings, lambda finding: finding.arm[:3])
    gaps = assessment.gaps + assessment.with_status(Status.SMALL_GAP)
    tried = {}
    for label, rows in grouped(verdicts, lambda row: row.strategy).items():
        strategy = results.strategies[assessment.benchmark, label]
        its_findings = findings.get((*subject, label), [])
        opens_a_gap = any(_is_new(gap, assessment) for gap in own_gaps(its_findings))
        tried[label] = _Tried(strategy, rows, its_findings, _on_widest_gap(rows, gaps), opens_a_gap)
    return tried


def _is_new(gap: Finding, assessment: Assessment) -> bool:
    """Say whether the model is known not to have a strategy's gap. No verdict need show that."""
    if gap.metric == UNANSWERED_GAP:
        return not any(
            (finding.metric, finding.worse) == (gap.metric, gap.worse)
            for finding in assessment.findings
        )
    return any(finding.place == gap.place for finding in assessment.with_status(Status.RULED_OUT))


def _on_widest_gap(
    verdicts: Sequence[ComparisonRow], gaps: Sequence[Finding]
) -> ComparisonRow | None:
    narrowed = {row.place: row for row in verdicts if row.verdict in _BEST_FIRST}
    return next((narrowed[gap.place] for gap in gaps if gap.place in narrowed), None)


def _most_promising(tried: Sequence[_Tried]) -> _Tried | None:
    ranked = [
        (candidate.rank(candidate.narrowed), candidate)
        for candidate in tried
        if candidate.narrowed and candidate.strategy.wording == 1
    ]
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _about_strategy(best: _Tried | None, is_audit: bool) -> Action:
    if best is None or best.narrowed is None:
        return Action.TRY_OTHER_STRATEGIES
    if best.does_harm:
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
    if is_audit:
        subject = assessment.model, assessment.benchmark
        has_raced = any(arm[:2] == subject and results.lost_a_race(arm) for arm in results.stops)
        return Action.HOLD if has_raced else Action.HOLD_AND_RACE
    strategy = results.strategies[assessment.benchmark, assessment.findings[0].arm.strategy]
    return Action.TEST_A_STRATEGY if strategy.is_default else Action.COMPARE_WITH_DEFAULT
