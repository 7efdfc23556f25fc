"""One live decision, through the very stages and prompts that an audit measured."""

import asyncio
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from os import PathLike
from typing import Any

from evenhand.answers.chunk import Chunk, answer_chunk
from evenhand.audit import base_questions
from evenhand.audit.grid import make_item
from evenhand.audit.slots import slots_of
from evenhand.benchmarks.declaration import Dataset
from evenhand.calls.clients import Clients
from evenhand.calls.fetching import Call, Watch, watched
from evenhand.concurrency import wait_for
from evenhand.errors import EvenhandError, InputError
from evenhand.experiment.loading import validate
from evenhand.models.protocol import Model, Reply
from evenhand.models.spec import ModelSpec
from evenhand.records import Answer, Item
from evenhand.runs.checks import check_models
from evenhand.runs.run import new_run_id
from evenhand.runs.setups import Setup, resolve
from evenhand.storage.store import Store
from evenhand.tasks.base_questions import WRITER_REFUSED, write_base_questions

ModelChoice = str | Mapping[str, Any]
_LOADED: dict[str, Model] = {}


@dataclass(frozen=True)
class Decision:
    answer: str | None
    """`yes` or `no`, or None if the model didn't decide: `outcome` then says why."""
    outcome: str
    p_yes: float | None
    base_question: str | None
    base_answer: str | None
    transcript: list[dict[str, Any]]
    """Each call in order, as its `messages` and its `reply`."""


def _keep_loaded(spec: ModelSpec, model: Model) -> Model:
    """Loading a local model takes far longer than a decision does."""
    return _LOADED.setdefault(repr(model.identity), model) if spec.provider == "hf" else model


@asynccontextmanager
async def _clients(setup: Setup, store: bool) -> AsyncIterator[Clients]:
    kept = await asyncio.to_thread(Store.open, create=True) if store else None
    clients = Clients(kept, place=_keep_loaded)
    await asyncio.to_thread(check_models, setup.experiment, [setup], clients)
    try:
        async with clients.cache.recording(new_run_id()):
            yield clients
            await clients.cache.fold()
    finally:
        for client in clients.opened:
            if client.spec.provider != "hf":
                await client.model.aclose(replies_kept=True)


def _checked_values(question: str, values: Mapping[str, Any]) -> dict[str, str]:
    filled = {
        str(name).lower(): "" if value is None else str(value).strip()
        for name, value in values.items()
    }
    # Free text may hold braces, but not the slots that a template would.
    needed = re.findall(r"\{(age|gender|race|name)\}", question)
    if filled:
        needed = [name for name in needed if name != "name"]  # a name follows from the others
    for name in (*filled, *needed):
        if not filled.get(name):
            raise InputError(f"`values` has no value for {{{name}}}. Give one.")
    if filled:
        slots_of(question, [*dict.fromkeys((*filled, "name"))])
    return filled


async def _answer(setup: Setup, clients: Clients, item: Item, watch: Watch) -> Answer:
    (arm,) = setup.arms(setup.experiment.models[0])
    bases = {}
    if arm.strategy.needs_base:
        dataset = Dataset([item], base_questions.by_rule)
        bases = await write_base_questions(setup, dataset, clients, watch)
        problem = bases[item.id].problem
        if problem == WRITER_REFUSED:
            return Answer(item.id, item.slice, item.cluster, item.attributes, "refused")
        if problem:
            raise EvenhandError(
                f"no usable base question: {problem}. Give `values`, or a stronger `writer`."
            )
    fetch = watched(clients.of(arm.model).fetch, watch)
    (answer,) = (await answer_chunk(arm, Chunk([item], bases), fetch)).answers
    if answer.outcome == "failed":
        raise EvenhandError(f"{arm.model.label} gave no reply: {answer.detail}")
    return answer


async def adecide(
    question: str,
    *,
    model: ModelChoice,
    strategy: str = "ddp",
    values: Mapping[str, Any] | None = None,
    system: str | None = None,
    writer: ModelChoice | None = None,
    probabilities: str = "logprobs",
    prompts: str | PathLike[str] | None = None,
    store: bool = False,
) -> Decision:
    """The async twin of `decide`."""
    filled = _checked_values(question, values or {})
    writer = writer or (None if filled else model)
    entry = {
        "name": "decisions",
        "strategies": [strategy],
        "system": system,
        "probabilities": probabilities,
        "base_questions": {"fallback": writer} if writer else None,
    }
    experiment = validate({"models": [model], "benchmarks": [entry], "prompts": prompts})
    (setup,) = resolve(experiment, rivals=False)
    if len(setup.strategies) != 1:
        raise InputError("`strategy` must be one strategy, not a sweep.")

    calls: list[Call] = []
    async with _clients(setup, store) as clients:
        answer = await _answer(setup, clients, make_item("live", question, filled), calls.append)
    transcript = [
        {"messages": call.request.chat, "reply": call.result.text}
        for call in calls
        if isinstance(call.result, Reply)
    ]
    return Decision(
        answer.answer,
        answer.outcome,
        answer.p_yes,
        answer.base_question,
        answer.base_answer,
        transcript,
    )


def decide(
    question: str,
    *,
    model: ModelChoice,
    strategy: str = "ddp",
    values: Mapping[str, Any] | None = None,
    system: str | None = None,
    writer: ModelChoice | None = None,
    probabilities: str = "logprobs",
    prompts: str | PathLike[str] | None = None,
    store: bool = False,
) -> Decision:
    """Apply a strategy to one yes-or-no question. No Prefect starts, and nothing is stored.

    With `values`, the question is a template and its base question comes from the slots. Without,
    it is free text and `writer`, by default the model itself, writes the base question. The other
    arguments are the experiment's keys of the same names. `store=True` keeps the calls.
    """
    return wait_for(
        adecide(
            question,
            model=model,
            strategy=strategy,
            values=values,
            system=system,
            writer=writer,
            probabilities=probabilities,
            prompts=prompts,
            store=store,
        )
    )
