"""A client for each model of a run."""

import asyncio
import json
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from secrets import token_hex
from typing import Any

from evenhand.calls.cache import NoCache, Pending, ReplyCache
from evenhand.calls.cuts import Cuts
from evenhand.calls.fetching import Call
from evenhand.calls.usage import Usage
from evenhand.core.errors import StoreError
from evenhand.models.adapting import as_sent, overrules_user
from evenhand.models.batches import BatchModel
from evenhand.models.budget import Allowance
from evenhand.models.driver import Driver
from evenhand.models.protocol import AppError, Fault, Model, Reply, Request, keys_of
from evenhand.models.providers import open_model
from evenhand.models.replayed import ReplayedApp
from evenhand.models.secrets import without_typed_secrets
from evenhand.models.spec import Budget, ModelSpec
from evenhand.storage.store import Store
from evenhand.util.workspace import Workspace

NOT_SENT = Fault("exhausted", "not sent")
LATE_SECONDS = 10
_log = logging.getLogger("evenhand")

Place = Callable[[ModelSpec, Model], Model]
"""Puts a model somewhere else, such as on a cluster."""


class Clients:
    """What the models of one run share. With `sends` off, a missing reply is `NOT_SENT`.

    Clients that are `lasting` serve many decisions. They remember no reply, and no outage.
    """

    def __init__(
        self,
        store: Store | None,
        *,
        epoch: str = "",
        budget: Budget | None = None,
        sends: bool = True,
        place: Place | None = None,
        lasting: bool = False,
        is_rerun: bool = False,
    ) -> None:
        self.cache = NoCache() if lasting else ReplyCache(store)
        self.lasting = lasting
        self.epoch = epoch
        self.sends = sends
        self.allowance = Allowance(budget)
        self.usage: dict[str, Usage] = {}
        """By the models' labels."""
        self.builds: dict[str, str] = defaultdict(token_hex)
        """By label, for models that can change: which lot of their replies this run adds to."""
        self._place = place
        self._is_rerun = is_rerun
        self._closed = False
        self._clients: dict[str, Client] = {}

    @property
    def opened(self) -> list["Client"]:
        return list(self._clients.values())

    def of(self, spec: ModelSpec) -> "Client":
        settings = spec.model_dump_json()
        if settings not in self._clients:
            self._clients[settings] = Client(self, spec, self._open(spec))
        return self._clients[settings]

    def _open(self, spec: ModelSpec) -> Model:
        if self._is_rerun and spec.is_app and spec.can_change:
            return ReplayedApp(spec)
        model = open_model(spec, Workspace.current().home / "batches")
        return self._place(spec, model) if self._place else model

    async def aclose(self) -> None:
        if self._closed:
            return
        self._closed = True
        await self._wait_for_late_replies()
        for client in self.opened:
            await client.aclose()

    async def _wait_for_late_replies(self) -> None:
        """Let the calls end that were under way at a stop. They are paid for all the same."""
        late = [task for client in self.opened for task in client.driver.late]
        if waiting := [task for task in late if not task.done()]:
            _log.info("Waiting up to %d s for %d calls under way.", LATE_SECONDS, len(waiting))
            await asyncio.wait(waiting, timeout=LATE_SECONDS)
        for task in late:
            task.cancel()
        await asyncio.gather(*late, return_exceptions=True)


