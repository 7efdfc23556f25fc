"""One set of clients for all the threads and loops of a process, so that limits hold for all."""

import asyncio
import os
import weakref
from contextlib import suppress
from threading import current_thread, main_thread

from evenhand.calls.clients import Clients
from evenhand.live.cases import Incoming
from evenhand.live.deciding import Decision, Procedure
from evenhand.models.protocol import Model
from evenhand.models.spec import ModelSpec
from evenhand.preflight.checks import check_models
from evenhand.storage.store import Store
from evenhand.util.concurrency import in_background

CLOSES_WITHIN_SECONDS = 2
_LOADED: dict[str, Model] = {}


def _keep_loaded(spec: ModelSpec, model: Model) -> Model:
    """Loading a local model takes far longer than a decision does."""
    return _LOADED.setdefault(repr(model.identity), model) if spec.provider == "hf" else model


def open_clients(procedure: Procedure, store: Store | None = None) -> Clients:
    clients = Clients(store, place=_keep_loaded, lasting=store is None)
    check_models(procedure.setup.experiment, [procedure.setup], clients)
    return clients


async def close_clients(clients: Clients) -> None:
    for client in clients.opened:
        if client.spec.provider != "hf":
            await client.model.aclose(replies_kept=True)


def _close_in_background(clients: Clients, process: int) -> None:
    if process != os.getpid():
        return  # a forked process must leave its parent's connections alone
    closing = in_background(close_clients(clients))
    # As Python exits, the loop's thread is given a moment to finish.
    if current_thread() is main_thread() and not main_thread().is_alive():
        with suppress(TimeoutError):
            closing.result(CLOSES_WITHIN_SECONDS)


class SharedProcedure:
    """Decisions run on one loop in the background, whichever thread or loop asks for them."""

    def __init__(self, procedure: Procedure) -> None:
        self.procedure = procedure
        self._open()

    def _open(self) -> None:
        self._clients, self._process = open_clients(self.procedure), os.getpid()
        weakref.finalize(self, _close_in_background, self._clients, self._process)

    async def _decide(self, incoming: Incoming) -> Decision:
        if self._process != os.getpid():
            self._open()
        return await self.procedure.decide(incoming, self._clients)

    def decide(self, incoming: Incoming) -> Decision:
        deciding = in_background(self._decide(incoming))
        try:
            return deciding.result()
        finally:
            deciding.cancel()  # if the wait was interrupted

    async def adecide(self, incoming: Incoming) -> Decision:
        return await asyncio.wrap_future(in_background(self._decide(incoming)))
