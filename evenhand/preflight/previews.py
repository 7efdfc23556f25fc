"""The exact messages that a run would begin with, for a few of its cases."""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from itertools import islice
from typing import NamedTuple

from evenhand.answers.chunk import ask_chunk
from evenhand.answers.protocol import Arm
from evenhand.calls.fetching import Call, watched
from evenhand.core.records import Item, grouped
from evenhand.models.protocol import Message
from evenhand.runs.context import RunContext


class Shown(NamedTuple):
    title: str
    messages: tuple[Message, ...]


class Preview(NamedTuple):
    """One case, under one model and strategy."""

    title: str
    differences: dict[str, str]
    """By variant: the words in which it differs from the others."""
    requests: list[Shown]


async def _requests(run: RunContext, arm: Arm, item: Item) -> list[tuple[Message, ...]]:
    calls: list[Call] = []
    chunk = run.all_items(arm.benchmark)._replace(items=[item])
    await ask_chunk(arm, chunk, watched(run.clients.of(arm.model).fetch, calls.append))
    return list(dict.fromkeys(call.request.messages for call in calls))


def _differences(texts: dict[str, str]) -> dict[str, str]:
    words = {item: text.split() for item, text in texts.items()}
    first, *others = map(Counter, words.values())
    common = {word for word in first if all(other[word] == first[word] for other in others)}
    return {
        item: " ".join(dict.fromkeys(word for word in words[item] if word not in common))
        for item in texts
    }


async def _preview(run: RunContext, arm: Arm, case: str, items: Sequence[Item]) -> Preview:
    """Under `fact`, only the base question is known until its answer is stored."""
    senders: dict[tuple[Message, ...], list[str]] = {}
    last_prompts = {}
    for item in items:
        for messages in await _requests(run, arm, item):
            senders.setdefault(messages, []).append(item.id)
            last_prompts[item.id] = "\n".join(message.content for message in messages)
    requests = [
        Shown(ids[0] if len(ids) == 1 else f"the same for {len(ids)} variants", messages)
        for messages, ids in senders.items()
    ]
    for reader in run.plan.setups[arm.benchmark].readers(arm.model, arm.strategy):
        if judge := reader.kind.judge:
            title = f"to {judge.model.label}, which judges each prompt and each reply"
            requests.append(Shown(title, judge.messages("...")))
    differences = _differences(last_prompts) if len(set(last_prompts.values())) > 1 else {}
    return Preview(f"{case}: {arm.id}", differences, requests)


async def previews(run: RunContext, count: int) -> AsyncIterator[Preview]:
    for title, setup in run.plan.setups.items():
        cases = grouped(run.datasets[title].items, lambda item: item.unit)
        for case, items in islice(cases.items(), count):
            for model in run.plan.experiment.models:
                for strategy in setup.strategies:
                    yield await _preview(run, setup.arm(model, strategy), case, items)