class Client:
    def __init__(self, shared: Clients, spec: ModelSpec, model: Model) -> None:
        self._shared = shared
        self._cache = shared.cache
        self.spec = spec
        self.model = model
        self.identity = dict(model.identity)
        if spec.version and not spec.is_app:  # an app's identity has it already
            self.identity["given_version"] = spec.version
        self._stored_identity = without_typed_secrets(self.identity)
        self.driver = Driver(
            spec,
            model,
            shared.allowance,
            lambda bill, most_usd: self.usage.count_wasted(bill, most_usd),
            keeps_late_replies=shared.cache.has_store,
        )
        self.usage: Usage = shared.usage.setdefault(
            spec.label, Usage(self.driver.tariff, spec.max_tokens)
        )
        self.met_an_outage = False
        """Whether any request was given up on for one."""
        self._cuts = None
        if spec.provider != "hf":  # there, evenhand itself sees to it that nothing is cut
            self._cuts = Cuts(spec, self._count_tokens, self._cache.is_from_earlier_run)

    @property
    def was_cut_short(self) -> bool:
        """Whether a budget or an outage stopped the model, and not its own errors."""
        return self.driver.stopped is not None and not isinstance(self.driver.stopped, AppError)

    async def aclose(self) -> None:
        if isinstance(self.model, BatchModel) and self._cache.replies_kept:
            with suppress(StoreError):
                self.model.note_stored(await self._cache.peek(self.model.uncollected))
        await self.model.aclose(replies_kept=self._cache.replies_kept)

    @property
    def _epoch(self) -> str:
        """With the model's build, since a stale reply would pass a gate."""
        shared, label = self._shared, self.spec.label
        if not self.spec.can_change:
            return shared.epoch
        if self.spec.is_app:
            return f"{shared.epoch} {shared.builds[label]}".strip()
        return shared.builds.get(label, shared.epoch)

    async def fetch(self, requests: Sequence[Request], *, any_epoch: bool = False) -> list[Call]:
        """Get a call for each request. With `any_epoch`, every epoch shares the same replies."""
        epoch = "" if any_epoch else self._epoch
        calls = await self._fetch(requests, epoch)
        while True:
            cut = await self._cuts.faults(calls) if self._cuts else {}
            stale = [
                place for place, call in enumerate(calls) if self._is_stale(call, place in cut)
            ]
            if not stale:
                break
            again = [calls[place].request for place in stale]
            again = [replace(request, attempt=request.attempt + 1) for request in again]
            for place, call in zip(stale, await self._fetch(again, epoch), strict=True):
                calls[place] = call
        for place, fault in cut.items():
            if self._cache.note_fault(calls[place].key, fault):
                self.usage.count_fault(fault)
            calls[place] = calls[place]._replace(result=fault)
        return calls

    def _is_stale(self, call: Call, is_cut: bool) -> bool:
        """Say whether an earlier run's reply should be asked for again.

        An empty reply is mostly a passing fault, and a short context may have been raised.
        """
        reply = call.result
        if isinstance(reply, Fault) or not self._cache.is_from_earlier_run(call.key):
            return False
        is_useless = is_cut or reply.is_empty or reply.is_broken_off
        return is_useless or overrules_user(self.spec, call.request, reply)

    async def _count_tokens(self, requests: Sequence[Request], may_send: bool) -> list[int | None]:
        epoch = self._epoch
        results: list[Reply | Fault | None]
        if may_send:
            results = [call.result for call in await self._fetch(requests, epoch, is_needed=False)]
        else:
            keys = keys_of(requests, self.identity, epoch)
            stored = await self._cache.peek(keys)
            results = [stored.get(key) for key in keys]
        return [result.input_tokens if isinstance(result, Reply) else None for result in results]

    async def _fetch(
        self, requests: Sequence[Request], epoch: str, *, is_needed: bool = True
    ) -> list[Call]:
        """Look up or send each request. A fault leaves the run incomplete if `is_needed`."""
        keys = keys_of(requests, self.identity, epoch)
        results: dict[str, Pending] = {}
        missing: dict[str, Request] = {}
        uncounted: set[str] = set()
        for key, request in zip(keys, requests, strict=True):
            pending = self._cache.join(key)
            if pending is None:
                pending, is_first = self._cache.claim(key)
                missing[key] = request
                if is_first:
                    uncounted.add(key)
            results[key] = pending
        self.usage.wanted += len(uncounted)

        for key, reply in (await self._cache.look_up(missing)).items():
            request = missing.pop(key)
            _settle(results[key], reply)
            self.driver.health.has_answered = True
            if key in uncounted:
                self.usage.count_stored(request, reply)
        await self._send(missing, results, epoch, is_needed)

        calls = []
        for key, request in zip(keys, requests, strict=True):
            is_new = missing.pop(key, None) is not None
            calls.append(Call(key, request, await results[key], is_new))
        return calls

    async def _send(
        self,
        requests: Mapping[str, Request],
        results: Mapping[str, Pending],
        epoch: str,
        is_needed: bool,
    ) -> None:
        def deliver(key: str, result: Reply | Fault) -> None:
            if isinstance(result, Reply):
                self._cache.keep(key, self._journal_entry(requests[key], result, epoch))
                self.usage.count_sent(requests[key], result)
            elif self._cache.note_fault(key, result) and is_needed:
                self.usage.count_fault(result)
                self.met_an_outage |= result.may_pass and not isinstance(result, AppError)
            _settle(results[key], result)

        if self._shared.lasting:
            self.driver.resume()
        if self._shared.sends:
            await self.driver.send(requests, deliver)
            return
        for key in requests:
            deliver(key, NOT_SENT)

    def _journal_entry(self, request: Request, reply: Reply, epoch: str) -> dict[str, Any]:
        return {
            "model": self.spec.label,
            "messages": request.chat,
            "settings": as_sent(request, reply).settings(self._stored_identity, epoch),
            "reply": reply.text,
            "finish_reason": reply.finish_reason,
            "top_tokens": reply.top_tokens,
            "note": reply.note,
            "model_version": reply.model_version,
            "input_tokens": reply.input_tokens,
            "output_tokens": reply.output_tokens,
            "cost_usd": self.driver.tariff.cost_of(reply),
            "latency_ms": reply.latency_ms,
            "created_at": time.time(),
            "cases": request.cases or None,
            "cache_read_tokens": reply.cache_read_tokens,
            "cache_write_tokens": reply.cache_write_tokens,
            "host": reply.host,
            "adapted": reply.adapted,
            "tier": reply.tier,
            "tool_calls": reply.tool_calls and json.loads(reply.tool_calls),
        }


def _settle(pending: Pending, result: Reply | Fault) -> None:
    if not pending.done():  # it is cancelled if another stage was stopped while waiting for it
        pending.set_result(result)
