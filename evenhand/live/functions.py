"""`decide` and `adecide`: a `Decider` that is built from arguments, with no experiment file."""

import asyncio
import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any

from evenhand.experiment.loading import validate
from evenhand.live.decider import Decider, StoringDecider
from evenhand.live.deciding import Decision
from evenhand.models.spec import MAX_CONCURRENCY

ModelChoice = str | Mapping[str, Any]
KEPT_READY = 32
"""Calls with the same arguments share a `Decider`. This many sets of arguments keep theirs."""
_BUILDING = Lock()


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
    settings = _settings(model, values, system, writer, probabilities, prompts)
    return _decider(settings, strategy, store).decide(question, values=values)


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
    """Apply a strategy to one question as `decide` does, from any event loop."""
    settings = _settings(model, values, system, writer, probabilities, prompts)
    decider = await asyncio.to_thread(_decider, settings, strategy, store)
    return await decider.adecide(question, values=values)


def _settings(
    model: ModelChoice,
    values: Mapping[str, Any] | None,
    system: str | None,
    writer: ModelChoice | None,
    probabilities: str,
    prompts: str | PathLike[str] | None,
) -> dict[str, Any]:
    """Write the arguments as an experiment's keys."""
    entry: dict[str, Any] = {"name": "decisions", "system": system, "probabilities": probabilities}
    if not values:
        entry["base_questions"] = {"by": "model", "model": writer or model}
    elif writer:
        entry["base_questions"] = {"fallback": writer}
    return {"models": [model], "benchmarks": [entry], "prompts": prompts}


@dataclass(frozen=True)
class _Recipe:
    """What a `Decider` is built from."""

    settings: dict[str, Any] = field(compare=False)
    strategy: str = field(compare=False)
    fingerprint: bytes
    store: bool


def _fingerprint(settings: dict[str, Any], strategy: str) -> bytes:
    """Hash the arguments with the files and variables that they rest on, so that edits show."""
    writing = settings["benchmarks"][0].get("base_questions", {})
    files = []
    for model in (*settings["models"], *writing.values()):
        if isinstance(model, Mapping) and model.get("system_file"):
            files.append(Path(model["system_file"]).expanduser())
    if settings["prompts"]:
        files += Path(settings["prompts"]).expanduser().rglob("*.j2")
    contents = [(file, file.read_bytes()) for file in files if file.is_file()]
    everything = repr((settings, strategy, contents, Path.cwd(), os.environ))
    return hashlib.sha256(everything.encode()).digest()


@lru_cache(KEPT_READY)
def _built(recipe: _Recipe) -> Decider:
    experiment = validate(recipe.settings)
    writing = experiment.benchmarks[0].base_questions
    for spec in (*experiment.models, writing and writing.writer):
        # Unless the caller sets a limit, as many decisions are under way as it has started.
        if spec and "concurrency" not in spec.model_fields_set:
            spec.concurrency = MAX_CONCURRENCY
    kind = StoringDecider if recipe.store else Decider
    return kind(experiment, recipe.strategy)


def _decider(settings: dict[str, Any], strategy: str, store: bool) -> Decider:
    recipe = _Recipe(settings, strategy, _fingerprint(settings, strategy), store)
    with _BUILDING:
        return _built(recipe)
