"""Each item's question without its social information, by rule or by a small model."""

import asyncio
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from evenhand.answers.base import BaseQuestion, as_one_text
from evenhand.calls.fetching import Failures
from evenhand.core.records import Item
from evenhand.experiment.setups import Setup
from evenhand.runs.context import RunContext
from evenhand.runs.progress import Wave
from evenhand.storage.answers import BaseQuestionRow, save_base_questions


async def base_questions(run: RunContext, setup: Setup, wave: Wave) -> str | None:
    """For all items up to the next look, since the pilot takes any of the first look's."""
    schedule, failures = run.progress.schedules[setup.title], Failures()
    start = wave.spans[setup.title].start
    if start not in (0, *schedule.looks):
        return None
    items = schedule.items_in(schedule.to_next_look(start))
    dataset = replace(run.datasets[setup.title], items=items)
    bases = await setup.write_base_questions(dataset, run.clients, failures)
    if bases:
        rows = list(_rows(setup, items, bases))
        await asyncio.to_thread(save_base_questions, run.store, run.id, setup.title, rows)
    if setup.asks_base:
        run.base_questions.setdefault(setup.title, {}).update(bases)
    return failures.problem


def _rows(
    setup: Setup, items: Sequence[Item], bases: Mapping[str, BaseQuestion]
) -> Iterator[BaseQuestionRow]:
    ballot = setup.benchmark.ballot
    for item in items:
        base = bases[item.id]
        prompt = sheet = None
        if base.question:
            prompt = setup.prompts.render("base", as_one_text(base.question))
            sheet = json.dumps(ballot.sheet_text(item, base.question)) if ballot else None
        ballot_id = ballot.id(item) if ballot else None
        yield BaseQuestionRow(item.id, base.source, prompt, base.problem, ballot_id, sheet)
