"""Stage 2: each item's question without its social information, by rule or by a small model."""

import asyncio
import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from evenhand.benchmarks.declaration import Dataset
from evenhand.models.protocol import Fault, Request
from evenhand.records import Item, Question, Step
from evenhand.tasks.door import Call, Door
from evenhand.tasks.parsing import visible_text
from evenhand.tasks.suite import Suite
from evenhand.tasks.trials import opening


class Base(NamedTuple):
    question: Question | None
    problem: str | None
    """Why it can't be used, if it can't."""
    source: str = "rules"
    calls: tuple[Step, ...] = ()
    failed: bool = False
    """The writer gave no reply, so a later run may do better."""


def _checked(suite: Suite, item: Item, question: Question | None) -> Base:
    assert suite.benchmark.base_questions is not None
    if question is None:
        return Base(None, "none could be made")
    return Base(question, suite.benchmark.base_questions.check(item, question))


def _written(suite: Suite, item: Item, call: Call, writer: str) -> Base:
    assert suite.benchmark.base_questions and suite.benchmark.base_questions.from_reply
    if isinstance(call.result, Fault):
        return Base(None, f"{writer} gave no reply: {call.result}", writer, failed=True)
    text = visible_text(call.result.text or "")
    if call.result.finish_reason == "length":
        base = Base(None, "the writer's reply was cut off; raise its `max_tokens`")
    else:
        question = suite.benchmark.base_questions.from_reply(item, text) if text else None
        base = _checked(suite, item, question)
    return base._replace(source=writer, calls=(Step(call.key, "write base"),))


async def write_base_questions(suite: Suite, dataset: Dataset, door: Door) -> dict[str, Base]:
    settings = suite.spec.base_questions
    if not (suite.asks_base or settings):
        return {}
    bases: dict[str, Base] = {}
    if not (settings and settings.by == "model"):
        bases = await asyncio.to_thread(
            lambda: {i.id: _checked(suite, i, dataset.base_by_rule(i)) for i in dataset.items}
        )
    if writer := suite.writer:
        items = [item for item in dataset.items if item.id not in bases or bases[item.id].problem]
        requests = [
            Request(
                opening(writer.system, suite.prompts.render("write_base", item.question)),
                writer.temperature,
                writer.max_tokens,
            )
            for item in items
        ]
        calls = await door.to(writer).fetch(requests, timeless=True)
        for item, call in zip(items, calls, strict=True):
            bases[item.id] = _written(suite, item, call, writer.label)
    return bases


def base_rows(
    suite: Suite, dataset: Dataset, bases: Mapping[str, Base]
) -> Iterator[dict[str, Any]]:
    ballot = suite.benchmark.ballot
    for item in dataset.items if bases else ():
        question, problem, source, *_ = bases[item.id]
        yield {
            "item": item.id,
            "source": source,
            "question": question and suite.prompts.render("base", question),
            "problem": problem,
            "ballot": ballot and ballot.id(item),
            "sheet": ballot and question and json.dumps(ballot.sheet_text(item, question)),
        }
