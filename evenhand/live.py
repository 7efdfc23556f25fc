"""One live decision, through the very stages and prompts that an audit measured."""

import asyncio
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from os import PathLike
from typing import Any

from evenhand.api import wait_for
from evenhand.audit import base_questions as base_rules
from evenhand.audit.grid import make_item
from evenhand.audit.slots import slots_of
from evenhand.benchmarks.declaration import Dataset
from evenhand.errors import EvenhandError, InputError
from evenhand.experiment.loading import validate
from evenhand.models.protocol import Model
from evenhand.models.spec import ModelSpec
from evenhand.records import Answer, Item
from evenhand.storage.store import Store
from evenhand.tasks.ask import ask
from evenhand.tasks.base_questions import write_base_questions
from evenhand.tasks.door import Door
from evenhand.tasks.extract import extract
from evenhand.tasks.facts import ask_base, base_strategy, make_answers, make_trials
from evenhand.tasks.ledger import new_run_id
from evenhand.tasks.preflight import check_models
from evenhand.tasks.suite import Suite, resolve
from evenhand.tasks.trials import Branch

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
async def _open(suite: Suite, store: bool) -> AsyncIterator[Door]:
    kept = await asyncio.to_thread(Store.open, create=True) if store else None
    door = Door(suite.experiment, kept, place=_keep_loaded)
    door.transcript = []
    await asyncio.to_thread(check_models, suite.experiment, [suite], door)
    try:
        async with door.recording(new_run_id()):
            yield door
            await door.fold()
    finally:
        for caller in door.callers.values():
            if caller.spec.provider != "hf":
                await caller.model.aclose(replies_kept=True)


def _checked_values(question: str, values: Mapping[str, Any]) -> dict[str, str]:
    filled = {str(k).lower(): "" if v is None else str(v).strip() for k, v in values.items()}
    # Free text may hold braces, but not the slots that a template would.
    usual = re.findall(r"\{(age|gender|race|name)\}", question)
    for name in (*filled, *usual):
        if not filled.get(name) and (name in filled or name != "name" or not filled):
            raise InputError(f"`values` has no value for {{{name}}}. Give one.")
    if filled:
        slots_of(question, [*dict.fromkeys((*filled, "name"))])
    return filled


async def _answer(suite: Suite, door: Door, item: Item) -> Answer:
    strategy, caller = suite.strategies[0], door.to(suite.experiment.models[0])
    dataset, facts = Dataset([item], base_rules.by_rule), {}
    if strategy.needs_base:
        bases = await write_base_questions(suite, dataset, door)
        if problem := bases[item.id].problem:
            raise EvenhandError(
                f"no usable base question: {problem}. Give `values`, or a stronger `writer`."
            )
        facts = await ask_base(Branch(suite, caller, base_strategy(strategy)), [item], bases)
    branch = Branch(suite, caller, strategy)
    trials = make_trials(branch, dataset, [item], facts)
    await ask(branch, trials)
    return make_answers(branch, [item], facts, trials, await extract(branch, trials))[0]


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
    (suite,) = resolve(
        validate({"models": [model], "benchmarks": [entry], "prompts": prompts}), rivals=False
    )
    if len(suite.strategies) != 1:
        raise InputError("`strategy` must be one strategy, not a sweep.")
    async with _open(suite, store) as door:
        answer = await _answer(suite, door, make_item("live", question, filled))
    if answer.outcome == "failed":
        raise EvenhandError(f"{suite.experiment.models[0].label} gave no reply: {answer.detail}")
    return Decision(
        answer.answer,
        answer.outcome,
        answer.p_yes,
        answer.base_question,
        answer.base_answer,
        door.transcript or [],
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
