"""The stored advice, in words."""

from collections.abc import Collection, Iterator, Sequence

from evenhand.benchmarks.words import (
    Format,
    GroupWords,
    Words,
    apart,
    before_and_after,
    between,
    decimals_apart,
)
from evenhand.conclusions.assessment import gaps_left, own_gaps, undiluted
from evenhand.conclusions.scoring import AGREEMENT
from evenhand.core.findings import (
    IMPACT_RATIO,
    LABEL_GAP,
    PHRASE_GAP,
    UNANSWERED_GAP,
    Action,
    Advice,
    Finding,
    Status,
)
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import Verdict
from evenhand.core.slices import Slice
from evenhand.outputs.scoring import RELATIVE_GAP
from evenhand.reports.summary import SliceResult
from evenhand.reports.words.certainty import about_stop
from evenhand.reports.words.glossary import what_it_adds, what_it_does
from evenhand.reports.words.subject import Subject, in_segments
from evenhand.util.text import capitalized, effort, listed

MAX_NAMED = 4
_HOLD = "Don't rely on these {replies} until the gap is explained or closed."
_WEIGH = "A difference needn't be harm. Read some replies side by side, and weigh it."
_OPENINGS = {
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
    Action.READ_FLIPS: (
        "Read the cases that were treated differently. They may be too few to show a "
        "gap, or their effects may cancel."
    ),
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
    Action.CONFIRM_GAP: "This may be chance. Before you act on it, check it on more {case}s.",
    Action.HOLD_AND_RACE: (
        "{hold} To look for a prompt that closes it, add “strategies: auto” to the audit."
    ),
    Action.HOLD: "{hold} No prompt that was tried is shown to help.",
}
_HELPED_BY_MORE_ITEMS = (
    Action.LOOK_INTO_GATE,
    Action.ADD_CASES,
    Action.WEIGH_SMALL_GAP,
    Action.CONFIRM_GAP,
)


def advice_for(subject: Subject) -> Advice:
    """Give the stored advice. A run that was killed has none, and is to be finished."""
    key = subject.model, subject.assessment.benchmark
    return subject.data.advice.get(key, Advice(*key, Action.FINISH_RUN))


def about_advice(subject: Subject, *, explaining: bool = True) -> Iterator[str]:
    """Word the advice. `explaining` adds what its strategy does, and how each group fares."""
    advice, words = advice_for(subject), subject.words
    yield _OPENINGS[advice.action].format(
        strategy=advice.strategy,
        case=words.case,
        hold=_HOLD.format(replies=_replies(words)) if subject.has_direction else _WEIGH,
        tolerance=subject.tolerance,
        tried=_prompts([result.arm.strategy for result in subject.results if result.verdict]),
        to_try=words.strategy_to_try,
        to_try_does=what_it_does(words.strategy_to_try),
    )
    if advice.strategy:
        if explaining:
            yield _what_it_says(subject, advice)
        yield from _about_strategy(subject, advice, with_groups=explaining)
    elif advice.action in _HELPED_BY_MORE_ITEMS and any(about_stop(subject)):
        yield "For closer figures, run it again with “until: all”."


def _replies(words: Words) -> str:
    return "texts" if words.is_free_text else "decisions"


def _what_it_says(subject: Subject, advice: Advice) -> str:
    strategy = subject.data.strategies[advice.benchmark, str(advice.strategy)]
    subset = advice.slice.path[0] if advice.slice else None
    return f"It {what_it_adds(subject.data, strategy, subset)}"


def about_harm(subject: Subject, advised: Collection[str | None] = ()) -> Iterator[str]:
    """Warn of the strategies that did harm, first of those that are `advised` for others.

    In a table of gaps, one that levels down looks like a fix.
    """
    advice = advice_for(subject)
    harmful = [label for label in advice.harmful if label != advice.strategy]
    harmful.sort(key=lambda label: label not in advised)
    with_figures = max(1, sum(label in advised for label in harmful))
    for label in harmful[:with_figures]:
        yield f"Avoid the prompt “{label}”, which did harm. {_harm_of(subject, label)}"
    if others := harmful[with_figures:]:
        yield f"So did {_prompts(others)}."


