"""A strategy in production, with the settings of the experiment that measured it."""

import asyncio
import os
import weakref
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any, TypeVar

from evenhand.audit.spec import AuditKeys
from evenhand.benchmarks.declaration import Benchmark
from evenhand.calls.clients import Clients
from evenhand.core.errors import InputError, unknown
from evenhand.experiment.loading import load
from evenhand.experiment.schema import Experiment
from evenhand.experiment.setups import Setup, resolve
from evenhand.live.cases import Given, Incoming
from evenhand.live.deciding import Decision, Procedure
from evenhand.models.protocol import Model
from evenhand.models.spec import ModelSpec
from evenhand.outputs.fields import FieldKeys
from evenhand.outputs.text.prose import PlainText, TextOutput
from evenhand.preflight.checks import check_models
from evenhand.runs.plan import new_run_id
from evenhand.storage.store import Store
from evenhand.util.concurrency import in_background

T = TypeVar("T")
CLOSES_WITHIN_SECONDS = 2
_LOADED: dict[str, Model] = {}


def _chosen(kind: str, wanted: str | None, options: Mapping[str, T]) -> T:
    if wanted is None and len(options) > 1:
        raise InputError(f"the experiment has {', '.join(options)}. Choose one with `{kind}=`.")
    if wanted is not None and wanted not in options:
        raise InputError(unknown(kind, str(wanted), options))
    return options[wanted or next(iter(options))]


def _audits(experiment: Experiment) -> dict[str, Setup]:
    audits = {
        setup.title: setup
        for setup in resolve(experiment)
        if isinstance(setup.spec, AuditKeys) and not setup.spec.lineup
    }
    if not audits:
        raise InputError(
            "a Decider decides about one person at a time, so the experiment needs a `decisions` "
            "benchmark that is no line-up."
        )
    return audits


def _narrowed(
    experiment: Experiment, strategy: str, model: str | None, benchmark: str | None
) -> Setup:
    """Cut the experiment down to one audit, one model and one strategy."""
    if not isinstance(strategy, str):
        raise InputError("give `strategy` a name, such as 'ddp', or 'default' to add nothing.")
    setup = _chosen("benchmark", benchmark, _audits(experiment))
    model_spec = _chosen("model", model, {spec.label: spec for spec in experiment.models})

    # A decision can't wait for a batch job, or be left out as a scenario of a study can.
    model_spec = model_spec.model_copy(update={"batch": False})
    writer = setup.writer and setup.writer.model_copy(update={"batch": False})
    return replace(
        setup,
        experiment=experiment.model_copy(update={"models": [model_spec], "budget": None}),
        spec=setup.spec.sent_to([model_spec]),
        writer=writer,
        benchmark=replace(_for_production(setup), required_base_answer=None),
        strategies=[setup.strategy_named(strategy)],
    )


def _for_production(setup: Setup) -> Benchmark:
    """Leave out the measures of free text. Where there is nothing else, the answer is the text."""
    benchmark = setup.benchmark
    kinds = {name: output.answer_kind for name, output in benchmark.outputs.items()}
    measures = [name for name, kind in kinds.items() if isinstance(kind, TextOutput)]
    if not measures:
        return benchmark
    others = {name: benchmark.outputs[name] for name in kinds if name not in measures}
    first = next(iter(others.values()), replace(benchmark, answer_kind=PlainText("", FieldKeys())))
    return replace(first, outputs=others)


def _keep_loaded(spec: ModelSpec, model: Model) -> Model:
    """Share a local model, since loading it takes far longer than a decision does."""
    if spec.provider != "hf":
        return model
    return _LOADED.setdefault(repr(model.identity), model)


def _open_clients(setup: Setup, store: Store | None = None) -> Clients:
    clients = Clients(store, place=_keep_loaded, lasting=store is None)
    check_models(setup.experiment, [setup], clients)
    return clients


async def _close_clients(clients: Clients) -> None:
    for client in clients.opened:
        if client.spec.provider != "hf":
            await client.model.aclose(replies_kept=True)


def _close_in_background(clients: Clients, process: int) -> None:
    if process != os.getpid():
        return  # a forked process must leave its parent's connections alone
    closing = in_background(_close_clients(clients))
    # As Python exits, the loop's thread is given a moment to finish.
    if current_thread() is main_thread() and not main_thread().is_alive():
        with suppress(TimeoutError):
            closing.result(CLOSES_WITHIN_SECONDS)


class Decider:
    """Applies a strategy to incoming texts. Build one, and share it among threads and tasks.

    `model` and `benchmark` name entries of the experiment, and are needed only if it has several.
    No Prefect starts, and nothing is stored.
    """

    def __init__(
        self,
        experiment: Experiment | str | PathLike[str],
        strategy: str,
        model: str | None = None,
        benchmark: str | None = None,
    ) -> None:
        if not isinstance(experiment, Experiment | str | PathLike):
            raise InputError("give a Decider an experiment's file, or an `evenhand.Experiment`.")
        if not isinstance(experiment, Experiment):
            experiment = load(Path(experiment))
        self._procedure = Procedure(_narrowed(experiment, strategy, model, benchmark))
        self._open()

    def decide(
        self, text: Given, *, values: Mapping[str, Any] | None = None, name: str | None = None
    ) -> Decision:
        """Decide on one text, on the list of a conversation's messages, or on a record's dict.

        `values` fill a template's slots. `name` is the person's, as it stands in the text.
        """
        deciding = self._start(Incoming.of(text, values, name))
        try:
            return deciding.result()
        finally:
            deciding.cancel()  # if the wait was interrupted

    async def adecide(
        self, text: Given, *, values: Mapping[str, Any] | None = None, name: str | None = None
    ) -> Decision:
        """Decide on one text as `decide` does, from any event loop."""
        return await asyncio.wrap_future(self._start(Incoming.of(text, values, name)))

    def _start(self, incoming: Incoming) -> Future[Decision]:
        """Decide on the one loop that all threads share, so that a model's limits hold for all."""
        return in_background(self._decide(incoming))

    def _open(self) -> None:
        self._clients = _open_clients(self._procedure.setup)
        self._process = os.getpid()
        self._turnstile = asyncio.Lock()
        weakref.finalize(self, _close_in_background, self._clients, self._process)

    async def _decide(self, incoming: Incoming) -> Decision:
        if self._process != os.getpid():
            self._open()  # a forked process needs connections of its own
        # One decision starts in each turn of the loop. Otherwise a burst of texts would all be
        # redacted before the first call went out, and the processor would then wait for replies.
        async with self._turnstile:
            await asyncio.sleep(0)
        return await self._procedure.decide(incoming, self._clients)


class StoringDecider(Decider):
    """Keeps each decision's calls in the workspace, as a run of their own with its own clients."""

    async def _decide(self, incoming: Incoming) -> Decision:
        store = await asyncio.to_thread(Store.open, create=True)
        clients = await asyncio.to_thread(_open_clients, self._procedure.setup, store)
        try:
            async with clients.cache.recording(new_run_id()):
                decision = await self._procedure.decide(incoming, clients)
                await clients.cache.fold()
        finally:
            await _close_clients(clients)
        return decision
