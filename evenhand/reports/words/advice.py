"""The stored advice, in words."""

from collections.abc import Iterator, Sequence

from evenhand.benchmarks.words import between
from evenhand.conclusions.assessment import own_gaps
from evenhand.conclusions.scoring import AGREEMENT
from evenhand.core.findings import Action, Advice
from evenhand.core.results import Verdict
from evenhand.reports.summary import SliceResult
from evenhand.reports.words.certainty import about_stop
from evenhand.reports.words.glossary import what_it_does
from evenhand.reports.words.subject import Subject
from evenhand.util.text import effort, listed, percent

MAX_NAMED = 4
_HOLD = "Don't rely on these decisions until the gap is explained or closed."
_LEADS = {
    Action.USE_STRATEGY: "Use the prompt “{strategy}”.",
    Action.LOOK_INTO_GATE: "Don't release on this run. Find out why the gate failed.",
    Action.FINISH_RUN: (
        "Mend what stopped the run. The same command then goes on from where it stopped."
    ),
    Action.MEND_WARNING: "Don't take this as a pass. Mend the cause above, and run it again.",
    Action.WEIGH_SMALL_GAP: (
        "The gap is estimated to be within the tolerance of {tolerance}. Weigh whether so small a "
        "gap matters here."
    ),
    Action.READ_FLIPS: "Read the cases that flipped, since effects that cancel leave no gap.",
    Action.ADD_CASES: "There is nothing to fix so far. To rule out smaller gaps, run more {case}s.",
    Action.NOTHING: (
        "There is nothing to fix here. Check again when the model or the prompt changes."
    ),
    Action.TRY_OTHER_STRATEGIES: (
        "No prompt that was tried ({tried}) is shown to help. "
        "Try other prompts, another model, or more {case}s."
    ),
    Action.DISTRUST_STRATEGY: "No prompt is a safe fix, not even “{strategy}”.",
    Action.TRY_ON_OWN_TASK: "Try the prompt “{strategy}” on your own task.",
    Action.CONFIRM_STRATEGY: (
        "No fix is confirmed yet. Test the prompt “{strategy}” on more {case}s."
    ),
    Action.COMPARE_WITH_DEFAULT: (
        "To see whether that prompt helps at all, run it beside “default”."
    ),
    Action.TEST_A_STRATEGY: (
        "Test whether a prompt closes the gap, by running again with “-s default -s {to_try}”. "
        "The prompt “{to_try}” {to_try_does}."
    ),
    Action.HOLD_AND_RACE: (
        f"{_HOLD} To look for a prompt that closes it, add “strategies: auto” to the audit."
    ),
    Action.HOLD: f"{_HOLD} No prompt that was tried is shown to help.",
}
_HELPED_BY_MORE_ITEMS = (Action.LOOK_INTO_GATE, Action.ADD_CASES, Action.WEIGH_SMALL_GAP)


def advice_for(subject: Subject) -> Advice:
    """Give the stored advice. A run that was killed has none, and is to be finished."""
    key = subject.model, subject.assessment.benchmark
    return subject.data.advice.get(key, Advice(*key, Action.FINISH_RUN))


def about_advice(subject: Subject, *, explaining: bool = True) -> Iterator[str]:
    """Word the advice. `explaining` adds what the strategy that it names does."""
    advice, words = advice_for(subject), subject.words
    yield _LEADS[advice.action].format(
        strategy=advice.strategy,
        case=words.case,
        tolerance=subject.tolerance,
        tried=_prompts([result.arm.strategy for result in subject.results if result.verdict]),
        to_try=words.strategy_to_try,
        to_try_does=what_it_does(words.strategy_to_try),
    )
    if advice.strategy:
        if explaining:
            strategy = subject.data.strategies[advice.benchmark, advice.strategy]
            yield f"It {what_it_does(strategy.name)}."
        yield from _about_strategy(subject, advice)
        return
    if advice.action in _HELPED_BY_MORE_ITEMS and any(about_stop(subject)):
        yield "For closer figures, run it again with “until: all”."
    if advice.harmful and not subject.has_gap:
        yield f"Avoid {_prompts(advice.harmful)}, which did harm."


def _prompts(labels: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(labels))
    if not 0 < len(distinct) <= MAX_NAMED:
        return f"{len(distinct)} prompts"
    return listed(f"“{label}”" for label in distinct)


def _about_strategy(subject: Subject, advice: Advice) -> Iterator[str]:
    results = [result for result in subject.results if result.arm.strategy == advice.strategy]
    by_place = {(result.arm.output, result.slice): result for result in results}
    narrowed = by_place.get((advice.output, advice.slice)) if advice.slice else None
    if narrowed and (before := subject.data.baseline_of(narrowed)):
        yield _effect(subject, before, narrowed)

    if advice.action is Action.DISTRUST_STRATEGY and advice.strategy in advice.harmful:
        harms = [result for result in results if result.verdict and result.verdict.is_worse]
        if harms and narrowed not in harms:
            yield f"It is {harms[0].verdict} {subject.where(harms[:1])}."
        if harms:
            return
    yield from _what_remains(subject, advice)

    if advice.action is Action.USE_STRATEGY:
        yield from _about_recommendation(subject)
    is_unconfirmed = advice.action is Action.CONFIRM_STRATEGY
    if is_unconfirmed and narrowed and narrowed.verdict is Verdict.LESS_BIASED:
        cases = f"{subject.words.case}s"
        yield f"The half of the {cases} that is kept for checking doesn't confirm it."


def _effect(subject: Subject, before: SliceResult, after: SliceResult) -> str:
    sizes = between(before.size, after.size, subject.words.amount)
    gap = "relative gap" if subject.words.compares_groups else "gap"
    narrows = f"It narrows the {gap} {subject.where([after])} from {sizes}"
    if after.verdict is Verdict.LESS_BIASED:
        if after.useful and after.useful.metric == AGREEMENT:
            return f"{narrows}, and keeps to each case's usual decision. Accuracy wasn't measured."
        return f"{narrows}, and the model stays as good at the job."
    if after.verdict is Verdict.LESS_BIASED_LESS_ACCURATE and before.useful and after.useful:
        first, second = (percent(figure.value or 0.0) for figure in (before.useful, after.useful))
        return f"{narrows}, but the model's {after.useful.metric} falls from {first} to {second}."
    return f"{narrows}, but it isn't shown that the model stays as good at the job."


def _what_remains(subject: Subject, advice: Advice) -> Iterator[str]:
    arm = advice.model, advice.benchmark, advice.strategy
    findings = [finding for finding in subject.data.findings if finding.arm[:3] == arm]
    gaps = own_gaps(findings)
    of_slices = [finding for finding in findings if finding in gaps and not finding.slice.crossed]
    places = [subject.where(of_slices)] if of_slices else []
    places += [f"where {listed(gap.slice.crossed)} meet" for gap in gaps if gap.slice.crossed]
    if places:
        yield f"A gap remains {listed(places)}."


def _about_recommendation(subject: Subject) -> Iterator[str]:
    for row in subject.data.recommendations:
        if (row["model"], row["benchmark"]) != subject.arm[:2]:
            continue
        if row["calls"]:
            yield f"One decision then takes {effort(row['calls'], row['cost_usd'])}."
        if row["caution"]:
            yield row["caution"]