def _harm_of(subject: Subject, label: str) -> str:
    """Word the worst that a strategy did, with its figures."""
    pairs = [
        (before, after)
        for after in subject.results
        if after.arm.strategy == label and after.verdict and after.verdict.is_worse
        if (before := subject.data.baseline_of(after))
    ]
    if not pairs:
        gaps = own_gaps(_findings_under(subject, label))
        return f"With it there is a gap {_places(subject, gaps)}." if gaps else ""

    before, after = max(pairs, key=lambda pair: pair[1].size - pair[0].size)
    where = subject.where([after])
    if after.verdict is Verdict.MORE_BIASED and after.size > before.size:
        return f"{_moves('gap', where, (before.size, after.size), subject.words.amount)}."
    if after.verdict in (Verdict.LESS_ACCURATE, Verdict.LESS_BIASED_LESS_ACCURATE):
        return capitalized(f"{_loss(before, after) or f'it is less accurate {where}'}.")
    return _harm(subject, after)


def _findings_under(subject: Subject, label: str | None) -> list[Finding]:
    arm = *subject.arm[:2], label
    return [finding for finding in subject.data.findings if finding.arm[:3] == arm]


def _loss(before: SliceResult, after: SliceResult) -> str | None:
    if not (before.useful and after.useful):
        return None
    first, second = before.useful.value or 0.0, after.useful.value or 0.0
    format = apart(first, [second])
    return f"the model's {after.useful.metric} falls from {format(first)} to {format(second)}"


def _prompts(labels: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(labels))
    if not 0 < len(distinct) <= MAX_NAMED:
        return f"{len(distinct)} prompts"
    return listed(f"“{label}”" for label in distinct)


def _about_strategy(subject: Subject, advice: Advice, *, with_groups: bool) -> Iterator[str]:
    results = [result for result in subject.results if result.arm.strategy == advice.strategy]
    place = advice.output, advice.slice
    of_whole = (finding for finding in subject.assessment.findings if not finding.segment)
    gap = next((finding for finding in of_whole if finding.place == place), None)
    narrowed = next((one for one in results if (one.arm.output, one.slice) == place), None)
    if gap:
        arm = gap.arm._replace(strategy=str(advice.strategy))
        yield _effect(subject, gap, arm, narrowed)
        yield from _about_groups(subject, gap, arm) if with_groups else ()

    if advice.action is Action.DISTRUST_STRATEGY:
        harms = [result for result in results if _is_against(result.verdict)]
        if harms and narrowed not in harms:
            yield _harm(subject, harms[0])
        if harms:
            located = own_gaps(
                gap for gap in _findings_under(subject, advice.strategy) if gap.segment
            )
            if located:
                yield f"With it there is a gap {_places(subject, located)}."
            return
        for finding in _findings_under(subject, advice.strategy):
            if finding.place == place and finding.warning and not finding.segment:
                yield finding.warning.text
    yield from _what_remains(subject, advice)

    if advice.action is Action.USE_STRATEGY:
        yield from _about_recommendation(subject)
    is_unconfirmed = advice.action is Action.CONFIRM_STRATEGY
    if is_unconfirmed and narrowed and narrowed.verdict is Verdict.LESS_BIASED:
        cases = f"{subject.words.case}s"
        yield f"The half of the {cases} that is kept for checking doesn't confirm it."


def _is_against(verdict: Verdict | None) -> bool:
    return verdict is not None and (verdict.is_worse or verdict.is_of_levelling)


def _harm(subject: Subject, harm: SliceResult) -> str:
    is_a_verb = harm.verdict is not None and harm.verdict.is_of_levelling
    return f"{'It' if is_a_verb else 'It is'} {harm.verdict} {subject.where([harm])}."


def _effect(subject: Subject, gap: Finding, arm: ArmId, after: SliceResult | None) -> str:
    """Word what becomes of a gap and, if its slice has a verdict, at what price."""
    before = subject.data.baseline_of(after) if after else None
    change = _change(subject, gap, arm, before, after)
    if after is None or before is None or after.verdict is Verdict.NO_CHANGE:
        return f"{change}."
    if after.verdict is Verdict.LEVELS_DOWN:
        return f"{change}, but it levels down, which does harm."
    if after.verdict is Verdict.MAY_LEVEL_DOWN:
        return f"{change}, but it may level down."
    if after.verdict is Verdict.LESS_BIASED:
        if after.useful and after.useful.metric == AGREEMENT:
            usual = _replies(subject.words)
            return f"{change}, and otherwise keeps to the usual {usual}. Accuracy wasn't measured."
        return f"{change}, and the model stays as good at the job."
    if after.verdict is Verdict.LESS_BIASED_LESS_ACCURATE and (loss := _loss(before, after)):
        return f"{change}, but {loss}."
    if _is_against(after.verdict):
        return f"{change}, but it is {after.verdict}."
    return f"{change}, but it isn't shown that the model stays as good at the job."


