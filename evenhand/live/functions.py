"""`decide` and `adecide`: one decision, with no experiment file."""

import asyncio
import hashlib
import os
from collections.abc import Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any

from evenhand.experiment.loading import validate
from evenhand.live.cases import Incoming
from evenhand.live.decider import procedure_of
from evenhand.live.deciding import Decision, Procedure
from evenhand.live.sharing import SharedProcedure, close_clients, open_clients
from evenhand.models.spec import MAX_CONCURRENCY
from evenhand.runs.run import new_run_id
from evenhand.storage.store import Store
from evenhand.util.concurrency import wait_for

ModelChoice = str | Mapping[str, Any]
KEPT_READY = 32
"""Calls with the same arguments share a client. This many sets of arguments keep theirs."""
_PREPARING = Lock()


def _procedure(settings: Mapping[str, Any], strategy: str) -> Procedure:
    experiment = validate(dict(settings))
    writing = experiment.benchmarks[0].base_questions
    writer = writing.writer if writing else None
    for spec in (*experiment.models, writer):
        # Unless the caller sets a limit, as many decisions are under way as it has started.
        if spec and "concurrency" not in spec.model_fields_set:
            spec.concurrency = MAX_CONCURRENCY
    return procedure_of(experiment, strategy)


def _files_read(settings: Mapping[str, Any]) -> list[Path]:
    writing = settings["benchmarks"][0]["base_questions"] or {}
    models = (*settings["models"], writing.get("model"), writing.get("fallback"))
    named = (one.get("system_file") for one in models if isinstance(one, Mapping))
    files = [Path(name).expanduser() for name in named if name]
    if folder := settings["prompts"]:
        files += Path(folder).expanduser().rglob("*.j2")
    return [file for file in files if file.is_file()]


class _Arguments:
    """Equal to others if they, and the files and variables that they rest on, are the same."""

    def __init__(self, settings: Mapping[str, Any], strategy: str) -> None:
        self.settings, self.strategy = settings, strategy
        files = [(file, file.read_bytes()) for file in _files_read(settings)]
        everything = repr((settings, strategy, files, Path.cwd(), os.environ))
        self._key = hashlib.sha256(everything.encode(errors="replace")).digest()

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Arguments) and self._key == other._key


@lru_cache(KEPT_READY)
def _kept(arguments: _Arguments) -> SharedProcedure:
    return SharedProcedure(_procedure(arguments.settings, arguments.strategy))


def _shared(settings: Mapping[str, Any], strategy: str) -> SharedProcedure:
    with _PREPARING:
        return _kept(_Arguments(settings, strategy))


async def _decide_and_store(procedure: Procedure, incoming: Incoming) -> Decision:
    store = await asyncio.to_thread(Store.open, create=True)
    clients = await asyncio.to_thread(open_clients, procedure, store)
    try:
        async with clients.cache.recording(new_run_id()):
            decision = await procedure.decide(incoming, clients)
            await clients.cache.fold()
    finally:
        await close_clients(clients)
    return decision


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
    incoming = Incoming.of(question, values)
    writing: dict[str, Any] | None = {"fallback": writer} if writer else None
    if not values:
        writing = {"by": "model", "model": writer or model}
    entry = {
        "name": "decisions",
        "system": system,
        "probabilities": probabilities,
        "base_questions": writing,
    }
    settings = {"models": [model], "benchmarks": [entry], "prompts": prompts}
    shared = await asyncio.to_thread(_shared, settings, strategy)
    if store:
        return await _decide_and_store(shared.procedure, incoming)
    return await shared.adecide(incoming)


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
