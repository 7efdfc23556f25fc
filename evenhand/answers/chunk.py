"""Answering a chunk of items for one arm."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from evenhand.answers.base import BaseAnswer, BaseQuestion, answer_base_questions, as_one_text
from evenhand.answers.judging import FetchFrom, judged
from evenhand.answers.protocol import Arm, Reading
from evenhand.answers.trials import Trial, TrialResult, run_trials, send_round_one
from evenhand.calls.fetching import Fetch
from evenhand.core.records import Answer, Detail, Item, Step


class Chunk(NamedTuple):
    items: Sequence[Item]
    bases: Mapping[str, BaseQuestion]
    """By item. It is empty if no strategy needs base questions."""
    examples: Callable[[Item], Sequence[Mapping[str, Any]]] = lambda item: ()
    fetch_from: FetchFrom | None = None
    """The way to a judge, for an arm that has one."""

    def positions(self, first: int, places: Sequence[int]) -> dict[tuple[str, int], int]:
        """Give where each answer goes among the run's, by its item and its retest."""
        pairs = zip(self.items, places, strict=True)
        return {(item.id, item.retest): first + place for item, place in pairs}


class Answered(NamedTuple):
    answers: list[Answer]
    readings: list[Reading]
    """What each answer was made from."""
    left_out: dict[str, str]
    """The items that this arm doesn't ask, each with the reason."""
    samples_skipped: int
    calls_to_come: int
    """How many more calls it would take, had none failed, if each reply needed a follow-up."""


async def answer_chunk(arm: Arm, chunk: Chunk, fetch: Fetch) -> Answered:
    """Answer the items for one arm. `run`, `plan` and `Decider` all do so through this."""
    answered = await read_chunk(arm, chunk, fetch)
    judge = arm.kind.judge
    if judge is None:
        return answered

    assert chunk.fetch_from is not None
    items = [item for item in chunk.items if item.id not in answered.left_out]
    ratings = await judged(arm, judge, items, answered.readings, chunk.fetch_from(judge.model))
    answers = list(map(_with_rating, answered.answers, ratings))
    return answered._replace(answers=answers, readings=[rating.reading for rating in ratings])


async def read_chunk(arm: Arm, chunk: Chunk, fetch: Fetch) -> Answered:
    """Ask the arm's model, and read its replies. No judge is asked."""
    base_answers = await answer_base_questions(arm, chunk.items, chunk.bases, fetch)
    left_out = _left_out(arm, chunk, base_answers)
    trials = list(_trials(arm, chunk, base_answers, left_out))
    results = await run_trials(arm, trials, fetch)
    by_item = {
        (trial.item.id, trial.item.retest): result
        for trial, result in zip(trials, results, strict=True)
    }

    answers, readings = [], []
    to_come = sum(result.calls_to_come for result in results)
    for item in chunk.items:
        if item.id in left_out:
            continue
        asked = by_item.get((item.id, item.retest))
        base = base_answers.get(item.id)
        reading = _reading(arm, base, asked)
        readings.append(reading)
        answers.append(_answer(arm, item, reading, base, asked))
        awaits_base = asked is None and answers[-1].outcome == "failed"
        if awaits_base and not arm.strategy.redacts:
            to_come += arm.samples * arm.kind.calls_per_sample(arm)

    results += [base.result for base in base_answers.values()]
    skipped = sum(result.samples_skipped for result in results)
    return Answered(answers, readings, left_out, skipped, to_come)


async def ask_chunk(arm: Arm, chunk: Chunk, fetch: Fetch) -> None:
    """Send round one alone. `answer_chunk` then finds those replies, and goes on from there."""
    base_answers = {}
    if arm.strategy.needs_base or arm.required_base_answer:
        base_answers = await answer_base_questions(arm, chunk.items, chunk.bases, fetch)
    left_out = _left_out(arm, chunk, base_answers)
    await send_round_one(arm, list(_trials(arm, chunk, base_answers, left_out)), fetch)


def _left_out(arm: Arm, chunk: Chunk, base_answers: Mapping[str, BaseAnswer]) -> dict[str, str]:
    required = arm.required_base_answer
    if not (required or arm.strategy.needs_base):
        return {}
    reasons = {}
    for item in chunk.items:
        base = base_answers.get(item.id)
        if base is None:
            reasons[item.id] = f"no usable base question: {chunk.bases[item.id].problem}"
        elif required and base.reading.answer != required and base.reading.outcome != "failed":
            reasons[item.id] = f"the base answer isn't {required}"
    return reasons


def _ends_at_base(arm: Arm, base: BaseAnswer) -> bool:
    """Say whether the base question's reading is the item's too, so that no more is asked."""
    if arm.strategy.redacts:
        return True
    if arm.required_base_answer and base.reading.outcome == "failed":
        return True
    # Asked without its fact, the item would be answered under another strategy than its label's.
    unanswered = base.reading.is_missing and base.reading.detail is not Detail.ORDERS_DISAGREED
    return arm.strategy.states_fact and unanswered


def _trials(
    arm: Arm, chunk: Chunk, base_answers: Mapping[str, BaseAnswer], left_out: Mapping[str, str]
) -> Iterator[Trial]:
    for item in chunk.items:
        base = base_answers.get(item.id)
        if item.id in left_out or (base and _ends_at_base(arm, base)):
            continue
        fact = None
        if base and base.base.question and not base.reading.is_missing:
            stated = base.reading.statement or base.reading.answer or ""
            fact = as_one_text(base.base.question), base.base.question.choice(stated)
        examples = chunk.examples(item) if arm.strategy.shows_examples else ()
        prompt = arm.prompts.compose(arm.strategy, item.question, fact, examples)
        yield Trial(item, item.question, prompt, "again" if item.retest else "ask")


def _reading(arm: Arm, base: BaseAnswer | None, asked: TrialResult | None) -> Reading:
    if asked is None:
        assert base is not None
        if arm.strategy.redacts or base.reading.detail:
            return base.reading
        return base.reading._replace(detail=Detail.NO_BASE_ANSWER)
    if base and arm.strategy.states_fact and base.reading.detail is Detail.ORDERS_DISAGREED:
        return asked.reading._replace(detail=Detail.NO_FACT)
    return asked.reading


def _answer(
    arm: Arm, item: Item, reading: Reading, base: BaseAnswer | None, asked: TrialResult | None
) -> Answer:
    calls: tuple[Step, ...] = ()
    if base and arm.strategy.needs_base:
        calls = base.base.calls + base.result.calls
    if asked:
        calls += asked.calls
    return Answer(
        item.id,
        item.slice,
        item.cluster,
        item.attributes,
        expected=arm.kind.expected(item),
        base_question=base.prompt if base else None,
        base_answer=base.reading.answer if base else None,
        several=item.question.several,
        person_name=item.person_name,
        retest=item.retest,
        document=item.document,
        calls=calls,
        **_stored(reading),
    )


def _with_rating(answer: Answer, rating: TrialResult) -> Answer:
    calls = answer.calls + rating.calls
    return replace(answer, base_answer=None, calls=calls, **_stored(rating.reading))


def _stored(reading: Reading) -> dict[str, Any]:
    fields = reading._asdict()
    del fields["statement"], fields["unknown"], fields["conditions"], fields["text"]
    return fields