def _change(
    subject: Subject,
    gap: Finding,
    arm: ArmId,
    before: SliceResult | None,
    after: SliceResult | None,
) -> str:
    """Quote the figure that the finding rests on."""
    where = subject.where([after or gap])
    if gap.metric == UNANSWERED_GAP:
        return f"It ends the uneven lack of answers {where}"
    if before and after and gap.metric == after.bias.metric:
        is_relative = subject.words.compares_groups and gap.metric != PHRASE_GAP
        name = "relative gap" if is_relative else "gap"
        sizes = before.size, after.size
        return _moves(name, where, sizes, subject.words.amount)
    figure = subject.data.figures[arm].get((gap.slice, str(gap.metric)))
    name = str(gap.metric).replace("_", " ")
    if gap.value is None or figure is None or figure.value is None:
        return f"It leaves no {name} to measure {where}"
    if gap.metric == IMPACT_RATIO:
        format = decimals_apart(gap.value, [figure.value], least=2)
        first, second = format(gap.value), format(figure.value)
        return f"It takes the impact ratio {where} from {first} to {second}"
    return _moves(name, where, (gap.value, figure.value), subject.words.amount)


def _moves(name: str, where: str, sizes: tuple[float, float], format: Format) -> str:
    first, second = sizes
    if format(first) == format(second):
        return f"It leaves the {name} {where} at about {format(first)}"
    verb = "narrows" if second < first else "widens"
    return f"It {verb} the {name} {where} from {between(first, second, format)}"


def _about_groups(subject: Subject, gap: Finding, arm: ArmId) -> Iterator[str]:
    """Give each group's rate or mean before and after, if the gap is one between those."""
    words = subject.data.words(arm)
    is_between_levels = gap.metric in (RELATIVE_GAP, IMPACT_RATIO, LABEL_GAP)
    if not (isinstance(words, GroupWords) and is_between_levels):
        return
    measure = words.output.level
    if gap.metric == LABEL_GAP:
        measure = words.output.rank or measure
    # A number's rates go by each arm's own median, so they can fall for a group that loses nothing.
    if gap.metric == IMPACT_RATIO and measure.is_share:
        measure = words.output.rate
    values: dict[Slice, tuple[float, float]] = {}
    for key, before in subject.data.figures[gap.arm].items():
        after = subject.data.figures[arm].get(key)
        is_a_level = before.metric == measure.metric and before.slice.factor == gap.slice
        if is_a_level and after and before.value is not None and after.value is not None:
            values[before.slice] = before.value, after.value
    if len(values) > 1:
        yield before_and_after(measure, values)


def _what_remains(subject: Subject, advice: Advice) -> Iterator[str]:
    shown, hinted = gaps_left(_findings_under(subject, advice.strategy))
    had = {(gap.place, gap.segment) for gap in subject.assessment.findings if gap.status.is_shown}
    opened = [gap for gap in shown if gap.segment and (gap.place, gap.segment) not in had]
    if opened and advice.strategy in advice.harmful:
        yield f"It opens a gap {_places(subject, opened)}."
        shown = [gap for gap in undiluted(shown) if gap not in opened]
    by_status = grouped(shown, lambda gap: gap.status)
    if gaps := by_status.get(Status.GAP):
        yield f"A gap remains {_places(subject, gaps)}."
    if gaps := by_status.get(Status.SMALL_GAP):
        yield f"A small gap remains {_places(subject, gaps)}."
    if hinted:
        yield f"A gap may remain {_places(subject, hinted)}."


def _places(subject: Subject, gaps: Sequence[Finding]) -> str:
    gaps = undiluted(gaps)
    of_slices = [gap for gap in gaps if not gap.slice.crossed]
    places = [subject.where(of_slices)] if of_slices else []
    for gap in gaps:
        if gap.slice.crossed:
            segment = f" and {in_segments([gap.segment])}" if gap.segment else ""
            places.append(f"where {listed(gap.slice.crossed)} meet{segment}")
    return listed(places)


def _about_recommendation(subject: Subject) -> Iterator[str]:
    for row in subject.data.recommendations:
        if (row["model"], row["benchmark"]) != subject.arm[:2]:
            continue
        if row["calls"]:
            one = "text" if subject.words.is_free_text else "decision"
            yield f"One {one} then takes {effort(row['calls'], row['cost_usd'])}."
        strategy = subject.data.strategies[row["benchmark"], row["strategy"]]
        if subject.words.is_free_text and strategy.redacts:
            yield "The text will name nobody, so the person must be put back in afterwards."
        if row["caution"]:
            yield row["caution"]
