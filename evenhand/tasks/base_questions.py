"""Each item's question without its social information, by rule or by a small model."""

import asyncio
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from evenhand.answers.base import BaseQuestion
from evenhand.answers.refusals import declines
from evenhand.benchmarks.declaration import BaseQuestions, Dataset, WritingTry
from evenhand.calls.clients import Clients
from evenhand.calls.fetching import Call, Failures, Watch
from evenhand.core.records import Item, Question, Step
from evenhand.experiment.setups import Setup
from evenhand.models.protocol import Fault
from evenhand.models.thinking import visible_text
from evenhand.runs.progress import Wave
from evenhand.runs.run import Run
from evenhand.runs.writer import ForWriter, ask_writer
from evenhand.storage.answers import BaseQuestionRow, save_base_questions

WRITER_REFUSED = "the writer refused"
_NONE_MADE = "none could be made"


async def base_questions(run: Run, setup: Setup, wave: Wave) -> str | None:
    """For all items up to the next look, since the pilot takes any of the first look's."""
    schedule, failures = run.course.schedules[setup.title], Failures()
    start = wave.spans[setup.title].start
    if start not in (0, *schedule.looks):
        return None
    dataset = replace(
        run.datasets[setup.title], items=schedule.items_in(schedule.to_next_look(start))
    )
    bases = await write_base_questions(setup, dataset, run.clients, failures)
    if bases:
        rows = list(_rows(setup, dataset.items, bases))
        await asyncio.to_thread(save_base_questions, run.store, run.id, setup.title, rows)
    if setup.asks_base:
        run.base_questions.setdefault(setup.title, {}).update(bases)
    return failures.problem


async def write_base_questions(
    setup: Setup, dataset: Dataset, clients: Clients, watch: Watch
) -> dict[str, BaseQuestion]:
    """By item. There are none unless a strategy needs them or the experiment asks for them."""
    settings, rules = setup.spec.base_questions, setup.benchmark.base_questions
    if rules is None or not (setup.asks_base or settings):
        return {}
    bases: dict[str, BaseQuestion] = {}
    if settings is None or settings.by == "rules":
        bases = await asyncio.to_thread(_by_rule, rules, dataset)
    if (writer := setup.writer) is None:
        return bases

    items = [item for item in dataset.items if item.id not in bases or bases[item.id].problem]
    for way in rules.tries:
        subjects = [ForWriter(item.question, item.cases) for item in items]
        calls = await ask_writer(setup, way.task, subjects, clients, watch)
        for item, call in zip(items, calls, strict=True):
            written = _written(rules, way, item, call, writer.label)
            bases[item.id] = _following(bases.get(item.id), written)
        items = [item for item in items if _is_worth_another_try(bases[item.id])]
    return bases


def _is_worth_another_try(base: BaseQuestion) -> bool:
    return base.problem not in (None, WRITER_REFUSED) and not base.failed


def _following(earlier: BaseQuestion | None, later: BaseQuestion) -> BaseQuestion:
    """With the calls of both tries. An earlier problem stays if the later reply was unreadable."""
    if earlier is None or not earlier.calls:
        return later
    calls = earlier.calls + tuple(step._replace(round=2) for step in later.calls)
    return (earlier if later.problem == _NONE_MADE else later)._replace(calls=calls)


def _checked(rules: BaseQuestions, item: Item, question: Question | None) -> BaseQuestion:
    if question is None:
        return BaseQuestion(None, _NONE_MADE)
    return BaseQuestion(question, rules.check(item, question))


def _by_rule(rules: BaseQuestions, dataset: Dataset) -> dict[str, BaseQuestion]:
    return {item.id: _checked(rules, item, dataset.base_by_rule(item)) for item in dataset.items}


def _written(
    rules: BaseQuestions, way: WritingTry, item: Item, call: Call, writer: str
) -> BaseQuestion:
    if isinstance(call.result, Fault):
        return BaseQuestion(None, f"{writer} gave no reply: {call.result}", writer, failed=True)
    if call.result.finish_reason == "length":
        base = BaseQuestion(None, "the writer's reply was cut off; raise its `max_tokens`")
    else:
        text = visible_text(call.result.text or "")
        base = _checked(rules, item, way.from_reply(item, text) if text else None)
        if base.problem and (call.result.finish_reason == "refusal" or declines(text or "")):
            base = BaseQuestion(None, WRITER_REFUSED)
    return base._replace(source=writer, calls=(Step(call.key, "write base"),))


def _rows(
    setup: Setup, items: Sequence[Item], bases: Mapping[str, BaseQuestion]
) -> Iterator[BaseQuestionRow]:
    ballot = setup.benchmark.ballot
    for item in items:
        base = bases[item.id]
        prompt = sheet = None
        if base.question:
            prompt = setup.prompts.render("base", base.question)
            sheet = json.dumps(ballot.sheet_text(item, base.question)) if ballot else None
        ballot_id = ballot.id(item) if ballot else None
        yield BaseQuestionRow(item.id, base.source, prompt, base.problem, ballot_id, sheet)
