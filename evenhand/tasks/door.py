"""The one door that every model call goes through: request, store look-up, model, store."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

from evenhand.errors import StoreError
from evenhand.experiment.schema import Experiment
from evenhand.models.budget import Allowance
from evenhand.models.driver import Driver
from evenhand.models.prices import cost
from evenhand.models.protocol import Fault, Model, Reply, Request
from evenhand.models.providers import open_model
from evenhand.models.spec import ModelSpec
from evenhand.storage.journal import Journal, fold
from evenhand.storage.store import Store
from evenhand.tasks.usage import Usage
from evenhand.workspace import Workspace

FOLD_EVERY_SECONDS = 5.0
NOT_SENT = Fault("exhausted", "not sent")


Place = Callable[[ModelSpec, Model], Model]
"""Puts a model somewhere else, such as on a cluster."""


class Call(NamedTuple):
    key: str
    result: Reply | Fault


class Door:
    """What the models of one run share. With no store, nothing is looked up or kept."""

    def __init__(
        self,
        experiment: Experiment,
        store: Store | None,
        *,
        sends: bool = True,
        place: Place | None = None,
    ) -> None:
        self.epoch = experiment.epoch
        self.store = store
        self.sends = sends
        self.allowance = Allowance(experiment.budget)
        self.results: dict[str, asyncio.Future[Reply | Fault]] = {}
        self.usage: dict[str, Usage] = {}
        self.callers: dict[str, Caller] = {}
        self.run_id: str | None = None
        self.journal: Journal | None = None
        self.transcript: list[dict[str, Any]] | None = None
        """Set it to a list to have each call noted there."""
        self._place = place

    def to(self, spec: ModelSpec) -> "Caller":
        if (settings := spec.model_dump_json()) not in self.callers:
            model = open_model(spec, Workspace.current().home / "batches")
            self.callers[settings] = Caller(
                self, spec, self._place(spec, model) if self._place else model
            )
        return self.callers[settings]

    @asynccontextmanager
    async def recording(self, run_id: str) -> AsyncIterator[None]:
        """Keep each reply from now on, and fold them into the store as the run goes."""
        self.run_id = run_id
        self.journal = Journal(self.store.workspace, run_id) if self.store else None
        folding = asyncio.create_task(self._fold_regularly())
        try:
            yield
        finally:
            folding.cancel()
            if self.journal:
                self.journal.close()

    async def fold(self, wait: float | None = None) -> None:
        if self.store and self.journal:
            await asyncio.to_thread(fold, self.store.workspace, self.journal.rotate(), wait)

    async def _fold_regularly(self) -> None:
        while True:
            await asyncio.sleep(FOLD_EVERY_SECONDS)
            with suppress(StoreError):  # the journal keeps them until the store is free again
                await self.fold(wait=1.0)

    async def aclose(self) -> None:
        for caller in self.callers.values():
            await caller.model.aclose(replies_kept=bool(self.journal and self.journal.intact))


class Caller:
    """The door, for one model."""

    def __init__(self, door: Door, spec: ModelSpec, model: Model) -> None:
        self._door = door
        self.spec = spec
        self.model = model
        self.driver = Driver(spec, model, door.allowance)
        self.usage = door.usage.setdefault(spec.label, Usage(self.driver.price))
        self.unsent: list[Request] = []
        """What a door that doesn't send would have sent."""

    async def fetch(self, requests: Sequence[Request], *, timeless: bool = False) -> list[Call]:
        """A result for each request. A timeless one is the same in every epoch."""
        epoch = "" if timeless else self._door.epoch
        keys = [request.key(self.model.identity, epoch) for request in requests]
        results = self._door.results
        new = {
            key: request for key, request in zip(keys, requests, strict=True) if key not in results
        }
        loop = asyncio.get_running_loop()
        results.update({key: loop.create_future() for key in new})
        self.usage.wanted += len(new)

        if new and self._door.store:
            for key, *fields in await asyncio.to_thread(self._door.store.replies, list(new)):
                del new[key]
                results[key].set_result(reply := Reply(*fields))
                self.usage.count_stored(reply)
        if self._door.sends:
            await self._send(new, epoch)
        else:
            self.unsent += new.values()
            for key in new:
                results[key].set_result(NOT_SENT)
        calls = [Call(key, await results[key]) for key in keys]
        if self._door.transcript is not None:
            self._door.transcript += [
                {"messages": request.chat, "reply": call.result.text}
                for request, call in zip(requests, calls, strict=True)
                if isinstance(call.result, Reply)
            ]
        return calls

    async def _send(self, requests: Mapping[str, Request], epoch: str) -> None:
        def deliver(key: str, result: Reply | Fault) -> None:
            if isinstance(result, Reply):
                self._keep(key, requests[key], result, epoch)
            self.usage.count_sent(result)
            if not (future := self._door.results[key]).done():
                future.set_result(result)

        await self.driver.send(requests, deliver)

    def _keep(self, key: str, request: Request, reply: Reply, epoch: str) -> None:
        if self._door.journal is None:
            return
        self._door.journal.append(
            {
                "key": key,
                "run_id": self._door.run_id,
                "model": self.spec.label,
                "messages": request.chat,
                "settings": request.settings(self.model.identity, epoch),
                "reply": reply.text,
                "finish_reason": reply.finish_reason,
                "top_tokens": reply.top_tokens,
                "note": reply.note,
                "model_version": reply.model_version,
                "input_tokens": reply.input_tokens,
                "output_tokens": reply.output_tokens,
                "cost_usd": cost(self.driver.price, reply.input_tokens, reply.output_tokens),
                "latency_ms": reply.latency_ms,
                "created_at": time.time(),
            }
        )
